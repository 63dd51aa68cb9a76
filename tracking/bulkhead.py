"""Keeps a ruleset whose runs go on until a limit stops them from taking all of a worker's threads."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from time import monotonic

from django.conf import settings

from composer.services.errors import Busy

RUNS_WHILE_IN_TROUBLE = 2


class Compartment:
    """The runs of one ruleset in this process."""

    def __init__(self) -> None:
        self.last_met_a_limit = False
        self._starts: list[float] = []
        self._lock = Lock()

    @contextmanager
    def admitted(self) -> Iterator[Compartment]:
        start = monotonic()
        with self._lock:
            if len(self._starts) >= RUNS_WHILE_IN_TROUBLE and self._in_trouble(start):
                raise Busy("Runs of this ruleset keep reaching the server's limits, so few may go at once.")
            self._starts.append(start)
        try:
            yield self
        finally:
            with self._lock:
                self._starts.remove(start)

    def _in_trouble(self, now: float) -> bool:
        overdue: bool = now - self._starts[RUNS_WHILE_IN_TROUBLE - 1] > settings.LIMITS.run_seconds / 2
        return self.last_met_a_limit or overdue


compartments: defaultdict[int, Compartment] = defaultdict(Compartment)
