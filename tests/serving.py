"""Starts the real server, as a user would."""

import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).parent.parent
FROM_CHECKOUT = [sys.executable, "-m", "rulewright"]


@dataclass
class Server:
    url: str
    setup_link: str | None
    process: subprocess.Popen


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def environment(data, **more):
    """This process's, less what the tests' own settings put there."""
    ours = ("DJANGO_", "RULEWRIGHT_", "DATABASE_URL", "PYTHONPATH")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return inherited | {"RULEWRIGHT_DATA": str(data), "RULEWRIGHT_WORKERS": "1"} | more


@contextmanager
def serving(data, command=FROM_CHECKOUT, folder=CHECKOUT, log=None, options=(), **more):
    port = free_port()
    with subprocess.Popen(
        [*command, "serve", "--port", str(port), *options],
        cwd=folder,
        env=environment(data, **more),
        stdout=subprocess.PIPE,
        stderr=log,
        text=True,
    ) as process:
        try:
            greeting = ""
            while "Ctrl+C" not in greeting:
                line = process.stdout.readline()
                assert line, f"The server ended after printing: {greeting}"
                greeting += line
            link = re.search(r"\S+/setup/\S+", greeting)
            yield Server(f"http://127.0.0.1:{port}", link and link[0], process)
        finally:
            process.terminate()
