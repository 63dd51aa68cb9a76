"""A throwaway PostgreSQL server. `python -m tests.postgresql [ARGUMENTS]` runs pytest on one."""

import os
import secrets
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from tests.browsing import program
from tests.serving import free_port


@contextmanager
def running_cluster():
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

        run("initdb", "-U", "rulewright", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off"
        run("pg_ctl", "start", "--log", "log", "-o", options)
        try:
            yield f"postgresql://rulewright@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


def new_database(cluster):
    name = f"db_{secrets.token_hex(4)}"
    with psycopg.connect(f"{cluster}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{cluster}/{name}"


if __name__ == "__main__":
    with running_cluster() as cluster:
        command = [sys.executable, "-m", "pytest", "-m", "database and not browser", *sys.argv[1:]]
        variables = os.environ | {"RULEWRIGHT_TEST_DATABASE_URL": new_database(cluster)}
        sys.exit(subprocess.call(command, env=variables))
