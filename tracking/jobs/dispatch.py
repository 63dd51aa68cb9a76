"""Watches for jobs that fall due, and hands them to this process's threads or to the broker."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Protocol

from django.conf import settings
from django.db import connection, connections
from structlog import get_logger

from composer.sql import Sql
from tracking.jobs import running
from tracking.jobs.queue import news

POLL_SECONDS = 0.1
PAUSE_AFTER_FAULT = 1.0
QUICK_THREADS = 2
LONGEST_REST = 1.0
WINDOW = 200


class Outlet(Protocol):
    def hand_over(self, now: float) -> float | None:
        """Passes on what is due, and tells when the next job will be."""

    def close(self) -> None: ...


def soonest(quick: bool, count: int) -> list[tuple[int, float, float]]:
    """The id of each job, when it is due, and when it was sent."""
    return Sql().rows(
        "SELECT id, due, sent FROM jobs_job WHERE quick = %s ORDER BY due LIMIT %s", [quick, count]
    )


@contextmanager
def guarded() -> Iterator[None]:
    """A thread outlives a fault, such as a database that restarts, and then connects afresh."""
    try:
        yield
    except Exception:
        get_logger().exception("background work failed")
        connections.close_all()
        time.sleep(PAUSE_AFTER_FAULT)


class Threads:
    """Runs the quick jobs or the slow ones, each once it is `grace` seconds overdue."""

    def __init__(self, *, quick: bool, grace: float = 0) -> None:
        self.quick, self.grace = quick, grace
        self.one_writer = connection.vendor == "sqlite"
        self.size = (1 if self.one_writer else QUICK_THREADS) if quick else settings.LIMITS.job_threads
        self.pool = ThreadPoolExecutor(self.size, "job")
        self.busy: set[int] = set()

    def hand_over(self, now: float) -> float | None:
        for job_id, due, _ in soonest(self.quick, 2 * self.size) if len(self.busy) < self.size else ():
            if due + self.grace > now:
                return due + self.grace
            if job_id not in self.busy and len(self.busy) < self.size:
                self.busy.add(job_id)
                # The pool refuses once the process is ending, and the job waits for the next one.
                with suppress(RuntimeError):
                    self.pool.submit(self._run, job_id)
        return None

    def _run(self, job_id: int) -> None:
        began = time.monotonic()
        with guarded():
            running.run(job_id)
        if self.quick and self.one_writer:
            # SQLite keeps no queue of writers, so requests would starve if job followed job at once.
            time.sleep(min((time.monotonic() - began) / 2, LONGEST_REST))
        elif not (self.quick or self.one_writer):
            # So many idle threads would use up PostgreSQL's connections.
            connections.close_all()
        self.busy.discard(job_id)
        news.set()

    def close(self) -> None:
        self.pool.shutdown()


class Dispatcher:
    """One for each process of the server and each worker."""

    def __init__(self, *also: Outlet) -> None:
        self.outlets = list(also)
        if settings.BROKER_URL:
            from tracking.jobs.broker import Broker

            self.outlets.append(Broker())
        else:
            self.outlets += [Threads(quick=True), Threads(quick=False)]
        self.stopping = Event()
        self.threads = [
            Thread(target=self._repeat, args=[work], name="jobs", daemon=True)
            for work in (self._look, self._renew)
        ]

    def start(self) -> None:
        for thread in self.threads:
            thread.start()

    def stop(self) -> None:
        self.stopping.set()
        news.set()
        for thread in self.threads:
            thread.join()
        for outlet in self.outlets:
            outlet.close()

    def _repeat(self, work: Callable[[], None]) -> None:
        while not self.stopping.is_set():
            with guarded():
                work()
        connections.close_all()

    def _look(self) -> None:
        news.clear()
        now = time.time()
        later = [due for outlet in self.outlets if (due := outlet.hand_over(now))]
        news.wait(min([now + POLL_SECONDS, *later]) - time.time())

    def _renew(self) -> None:
        self.stopping.wait(settings.LIMITS.lease_seconds / 4)
        running.renew_leases()
