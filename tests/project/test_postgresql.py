"""The product on a real PostgreSQL server, which the test starts."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import psycopg
import pytest

from tests.browsing import program
from tests.serving import CHECKOUT, environment, free_port, serving

pytestmark = pytest.mark.service


@pytest.fixture(scope="module")
def database_url():
    # Debian keeps the server's programs off PATH.
    initdb = Path(program("initdb", *map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb")))).resolve()
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    port = free_port()
    with TemporaryDirectory(prefix="rulewright-postgresql-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(name, *arguments):
            command = [initdb.with_name(name), "--pgdata", folder, *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run(
            "initdb",
            "--username=rulewright",
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C.UTF-8",
            "--no-sync",
        )
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off"
        run("pg_ctl", "start", "--log", "log", "-o", options)
        yield f"postgresql://rulewright@127.0.0.1:{port}/postgres"
        run("pg_ctl", "stop", "--mode=immediate")


def test_the_server_migrates_and_loads_the_examples(tmp_path, database_url):
    with serving(tmp_path, DATABASE_URL=database_url) as server, urlopen(f"{server.url}/healthz") as answer:
        assert answer.read() == b"ok\n"
    with psycopg.connect(database_url) as database:
        assert ("Evaluate income",) in database.execute("SELECT name FROM composer_rule").fetchall()
    assert not list(tmp_path.glob("*.sqlite3"))


def test_the_tests_that_use_the_database_pass(tmp_path, database_url):
    ended = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-m", "database and not browser"],
        cwd=CHECKOUT,
        env=environment(tmp_path, RULEWRIGHT_TEST_DATABASE_URL=database_url),
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stdout + ended.stderr
