"""Finds, among thousands of rules, the few whose conditions may hold together with a given one."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from engine.lints.study.rules import Studied
from engine.regions.space import Box, Dimension, Region, intersection
from engine.regions.values import Cut, Values

# A search gives up after this many rules. It may then miss a finding, but it never invents one.
MOST_CANDIDATES = 24
_MOST_STEPS = 1024


class _Ends:
    """Boxes in the order of one end of their values, with a running bit mask at every few of them."""

    def __init__(self, ends: list[tuple[Cut, int]], *, falling: bool) -> None:
        ends.sort()
        self.cuts = [cut for cut, _ in ends]
        self._step = len(ends) // _MOST_STEPS + 1
        self._masks, mask = [0], 0
        for count, (_, number) in enumerate(reversed(ends) if falling else ends, 1):
            mask |= 1 << number
            if count % self._step == 0:
                self._masks.append(mask)

    def first(self, count: int) -> int:
        """Some or all of the first `count`."""
        return self._masks[count // self._step]


class RuleIndex:
    """The rules are given in firing order."""

    def __init__(self, rules: Sequence[Studied]) -> None:
        self._owners = [rule for rule in rules for _ in rule.region]
        self._ranks = [rule.rank for rule in self._owners]
        lows, highs = defaultdict(list), defaultdict(list)
        for number, box in enumerate(box for rule in rules for box in rule.region):
            for dimension, values in box.items():
                low, high = _hull(values)
                if low:
                    lows[dimension].append((low, number))
                if high:
                    highs[dimension].append((high, number))
        self._lows: dict[Dimension, _Ends] = {d: _Ends(ends, falling=True) for d, ends in lows.items()}
        self._highs: dict[Dimension, _Ends] = {d: _Ends(ends, falling=False) for d, ends in highs.items()}

    def near(self, region: Region, start: int = 0, stop: int | None = None) -> Iterator[Studied]:
        """Those with a rank in the range that are not plainly apart from the region."""
        first = bisect_left(self._ranks, start)
        last = len(self._ranks) if stop is None else bisect_left(self._ranks, stop)
        apart = -1
        for box in region:
            apart &= self._apart(box)
        return islice(self._owners_in(~apart & ((1 << last) - 1) >> first << first), MOST_CANDIDATES)

    def meeting(self, region: Region, start: int = 0, stop: int | None = None) -> Iterator[Studied]:
        return (each for each in self.near(region, start, stop) if intersection(region, each.region))

    def _apart(self, box: Box) -> int:
        mask = 0
        for dimension, values in box.items():
            low, high = _hull(values)
            if high and (ends := self._lows.get(dimension)):
                mask |= ends.first(len(ends.cuts) - bisect_left(ends.cuts, high))
            if low and (ends := self._highs.get(dimension)):
                mask |= ends.first(bisect_right(ends.cuts, low))
        return mask

    def _owners_in(self, mask: int) -> Iterator[Studied]:
        previous = None
        while mask:
            owner = self._owners[(mask & -mask).bit_length() - 1]
            mask &= mask - 1
            if owner is not previous:
                yield owner
            previous = owner


def _hull(values: Values) -> tuple[Cut | None, Cut | None]:
    if values.null or not values.cuts:
        return None, None
    open_above = values.below != bool(len(values.cuts) % 2)
    return None if values.below else values.cuts[0], None if open_above else values.cuts[-1]
