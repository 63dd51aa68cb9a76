"""Processes that may be killed without harm. Each does one job at a time, and is kept for the next."""

import multiprocessing
import signal
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

import django

from engine.processes import serve_parent
from engine.spares import Spares

_helpers = Spares(lambda: ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start))


def in_helper[T](job: Callable[[], T]) -> T | None:
    """The job's result, or None if its process died. The job must be picklable."""
    helper = _helpers.take()
    try:
        result = helper.submit(job).result()
    except BrokenProcessPool:
        return None
    _helpers.give_back(helper)
    return result


def die_after(seconds: float) -> None:
    """With no handler, the kernel ends the process wherever it is. 0 calls that off."""
    signal.setitimer(signal.ITIMER_REAL, seconds)


def _start() -> None:
    serve_parent()
    django.setup()
