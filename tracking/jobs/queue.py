"""Declaring and scheduling jobs. A job commits with the transaction that schedules it."""

import time
from collections.abc import Callable
from threading import Event
from typing import NamedTuple

from django.db import transaction

from composer.sql import Sql

_SCHEDULE = """
    INSERT INTO jobs_job (task, key, payload, quick, due, ticket, tries, sent)
    VALUES (%s, %s, %s, %s, %s, '', 0, 0)
    ON CONFLICT (task, key) DO UPDATE SET payload = excluded.payload, ticket = '', tries = 0, sent = 0,
        due = CASE WHEN jobs_job.due < excluded.due THEN jobs_job.due ELSE excluded.due END"""

# Set when this process knows that there is something to look at. Other processes find out by polling.
news = Event()


class Claim(NamedTuple):
    key: str
    payload: bytes
    # 1, unless an earlier try raised or was killed.
    tries: int


type Handler = Callable[[Claim], float | None]


class Background:
    def __init__(self, handler: Handler, quick: bool) -> None:
        self.handler, self.quick = handler, quick
        self.name = f"{handler.__module__}.{handler.__name__}"

    def schedule(self, *keys: str, at: float | None = None, payload: bytes = b"") -> None:
        """It will start at `at` or sooner, even if it is running for that key now."""
        rows = [(self.name, key, payload, self.quick, at or time.time()) for key in keys]
        if rows:
            Sql().for_each(_SCHEDULE, rows)
            transaction.on_commit(news.set)

    def cancel(self, *keys: str) -> None:
        """One that is running is left to finish."""
        if keys:
            Sql().for_each(
                "DELETE FROM jobs_job WHERE task = %s AND key = %s", [(self.name, key) for key in keys]
            )


def background(*, quick: bool = False) -> Callable[[Handler], Background]:
    """Makes a module's function a job. It returns when to call it again, or None.

    It is called again if it raises or its process dies. A `quick` one has threads that slow ones cannot fill.
    """
    return lambda handler: Background(handler, quick)
