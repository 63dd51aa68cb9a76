import subprocess
import sys
from urllib.request import urlopen
from zipfile import ZipFile

from tests.serving import CHECKOUT, serving


def test_the_wheel_serves_its_own_pages_and_files_away_from_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    unpacked = tmp_path / "unpacked"
    ZipFile(next(tmp_path.glob("*.whl"))).extractall(unpacked)
    assert (unpacked / "rulewright" / "examples" / "loan" / "loan.rules").exists()
    # Python looks in the working folder first, so this is the copy that runs.
    with serving(tmp_path / "data", folder=unpacked) as server:
        with urlopen(server.setup_link) as page:
            assert b"first administrator" in page.read()
        with urlopen(f"{server.url}/static/vendor/htmx/htmx.min.js") as script:
            assert b"htmx" in script.read()
