"""`rulewright serve`: bring the database up to date, then serve."""

import os
import shutil
import socket
import time
from contextlib import suppress
from ipaddress import ip_address
from threading import Thread

from django.conf import settings
from django.db import connections
from django.urls import reverse
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from engine.errors import RulewrightError
from rulewright.database import prepare_database

LOOPBACK = "127.0.0.1"
THREADS_PER_WORKER = 8


def serve(port: int, host: str | None = None) -> None:
    if host and not os.environ.get("RULEWRIGHT_URL"):
        raise RulewrightError("--host needs RULEWRIGHT_URL, the address at which people reach the server.")
    host = host or LOOPBACK
    _check_free(host, port)
    workers = _workers()
    prepare_database()
    _share_metrics(port)
    greeting = _greeting(port)
    connections.close_all()
    server = Granian(
        "rulewright.wsgi:application",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        workers=workers,
        blocking_threads=THREADS_PER_WORKER,
        respawn_failed_workers=True,
        workers_kill_timeout=10,
        log_level=LogLevels.error,
        log_dictconfig={"loggers": {"_granian": {"propagate": True}}},
    )
    Thread(target=_print_once_listening, args=(greeting, host, port), daemon=True).start()
    server.serve()


def _print_once_listening(greeting: str, host: str, port: int) -> None:
    while True:
        with suppress(OSError), socket.create_connection((host, port)):
            return print(greeting, flush=True)
        time.sleep(0.05)


def _check_free(host: str, port: int) -> None:
    """Granian shares its port with any other Granian, so it would not notice a second server."""
    try:
        family = socket.AF_INET6 if ip_address(host).version == 6 else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except ValueError:
        raise RulewrightError(f"--host takes an IP address, such as 0.0.0.0, not {host!r}.") from None
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise RulewrightError(
            f"Cannot listen on port {port} of {host}: {cause}. Choose another with --port."
        ) from error


def _workers() -> int:
    chosen = os.environ.get("RULEWRIGHT_WORKERS") or str(min(os.process_cpu_count() or 1, 4))
    if not chosen.isdecimal() or int(chosen) < 1:
        raise RulewrightError(f"RULEWRIGHT_WORKERS must be a whole number from 1 up, not {chosen!r}.")
    return int(chosen)


def _share_metrics(port: int) -> None:
    """Counters start from zero with the server, as Prometheus expects."""
    folder = settings.DATA / f"metrics-{port}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(folder)


def _greeting(port: int) -> str:
    from rulewright.first_start import setup_token

    address = settings.PUBLIC_URL or f"http://{LOOPBACK}:{port}"
    greeting = f"Rulewright is at {address}/ and keeps its data in {settings.DATA}\n"
    if token := setup_token():
        link = address + reverse("setup", args=[token])
        greeting += f"\nCreate the first administrator with this link, which works once:\n\n    {link}\n\n"
    return greeting + "Ctrl+C stops the server."
