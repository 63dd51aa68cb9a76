"""Spreads rows over processes and gives them back in order, holding only a few chunks at a time."""

import multiprocessing
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from functools import cache
from itertools import islice
from time import monotonic
from typing import Any

from engine.batch.runners import Done, Plan, Runner, runner_for
from engine.errors import LimitError, RunError
from engine.processes import serve_parent

FIRST_CHUNK, LARGEST_CHUNK = 8, 2000
SECONDS_A_CHUNK = 0.1

_plan: Plan


def in_processes(
    plan: Plan, rows: Iterator[Any], workers: int, patience: float | None
) -> Iterator[list[Done]]:
    """`patience` is the most seconds to wait for one chunk. Closing the iterator ends the processes."""
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start, (plan,))
    waiting: deque[tuple[int, Future[tuple[list[Done], float]]]] = deque()
    size, number = FIRST_CHUNK, 0
    try:
        while True:
            while len(waiting) < 2 * workers and (chunk := list(islice(rows, size))):
                waiting.append((chunk[0].number, pool.submit(_run, chunk)))
            if not waiting:
                pool.shutdown()
                return
            number, future = waiting.popleft()
            done, seconds = future.result(patience)
            fitting = int(len(done) * SECONDS_A_CHUNK / max(seconds, 1e-6))
            size = max(1, min(fitting, 4 * len(done), LARGEST_CHUNK))
            yield done
    except TimeoutError:
        raise LimitError(
            f"The rows from number {number:,} on took longer than {patience:g} seconds."
        ) from None
    except BrokenProcessPool:
        raise RunError(f"A process ended while it ran the rows from number {number:,} on.") from None
    finally:
        pool.kill_workers()


def _start(plan: Plan) -> None:
    global _plan
    _plan = plan
    serve_parent()
    # What host code prints must not get into the parent's output.
    sys.stdout = sys.stderr


@cache
def _runner() -> Runner:
    return runner_for(_plan, _plan.load())


def _run(rows: list[Any]) -> tuple[list[Done], float]:
    run = _runner().run
    start = monotonic()
    return list(map(run, rows)), monotonic() - start
