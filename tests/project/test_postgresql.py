"""The product on a real PostgreSQL server, which the test starts."""

from urllib.request import urlopen

import psycopg
import pytest

from tests.serving import serving

pytestmark = pytest.mark.service


def test_the_server_migrates_and_loads_the_examples(tmp_path, postgresql):
    with serving(tmp_path, DATABASE_URL=postgresql) as server, urlopen(f"{server.url}/healthz") as answer:
        assert answer.read() == b"ok\n"
    with psycopg.connect(postgresql) as database:
        assert ("Evaluate income",) in database.execute("SELECT name FROM composer_rule").fetchall()
    assert not list(tmp_path.glob("*.sqlite3"))
