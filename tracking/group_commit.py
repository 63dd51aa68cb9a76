"""SQLite has one writer and flushes to disk at each commit, so writes that wait together commit together."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Lock

from django.db import connections, transaction
from django.db.backends.utils import CursorWrapper


@dataclass
class _Write:
    make: Callable[[CursorWrapper], None]
    committed: bool = False


_waiting: SimpleQueue[_Write] = SimpleQueue()
# Wakes the next writer at once, where SQLite's own lock would have it sleep and try again.
_turn = Lock()


def commit(make: Callable[[CursorWrapper], None]) -> None:
    """Returns once `make` is committed. It may be called on another thread, and again after a rollback."""
    write, connection = _Write(make), connections["default"]
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        _waiting.put(write)
        with _turn:
            if not write.committed:
                _commit_all_waiting()
    if not write.committed:
        with transaction.atomic(savepoint=False), connection.cursor() as cursor:
            make(cursor)


def _commit_all_waiting() -> None:
    """If one write fails, each is left to try alone, so that the error reaches only its own caller."""
    group = _taken()
    with suppress(Exception):
        with transaction.atomic(), connections["default"].cursor() as cursor:
            # More may have come while another process had the database.
            group += _taken()
            for write in group:
                write.make(cursor)
        for write in group:
            write.committed = True


def _taken() -> list[_Write]:
    return [_waiting.get() for _ in range(_waiting.qsize())]
