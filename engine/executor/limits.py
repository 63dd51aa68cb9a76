"""Limits on one run, for hosts that run rules or facts which they do not trust."""

from time import monotonic

from msgspec import Struct

from engine.errors import LimitError

# Generated code counts a tick for each fact loaded, combination tried and rule fired.
TICKS_BETWEEN_CHECKS = 64
_SECONDS_BETWEEN_WEIGHINGS = 0.02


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
