"""SQLite has one writer and flushes to disk at each commit, so writes that wait together commit together."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Lock

from composer.sql import Sql


@dataclass
class _Write:
    make: Callable[[Sql], None]
    committed: bool = False


_waiting: SimpleQueue[_Write] = SimpleQueue()
# Wakes the next writer at once, where SQLite's own lock would have it sleep and try again.
_turn = Lock()


def commit(sql: Sql, make: Callable[[Sql], None]) -> None:
    """Returns once `make` is committed. It may be called on another thread, and again after a rollback."""
    write = _Write(make)
    if sql.is_sqlite and not sql.connection.in_atomic_block:
        _waiting.put(write)
        with _turn:
            if not write.committed:
                _commit_all_waiting(sql)
    if not write.committed:
        sql.atomically(make)


def _commit_all_waiting(sql: Sql) -> None:
    """If one write fails, each is left to try alone, so that the error reaches only its own caller."""
    group = _taken()

    def make_all(sql: Sql) -> None:
        # More may have come while another process had the database.
        group.extend(_taken())
        for write in group:
            write.make(sql)

    with suppress(Exception):
        sql.atomically(make_all)
        for write in group:
            write.committed = True


def _taken() -> list[_Write]:
    return [_waiting.get() for _ in range(_waiting.qsize())]
