"""Index buckets that can also answer in order, by range or with a total.

A small bucket works an order out from its facts. A large one builds a `view` at the first question, and
generated code keeps that up from then on.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import accumulate, islice
from math import inf
from operator import itemgetter
from typing import Any

from engine.executor.memory import Fact, by_number
from engine.values import numbers

SMALL = 24

# A fact's value, its number, and the fact.
type Entry = tuple[Any, int, Fact]

_fact_of = itemgetter(2)


class Bucket(dict[Fact, Any]):
    """From each fact to the value that it is ordered or added by. Each index asks one kind of question."""

    # Generated code sets the one that its index uses, which is quicker than an `__init__`.
    __slots__ = ("sum", "view")

    view: Any
    # Exact, and kept up from the first fact on by an index that adds.
    sum: numbers.Number

    def _entries(self) -> Iterator[Entry]:
        return ((value, fact.number, fact) for fact, value in self.items())

    def _in_order(self) -> Any:
        if self.view is None:
            # Few runs get here, and the import would slow the start of all.
            from sortedcontainers import SortedList

            self.view = SortedList(self._entries())
        return self.view

    def by_age(self, newest: bool) -> Iterable[Fact]:
        """For a bucket whose values are all 0. Facts may come and go during the walk."""
        return sorted(self, key=by_number, reverse=newest) if len(self) <= SMALL else self._walk(newest)

    def _walk(self, newest: bool) -> Iterator[Fact]:
        view, size = self._in_order(), 1
        batch = [view[-1 if newest else 0]]
        while batch:
            yield from [fact for _, _, fact in batch]
            size *= 2
            ends = (None, batch[-1]) if newest else (batch[-1], None)
            batch = list(islice(view.irange(*ends, (False, False), newest), size))

    def between(self, *ends: Any) -> Iterable[Fact]:
        """At least the facts whose value lies between the ends. An end of `...` is open."""
        if len(self) <= SMALL:
            return self
        if None in ends:
            return ()
        low, high = ends
        found = self._in_order().irange(None if low is ... else (low,), None if high is ... else (high, inf))
        return map(_fact_of, found)

    def spanning(self, lowest: Any, highest: Any) -> Iterable[Fact]:
        """For unchanging facts whose values are spans: at least those that reach between the two."""
        if len(self) <= SMALL:
            return self
        if lowest is None or highest is None:
            return ()
        if self.view is None:
            entries = sorted(self._entries())
            starts, ends = zip(*[span for span, _, _ in entries], strict=True)
            self.view = starts, list(accumulate(ends, max)), list(map(_fact_of, entries))
        starts, reach, facts = self.view
        found: list[Fact] = facts[bisect_left(reach, lowest) : bisect_right(starts, highest)]
        return found

    def least(self) -> Any:
        return min(self.values(), default=None) if len(self) <= SMALL else self._in_order()[0][0]

    def greatest(self) -> Any:
        return max(self.values(), default=None) if len(self) <= SMALL else self._in_order()[-1][0]

    def average(self) -> Decimal | None:
        return numbers.average([self.sum], len(self))


NO_FACTS = Bucket()
NO_FACTS.sum = 0
