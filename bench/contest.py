"""One job given to several engines: checks their answers, then times them."""

import gc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from time import process_time, thread_time
from typing import Any

US = "Rulewright"
CLIPS = "CLIPS"
ZEN = "ZEN"
DROOLS = "Drools"

_SHORTEST_ROUND = 0.1
_WARM_UP_SECONDS = 8

type Engine = Callable[[Any], Any]


class WrongAnswer(Exception):
    pass


@dataclass
class Contest:
    """Every engine takes the same Python request and returns a Python answer, with its rules compiled."""

    requests: Sequence[Any]
    engines: Mapping[str, Engine]
    # Given a request and an answer. It is worked out in plain Python, so no engine judges another.
    is_right: Callable[[Any, Any], bool]
    # Our rules, where each request is an input as the command line and the server take it.
    rules: str = ""
    # Starts a JVM, so it is called only where Drools is to be timed.
    drools: Callable[[], Engine] | None = None

    def admit_drools(self) -> None:
        """Lets it run until the JVM has compiled what is hot."""
        if self.drools:
            engine = self.drools()
            self.engines = {**self.engines, DROOLS: engine}
            warm = thread_time() + _WARM_UP_SECONDS
            while thread_time() < warm:
                for request in self.requests:
                    engine(request)

    def check(self) -> None:
        for name, engine in self.engines.items():
            for request in self.requests:
                if not self.is_right(request, answer := engine(request)):
                    raise WrongAnswer(f"{name} answered {answer!r:.200} to {request!r:.200}")

    def time(self, rounds: int) -> dict[str, float]:
        """Each engine's least CPU seconds for a request. They take turns, so noise hits them alike."""
        laps = {name: ceil(_SHORTEST_ROUND / self._lap(engine, 1)) for name, engine in self.engines.items()}
        times = [
            {name: self._lap(engine, laps[name]) for name, engine in self.engines.items()}
            for _ in range(rounds)
        ]
        return {name: min(turn[name] for turn in times) / len(self.requests) for name in self.engines}

    def _lap(self, engine: Engine, laps: int) -> float:
        requests = list(self.requests) * laps
        gc.collect()
        start = process_time()
        for request in requests:
            engine(request)
        return max(process_time() - start, 1e-6) / laps
