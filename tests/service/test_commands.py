"""`rulewright token`, `backup` and `restore`, and the deployment check."""

import json
import re
import sqlite3
import sys
from contextlib import closing, suppress
from zipfile import ZipFile

import pytest
import requests

from tests.service.deployment import Installation
from tests.service.samples import APPLICATION, PROPERTY, furnish, version_saying
from tests.serving import free_port, serving

LOAN, FACTS = "/api/rulesets/loan/runs/", [APPLICATION, PROPERTY]
KEY = {"Idempotency-Key": "first"}


def in_key_order(value):
    """PostgreSQL keeps the keys of a JSON object in an order of its own."""
    with suppress(ValueError):
        if isinstance(value, str) and value.startswith(("{", "[")):
            return json.dumps(json.loads(value), sort_keys=True)
    return value


def tables(installation):
    with closing(sqlite3.connect(installation.data / "rulewright.sqlite3")) as database:
        names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            name: sorted(repr([*map(in_key_order, row)]) for row in database.execute(f"SELECT * FROM {name}"))
            for (name,) in names
            if name not in ("django_migrations", "sqlite_sequence")
        }


def succeeds(ended):
    assert (ended.returncode, ended.stderr) == (0, "")


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    """An installation with something of every kind, and a backup of it taken while it served."""
    installation = Installation(tmp_path_factory.mktemp("used"), RULEWRIGHT_WORKERS="1")
    installation.secret, installation.backup = installation.token(), installation.data.parent / "backup.zip"
    with installation.serving(installation.secret) as api:
        furnish(api)
        api.publish("sizes", "# Größe ✓\n" + version_saying(1))
        installation.run = api.get(f"/api/runs/{api.post(LOAN, FACTS, headers=KEY).json()['id']}/").json()
        succeeds(installation.command("backup", installation.backup))
    return installation


def test_token_prints_the_token_alone(used):
    assert re.fullmatch(r"rw_[\w-]{43}", used.secret)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["shop", "--role", "boss"], "The roles are viewer, runner, author"),
        (["a b", "--role", "viewer"], "letters, digits"),
    ],
)
def test_token_says_what_is_wrong(used, arguments, message):
    ended = used.command("token", *arguments)
    assert (ended.returncode, ended.stdout, message in ended.stderr) == (1, "", True)


def test_a_backup_is_for_its_owner_alone(used):
    assert used.backup.stat().st_mode & 0o077 == 0


def test_backup_overwrites_no_other_kind_of_file(used):
    assert "is not a backup" in used.command("backup", used.data / "rulewright.sqlite3").stderr
    with ZipFile(other := used.data / "letters.zip", "w") as archive:
        archive.writestr("letter.txt", "Dear Anna")
    assert "is not a backup" in used.command("backup", other).stderr


@pytest.mark.service
def test_everything_moves_from_sqlite_to_postgresql_and_back(used, tmp_path, postgresql):
    moved, back = Installation(tmp_path / "moved", DATABASE_URL=postgresql), Installation(tmp_path / "back")
    succeeds(moved.command("restore", used.backup))
    succeeds(moved.command("backup", tmp_path / "again.zip"))
    succeeds(back.command("restore", tmp_path / "again.zip"))
    assert tables(back) == tables(used)
    with moved.serving(used.secret) as api:
        assert api.get(f"/api/runs/{used.run['id']}/").json() == used.run
        assert api.post(LOAN, FACTS, headers=KEY).json()["id"] == used.run["id"]
        assert api.post(api.publish("later", version_saying(1)), {}).json()["id"] > used.run["id"]


def test_restore_replaces_a_database_in_use_only_when_told_to_and_only_whole(used, tmp_path):
    other = Installation(tmp_path)
    other.token()
    before, whole = tables(other), used.backup.read_bytes()
    middle = whole.index(b"tracking_record") + 80
    (damaged := tmp_path / "damaged.zip").write_bytes(whole[:middle] + bytes(20) + whole[middle + 20 :])
    assert "--replace" in other.command("restore", used.backup).stderr
    assert "damaged" in other.command("restore", damaged, "--replace").stderr
    assert tables(other) == before
    succeeds(other.command("restore", used.backup, "--replace"))
    assert tables(other) == tables(used)


def test_the_deployment_check_is_clean_behind_https(tmp_path):
    behind_https = Installation(tmp_path, RULEWRIGHT_URL="https://rules.example")
    check = ("manage.py", "check", "--deploy", "--fail-level", "WARNING")
    succeeds(behind_https.command(*check, program=[sys.executable]))


@pytest.mark.parametrize("name", ["RULEWRIGHT_HOST_MODULES", "RULEWRIGHT_MAX_FACTS", "RULEWRIGHT_LOG_LEVEL"])
def test_a_wrong_setting_stops_the_start_with_one_line(tmp_path, name):
    ended = Installation(tmp_path, **{name: "nonsense"}).command("serve", "--port", str(free_port()))
    assert (ended.returncode, ended.stderr.count("\n"), "nonsense" in ended.stderr) == (1, 1, True)


def test_another_address_to_listen_on_needs_the_public_one(used):
    assert "needs RULEWRIGHT_URL" in used.command("serve", "--host", "127.0.0.2").stderr
    with serving(
        used.data, options=["--host", "127.0.0.2"], RULEWRIGHT_URL="https://rules.example"
    ) as server:
        address, proxy = server.url.replace("127.0.0.1", "127.0.0.2"), {"Host": "rules.example"}
        assert requests.get(f"{address}/healthz", headers=proxy).text == "ok\n"
        plain = requests.get(f"{address}/sign-in/", headers=proxy, allow_redirects=False)
        assert plain.headers["Location"] == "https://rules.example/sign-in/"
