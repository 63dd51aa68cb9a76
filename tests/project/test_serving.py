import socket
import stat
import subprocess
from urllib.request import urlopen

import pytest

from tests.serving import CHECKOUT, FROM_CHECKOUT, environment, free_port, serving


def fetch(url):
    with urlopen(url) as response:
        return response.url, response.read().decode()


def test_the_first_start_serves_files_and_keeps_pages_behind_sign_in(tmp_path):
    data = tmp_path / "data"
    with serving(data) as server:
        assert fetch(f"{server.url}/healthz")[1] == "ok\n"
        assert "--accent" in fetch(f"{server.url}/static/css/tokens.css")[1]
        assert "/sign-in/" in fetch(f"{server.url}/rulesets/loan/")[0]
        assert "first administrator" in fetch(server.setup_link)[1]
        assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [data, *data.iterdir()]} == {0}


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"RULEWRIGHT_WORKERS": "many"}, "RULEWRIGHT_WORKERS must be"),
        ({"RULEWRIGHT_DATA": str(CHECKOUT / "LICENSE" / "data")}, "Cannot use the data folder"),
        ({"RULEWRIGHT_TIME_ZONE": "Mars/Olympus"}, "Mars/Olympus"),
        ({"DATABASE_URL": "nonsense://x"}, "A setting is wrong"),
    ],
    ids=["workers", "data", "time zone", "database"],
)
def test_a_wrong_setting_is_named_without_a_traceback(tmp_path, setting, message):
    assert message in refusal(tmp_path, free_port(), **setting)


def test_a_busy_port_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another with --port" in refusal(tmp_path, taken.getsockname()[1])


def refusal(data, port, **settings):
    command = [*FROM_CHECKOUT, "serve", "--port", str(port)]
    ended = subprocess.run(
        command, cwd=CHECKOUT, env=environment(data, **settings), capture_output=True, text=True, timeout=60
    )
    assert ended.returncode == 1
    assert "Traceback" not in ended.stderr
    return ended.stderr
