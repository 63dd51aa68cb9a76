"""Times the `rulewright` command as a whole process."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple


class Timed(NamedTuple):
    output: bytes
    cpu: float
    wall: float


class Command(NamedTuple):
    """With its bytecode cached, as after `pip install`, whatever this shell says."""

    folder: Path

    def output(self, *arguments: str | Path) -> bytes:
        cached = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(self.folder)}
        return subprocess.check_output([sys.executable, "-m", "rulewright", *arguments], env=cached)

    def time(self, *arguments: str | Path, rounds: int) -> Timed:
        """The least seconds of each kind."""
        output = self.output(*arguments)
        cpu, wall = [], []
        for _ in range(rounds):
            used, start = _children_seconds(), perf_counter()
            self.output(*arguments)
            wall.append(perf_counter() - start)
            cpu.append(_children_seconds() - used)
        return Timed(output, min(cpu), min(wall))


@contextmanager
def installed() -> Iterator[Command]:
    with TemporaryDirectory(prefix="rulewright-bench-") as folder:
        yield Command(Path(folder))


def _children_seconds() -> float:
    usage = getrusage(RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
