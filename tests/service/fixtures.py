"""Fixtures for every test: callers of the API, and PostgreSQL."""

import os
import secrets
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import pytest

from tests.browsing import program
from tests.serving import free_port


@pytest.fixture
def api_as(db):
    """Makes a client that sends the token of a service account with the given role."""
    from rest_framework.test import APIClient

    from composer.tokens import services

    def api_as(role, rulesets=None, name=None):
        _, secret = services.issue(name or f"{role}-service", services.role_named(role), rulesets or ())
        return APIClient(headers={"Authorization": f"Bearer {secret}"})

    return api_as


@pytest.fixture
def api(api_as):
    return api_as("admin")


def new_database(cluster):
    name = f"db_{secrets.token_hex(4)}"
    with psycopg.connect(f"{cluster}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{cluster}/{name}"


@pytest.fixture
def postgresql(postgresql_cluster):
    """The URL of a new, empty database."""
    return new_database(postgresql_cluster)


@pytest.fixture(scope="session")
def postgresql_cluster():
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
        try:
            yield f"postgresql://rulewright@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
