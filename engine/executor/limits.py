"""Limits on the time and memory of one run: the host's, or else wide ones that end a runaway."""

from time import monotonic, thread_time

from msgspec import Struct

from engine.errors import LimitError

# Generated code counts a tick for each fact loaded, combination tried and rule fired.
TICKS_BETWEEN_CHECKS = 64
_SECONDS_BETWEEN_WEIGHINGS = 0.02

DEFAULT_SECONDS = 20
DEFAULT_MEGABYTES = 1024
_SECONDS_BEFORE_DEFAULT_CHECKS = 0.25


class Limits(Struct, frozen=True, kw_only=True):
    """`facts` counts nested and asserted ones. `megabytes` is how far the process may grow meanwhile."""

    seconds: float | None = None
    facts: int | None = None
    megabytes: int | None = None


class Guard:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._started = self._weighed = monotonic()
        self._first_weight: int | None = None

    def check(self, facts: int) -> int:
        """Raises LimitError, or gives the ticks until the next check."""
        limits, now = self._limits, monotonic()
        if limits.seconds is not None and now - self._started > limits.seconds:
            raise LimitError(f"The run was stopped at its time limit of {limits.seconds:g} seconds.")
        if limits.facts is not None and facts > limits.facts:
            raise LimitError(f"The run was stopped at its limit of {limits.facts:,} facts.")
        if limits.megabytes is not None and now - self._weighed > _SECONDS_BETWEEN_WEIGHINGS:
            self._weighed = now
            if self._growth() > limits.megabytes * 2**20:
                raise LimitError(f"The run was stopped at its memory limit of {limits.megabytes:,} MB.")
        return TICKS_BETWEEN_CHECKS

    def _growth(self) -> int:
        # Most runs end before their first weighing, and should not wait for this import.
        import psutil

        weight = psutil.Process().memory_info().rss
        self._first_weight = self._first_weight or weight
        return weight - self._first_weight


class DefaultGuard(Guard):
    """Counts processor time, so that waiting for a host function or on a busy machine costs nothing."""

    def __init__(self, scale: float) -> None:
        super().__init__(Limits(megabytes=round(DEFAULT_MEGABYTES * scale)))
        self._seconds = round(DEFAULT_SECONDS * scale, 2)
        self._deadline = thread_time() + self._seconds

    def check(self, facts: int) -> int:
        if monotonic() - self._started < _SECONDS_BEFORE_DEFAULT_CHECKS:
            return TICKS_BETWEEN_CHECKS
        if thread_time() > self._deadline:
            raise LimitError(
                f"The run was stopped at its time limit of {self._seconds:g} seconds. Look for a loop, or "
                "for facts that are paired with no = between them. A higher LIMIT n FIRINGS allows more time."
            )
        return super().check(facts)
