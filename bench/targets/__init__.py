"""Measurements that need no peer. Each function yields rows: what was measured, the figure, the target."""

import gc
import tracemalloc
from collections.abc import Callable, Iterator
from time import process_time

type Rows = Iterator[tuple[str, str, str]]


def seconds(job: Callable[[], object], repeat: int = 1) -> float:
    """The least CPU time for one call."""
    laps = []
    for _ in range(3):
        gc.collect()
        start = process_time()
        for _ in range(repeat):
            job()
        laps.append((process_time() - start) / repeat)
    return min(laps)


def peak_bytes(job: Callable[[], object]) -> int:
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
