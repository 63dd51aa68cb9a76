"""Which inputs no row of a table takes, which several take, and which rows never come first.

The inputs are split along one dimension after another, each time among the rows that are still in the race.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from engine.language import program as p
from engine.language.types import Scalar
from engine.regions import values as v
from engine.regions.space import Box, Dimension, Sort, Space
from engine.regions.values import Values

# Of each kind of finding.
MOST_KEPT = 50
# Rows looked at, over all splits. It takes about two seconds.
MOST_STEPS = 3_000_000
_MOST_RIVALS = 5


class Gap(Struct, frozen=True):
    """An `inner` gap lies between the table's own values. The others lie beyond them all."""

    box: Box
    inner: bool


class Overlap(Struct, frozen=True):
    """Rows count from 0. `box` holds inputs that both take."""

    first: int
    second: int
    box: Box


class _OutOfSteps(Exception):
    pass


class Coverage:
    """Where it is not `complete`, what it lists is right, but there may be more."""

    def __init__(self, table: p.Table) -> None:
        space = Space()
        space.enter(table.bindings)
        # Each dimension that a column tests, with the first such column.
        self.columns: dict[Dimension, int] = {}
        for index, column in enumerate(table.inputs):
            self.columns.setdefault(space.dimension(column.subject), index)
        regions = [space.region(rule.tests[table.ties :]) for rule in table.rules]
        self._boxes = [box for region in regions for box in region]
        self._rows = [row for row, region in enumerate(regions) for _ in region]
        used: defaultdict[Dimension, set[Values]] = defaultdict(set)
        for box in self._boxes:
            for dimension, values in box.items():
                used[dimension].add(values)
        self._order = sorted(used, key=lambda each: (each.sort is not Sort.PLAIN, len(used[each])))
        self._inner = {dimension: _inner_values(dimension, sets) for dimension, sets in used.items()}
        self._nullable = {each for each, sets in used.items() if _may_be_null(each, sets)}
        self._steps = 0
        self._winners: set[int] = set()
        self._overlaps: dict[tuple[int, int], Overlap] = {}
        self._gaps: dict[bool, list[Gap]] = {True: [], False: []}
        self.gap_count = 0
        try:
            self._explore(tuple(range(len(self._boxes))), {})
            self.complete = True
        except _OutOfSteps:
            self.complete = False
        self.gaps = [*self._gaps[True], *self._gaps[False]]
        self.overlaps = [self._overlaps[pair] for pair in sorted(self._overlaps)]
        # Rows that no input passes, and rows whose every input an earlier row takes.
        self.impossible = [row for row, region in enumerate(regions) if not region]
        self.hidden = [
            row for row, region in enumerate(regions) if self.complete and region and row not in self._winners
        ]

    def _explore(self, active: tuple[int, ...], path: dict[Dimension, Values]) -> None:
        if not active:
            return self._note_gap(path)
        if len(path) == len(self._order):
            return self._note_winner(active, path)
        self._spend(len(active))
        dimension, last = self._order[len(path)], len(path) + 1 == len(self._order)
        groups: defaultdict[tuple[int, ...], list[Values]] = defaultdict(list)
        for values, taking in self._split(dimension, active):
            # In the end only the first few matter, which keeps long runs of open ranges linear.
            rivals = tuple(taking[:_MOST_RIVALS] if last else taking)
            self._spend(1 + len(rivals) // 4)
            groups[rivals].append(values)
        for rivals, parts in groups.items():
            self._explore(rivals, path | {dimension: parts[0] if len(parts) == 1 else v.union(parts)})
        return None

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise _OutOfSteps

    def _split(self, dimension: Dimension, active: tuple[int, ...]) -> Iterator[tuple[Values, list[int]]]:
        """Each piece of the dimension, with the boxes that take it. The list is reused."""
        flips: defaultdict[v.Cut, list[int]] = defaultdict(list)
        taking, taking_null = [], []
        for number in active:
            values = self._boxes[number].get(dimension, v.EVERYTHING)
            for cut in values.cuts:
                flips[cut].append(number)
            if values.below:
                taking.append(number)
            if values.null:
                taking_null.append(number)
        for low, high in v.pieces(sorted(flips)):
            for number in flips[low] if low else ():
                place = bisect_left(taking, number)
                if taking[place : place + 1] == [number]:
                    del taking[place]
                else:
                    insort(taking, number)
            yield v.between(low, high), taking
        if dimension in self._nullable:
            yield v.NULL, taking_null

    def _note_winner(self, active: tuple[int, ...], path: Box) -> None:
        first = self._rows[active[0]]
        self._winners.add(first)
        for number in islice(active, 1, _MOST_RIVALS):
            second = self._rows[number]
            if second != first and len(self._overlaps) < MOST_KEPT:
                self._overlaps.setdefault((first, second), Overlap(first, second, path))

    def _note_gap(self, path: Box) -> None:
        inside = {dimension: values & self._inner[dimension] for dimension, values in path.items()}
        if not all(inside.values()):
            return self._keep(Gap(path, inner=False))
        self._keep(Gap(inside, inner=bool(path)))
        narrowed = dict(path)
        for dimension, values in inside.items():
            if rest := path[dimension] & ~values:
                self._keep(Gap(narrowed | {dimension: rest}, inner=False))
            narrowed[dimension] = values
        return None

    def _keep(self, gap: Gap) -> None:
        self.gap_count += 1
        if len(self._gaps[gap.inner]) < MOST_KEPT:
            self._gaps[gap.inner].append(gap)


def _may_be_null(dimension: Dimension, sets: set[Values]) -> bool:
    """A missing value counts where the table speaks of it, or the member is declared OPTIONAL."""
    node = dimension.node
    optional = isinstance(node, p.Read) and node.member.optional and node.member.default is None
    return optional or any(each.null and not each.below for each in sets)


def _inner_values(dimension: Dimension, sets: set[Values]) -> Values:
    """A member's declared values. Failing those, what the cells name, and what lies between their bands."""
    if dimension.sort is not Sort.PLAIN:
        return v.NOTHING
    named, node = v.union(sets), dimension.node
    if isinstance(node, p.Read) and (choices := node.member.choices):
        declared = [v.only(each, node.type) for each in choices.values]
        if choices.is_range:
            declared = [
                v.between(
                    v.cut_at(choices.values[0], 0, node.type), v.cut_at(choices.values[1], 1, node.type)
                )
            ]
        return v.union([*declared, named & v.NULL])
    if dimension.type is Scalar.BOOLEAN:
        return named | v.PRESENT
    banded = not all(v.is_single(stretch, dimension.type) for each in sets for stretch in each.stretches())
    if dimension.type is Scalar.TEXT or not banded or not named.cuts:
        return named
    stretches = list(named.stretches())
    return named | v.between(stretches[0][0], stretches[-1][1])
