"""Sets of values of one type, as the points at which membership flips."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from math import ceil, floor
from typing import Any

from msgspec import Struct

from engine.language.types import Scalar, Type
from engine.values.numbers import EXACT

# A value and its side: (5, 0) lies just below 5 and (5, 1) just above.
type Cut = tuple[Any, int]
# None is no bound.
type Stretch = tuple[Cut | None, Cut | None]

_DAY = timedelta(days=1)
COUNTABLE = (Scalar.INTEGER, Scalar.DATE)


class Values(Struct, frozen=True):
    """`below` says whether the values below the first cut are in."""

    below: bool
    cuts: tuple[Cut, ...] = ()
    null: bool = False

    def __bool__(self) -> bool:
        return self.below or self.null or bool(self.cuts)

    def __invert__(self) -> Values:
        return Values(not self.below, self.cuts, not self.null)

    def __or__(self, other: Values) -> Values:
        return union((self, other))

    def __and__(self, other: Values) -> Values:
        return ~union((~self, ~other))

    def __contains__(self, value: object) -> bool:
        return self.null if value is None else self.below != bisect_right(self.cuts, (value, 0)) % 2

    def within(self, other: Values) -> bool:
        return self == other or not self & ~other

    def stretches(self) -> Iterator[Stretch]:
        ends = [None, *self.cuts, None] if self.below else [*self.cuts, None]
        return zip(ends[::2], ends[1::2], strict=False)


NOTHING = Values(False)
NULL = Values(False, null=True)
PRESENT = ~NULL
EVERYTHING = ~NOTHING
TRUE = Values(False, ((True, 0),))
FALSE = Values(True, TRUE.cuts)


def union(sets: Iterable[Values]) -> Values:
    depth, null = 0, False
    steps: dict[Cut, int] = {}
    for each in sets:
        depth += each.below
        null |= each.null
        step = -1 if each.below else 1
        for cut in each.cuts:
            steps[cut] = steps.get(cut, 0) + step
            step = -step
    below, cuts = depth > 0, []
    for cut in sorted(steps):
        if (depth > 0) != (depth + steps[cut] > 0):
            cuts.append(cut)
        depth += steps[cut]
    return Values(below, tuple(cuts), null)


def cut_at(value: Any, side: int, of: Type) -> Cut:
    """Just above 5 is just below 6 among integers, so countable types get one spelling."""
    if of is Scalar.INTEGER:
        return floor(value) + 1 if side else ceil(value), 0
    if of is Scalar.DATE and side and value < date.max:
        return value + _DAY, 0
    return value, side


def between(low: Cut | None, high: Cut | None) -> Values:
    if low and high and low >= high:
        return NOTHING
    return Values(low is None, tuple(filter(None, (low, high))))


def only(value: Any, of: Type) -> Values:
    if of is Scalar.BOOLEAN:
        return TRUE if value else FALSE
    return between(cut_at(value, 0, of), cut_at(value, 1, of))


def last_in(high: Cut, of: Type) -> Any:
    """The greatest value of a countable type below the cut."""
    if high[1] or high[0] == date.min:
        return high[0]
    return high[0] - (1 if of is Scalar.INTEGER else _DAY)


def is_single(stretch: Stretch, of: Type) -> bool:
    low, high = stretch
    return bool(low and high and not low[1] and cut_at(low[0], 1, of) == high)


def example(values: Values, of: Type) -> object:
    """One of the values, as plain as can be found. None stands for null."""
    if of is Scalar.TEXT and (only("other", of) & values):
        return "other"
    stretches = list(values.stretches())
    if not stretches:
        return None
    if of is Scalar.BOOLEAN:
        return bool(values & TRUE)
    low, high = next((each for each in stretches if each[0]), stretches[0])
    if low and not low[1]:
        return low[0]
    if high and (high[1] or of in COUNTABLE):
        return last_in(high, of)
    return _inside(low and low[0], high and high[0], of)


def _inside(low: Any, high: Any, of: Type) -> object:
    """Strictly between two values, of which either may be None."""
    if of is Scalar.TEXT:
        return "" if low is None else f"{low} "
    if of in (Scalar.DATE, Scalar.DATETIME):
        if low is None and high is None:
            return date(2030, 1, 1) if of is Scalar.DATE else datetime.fromisoformat("2030-01-01T00:00Z")
        if low and high:
            return low + (high - low) / 2
        edge = low or high
        return edge if edge.year in (date.min.year, date.max.year) else edge + (_DAY if low else -_DAY)
    if low is None:
        return 0 if high is None or high > 0 else ceil(high) - 1
    if high is None or floor(low) + 1 < high:
        return floor(low) + 1
    return EXACT.multiply(EXACT.add(low, high), Decimal("0.5"))


def pieces(cuts: Iterable[Cut]) -> Iterator[Stretch]:
    """What sorted cuts cut all values into."""
    return pairwise([None, *cuts, None])
