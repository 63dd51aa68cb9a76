"""Spreads rows over processes and gives them back in order, holding only a few chunks at a time."""

import multiprocessing
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from functools import cache
from itertools import islice
from time import monotonic
from typing import Any

from engine.errors import LimitError, RunError
from engine.processes import serve_parent

FIRST_CHUNK, LARGEST_CHUNK = 8, 2000
SECONDS_A_CHUNK = 0.1

# Called once in each process, to give what works on a chunk of rows. It must be picklable.
type Setup[T] = Callable[[], Callable[[list[Any]], T]]

_setup: Setup[Any]


def in_processes[T](
    setup: Setup[T], rows: Iterator[Any], workers: int, patience: float | None
) -> Generator[T]:
    """`patience` is the most seconds to wait for one chunk. Closing the iterator ends the processes."""
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start, (setup,))
    waiting: deque[tuple[int, int, Future[tuple[T, float]]]] = deque()
    size, number = FIRST_CHUNK, 0
    try:
        while True:
            while len(waiting) < 2 * workers and (chunk := list(islice(rows, size))):
                waiting.append((chunk[0].number, len(chunk), pool.submit(_run, chunk)))
            if not waiting:
                pool.shutdown()
                return
            number, length, future = waiting.popleft()
            done, seconds = future.result(patience)
            fitting = int(length * SECONDS_A_CHUNK / max(seconds, 1e-6))
            size = max(1, min(fitting, 4 * length, LARGEST_CHUNK))
            yield done
    except TimeoutError:
        raise LimitError(
            f"The rows from number {number:,} on took longer than {patience:g} seconds."
        ) from None
    except BrokenProcessPool:
        raise RunError(f"A process ended while it ran the rows from number {number:,} on.") from None
    finally:
        pool.kill_workers()


def _start(setup: Setup[Any]) -> None:
    global _setup
    _setup = setup
    serve_parent()
    # What host code prints must not get into the parent's output.
    sys.stdout = sys.stderr


@cache
def _work() -> Callable[[list[Any]], Any]:
    return _setup()


def _run(rows: list[Any]) -> tuple[Any, float]:
    work = _work()
    start = monotonic()
    return work(rows), monotonic() - start
