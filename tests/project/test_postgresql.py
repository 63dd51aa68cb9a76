"""The product on a real PostgreSQL server, which the test starts."""

import subprocess
import sys
from urllib.request import urlopen

import psycopg
import pytest

from tests.serving import CHECKOUT, environment, serving

pytestmark = pytest.mark.service


def test_the_server_migrates_and_loads_the_examples(tmp_path, postgresql):
    with serving(tmp_path, DATABASE_URL=postgresql) as server, urlopen(f"{server.url}/healthz") as answer:
        assert answer.read() == b"ok\n"
    with psycopg.connect(postgresql) as database:
        assert ("Evaluate income",) in database.execute("SELECT name FROM composer_rule").fetchall()
    assert not list(tmp_path.glob("*.sqlite3"))


def test_the_tests_that_use_the_database_pass(tmp_path, postgresql):
    ended = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-m", "database and not browser"],
        cwd=CHECKOUT,
        env=environment(tmp_path, RULEWRIGHT_TEST_DATABASE_URL=postgresql),
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stdout + ended.stderr
