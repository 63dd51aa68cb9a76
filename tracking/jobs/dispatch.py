"""Watches for jobs that fall due, and hands them to this process's threads or to the broker."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event, Thread
from typing import Protocol

from django.conf import settings
from django.db import connection, connections
from structlog import get_logger

from tracking.jobs import running
from tracking.jobs.queue import news

POLL_SECONDS = 0.1
PAUSE_AFTER_FAULT = 1.0
QUICK_THREADS = 2
WINDOW = 200


class Outlet(Protocol):
    def hand_over(self, now: float) -> float | None:
        """Passes on what is due, and tells when the next job will be."""

    def close(self) -> None: ...


def soonest(quick: bool, count: int) -> list[tuple[int, float, float]]:
    """The id of each job, when it is due, and when it was sent."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT id, due, sent FROM jobs_job WHERE quick = %s ORDER BY due LIMIT %s", [quick, count]
        )
        return list(cursor.fetchall())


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
    def __init__(self) -> None:
        sizes = {True: QUICK_THREADS, False: settings.LIMITS.job_threads}
        self.lanes = [
            (quick, size, ThreadPoolExecutor(size, "job"), set[int]()) for quick, size in sizes.items()
        ]

    def hand_over(self, now: float) -> float | None:
        later = []
        for quick, size, pool, busy in self.lanes:
            for job_id, due, _ in soonest(quick, 2 * size) if len(busy) < size else ():
                if due > now:
                    later.append(due)
                elif job_id not in busy and len(busy) < size:
                    busy.add(job_id)
                    pool.submit(self._run, job_id, busy, quick)
        return min(later, default=None)

    def _run(self, job_id: int, busy: set[int], quick: bool) -> None:
        with guarded():
            running.run(job_id)
        if not quick:
            # So many idle threads would use up PostgreSQL's connections.
            connections.close_all()
        busy.discard(job_id)
        news.set()

    def close(self) -> None:
        for _, _, pool, _ in self.lanes:
            pool.shutdown()


class Dispatcher:
    """One for each process of the server and each worker."""

    def __init__(self) -> None:
        self.outlet: Outlet
        if settings.BROKER_URL:
            from tracking.jobs.broker import Broker

            self.outlet = Broker()
        else:
            self.outlet = Threads()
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
        self.outlet.close()

    def _repeat(self, work: Callable[[], None]) -> None:
        while not self.stopping.is_set():
            with guarded():
                work()
        connections.close_all()

    def _look(self) -> None:
        news.clear()
        due = self.outlet.hand_over(time.time())
        news.wait(POLL_SECONDS if due is None else min(POLL_SECONDS, due - time.time()))

    def _renew(self) -> None:
        self.stopping.wait(settings.LIMITS.lease_seconds / 4)
        running.renew_leases()
