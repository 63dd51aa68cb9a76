"""Fixtures for every test: stored flows, the background runner, and Redis."""

import socket
import subprocess
import time
from contextlib import suppress

import pytest

from tests.browsing import EXAMPLES, program
from tests.serving import free_port


def eventually(condition, seconds=60):
    """The condition's first true value. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition never held."
        time.sleep(0.02)
    return value


@pytest.fixture
def make_flow(ada):
    """Stores and publishes a flow."""
    from composer.services import rulesets, versions

    def make_flow(text, slug="test", publish=True):
        flow = rulesets.create(slug, text, ada, slug=slug, is_flow=True)
        if publish:
            versions.publish(flow, ada)
        return flow

    return make_flow


@pytest.fixture
def loan_flow(loan, make_flow, ada):
    from composer.services import versions

    versions.publish(loan, ada)
    return make_flow(
        (EXAMPLES / "loan" / "loan-application.yaml").read_text(encoding="utf-8"), "loan-application"
    )


@pytest.fixture
def job_runner(transactional_db):
    """Runs jobs on threads, as `rulewright serve` does."""
    from tracking.jobs.dispatch import Dispatcher

    dispatcher = Dispatcher()
    dispatcher.start()
    yield
    dispatcher.stop()


@pytest.fixture
def redis(tmp_path):
    """The URL of a Redis server that keeps nothing."""
    port = free_port()

    def listening():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        try:
            eventually(listening)
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            process.terminate()
