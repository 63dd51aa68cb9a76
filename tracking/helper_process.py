"""Processes that may be killed without harm. Each does one job at a time, and is kept for the next."""

import multiprocessing
import signal
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from queue import Empty, LifoQueue

import django

from engine.processes import serve_parent

_idle: LifoQueue[ProcessPoolExecutor] = LifoQueue()


def in_helper[T](job: Callable[[], T]) -> T | None:
    """The job's result, or None if its process died. The job must be picklable."""
    try:
        helper = _idle.get_nowait()
    except Empty:
        helper = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start)
    try:
        result = helper.submit(job).result()
    except BrokenProcessPool:
        return None
    _idle.put(helper)
    return result


def die_after(seconds: float) -> None:
    """With no handler, the kernel ends the process wherever it is. 0 calls that off."""
    signal.setitimer(signal.ITIMER_REAL, seconds)


def _start() -> None:
    serve_parent()
    django.setup()
