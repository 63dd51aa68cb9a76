"""Tests against constants, answered for all rules at once: equality by dict, ranges by bisect."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import product
from typing import Any, TypeGuard

from engine.language import program as p
from engine.language.types import Scalar
from engine.translator.terms import Term, signature

MOST_SUBJECTS = 4
MOST_KEYS = 1000
# Overlapping ranges can need rules x rules entries; past this many for each rule, a tree holds them.
DENSE_ENTRIES = 64

# A value and its side: (5, 0) lies just below 5 and (5, 1) just above.
type Cut = tuple[Any, int]
type Interval = tuple[Cut | None, Cut | None]
# The subjects that are tested for equality, and the one that is tested for a range.
type Shape = tuple[tuple[str, ...], str | None]

_MIRRORED = {
    p.Operator.LESS: p.Operator.GREATER,
    p.Operator.AT_MOST: p.Operator.AT_LEAST,
    p.Operator.GREATER: p.Operator.LESS,
    p.Operator.AT_LEAST: p.Operator.AT_MOST,
    p.Operator.EQUAL: p.Operator.EQUAL,
}


def _against_constant(node: p.Expression) -> tuple[p.Expression, p.Operator, Any] | None:
    match node:
        case p.Compare(operator, subject, p.Constant(value), False) if value is not None:
            return subject, operator, value
        case p.Compare(operator, p.Constant(value), subject, False) if (
            value is not None and operator in _MIRRORED
        ):
            return subject, _MIRRORED[operator], value
        case p.Read():
            return node, p.Operator.EQUAL, True
        case p.Not(p.Read() as subject):
            return subject, p.Operator.EQUAL, False
        case p.Logic("OR", branches):
            # Alternatives for one subject are an IN.
            found = [_against_constant(branch) for branch in branches]
            equal = [each for each in found if each and each[1] is p.Operator.EQUAL]
            if len(equal) == len(found) and all(each[0] == equal[0][0] for each in equal):
                return equal[0][0], p.Operator.IN, [each[2] for each in equal]
    return None


def _interval(operator: p.Operator, value: Any) -> Interval | None:
    match operator:
        case p.Operator.LESS | p.Operator.AT_MOST:
            return None, (value, int(operator is p.Operator.AT_MOST))
        case p.Operator.GREATER | p.Operator.AT_LEAST:
            return (value, int(operator is p.Operator.GREATER)), None
        case p.Operator.BETWEEN if None not in value:
            return (value[0], 0), (value[1], 1)
    return None


def _is_float_safe(subject: p.Expression, operator: p.Operator, value: Any) -> TypeGuard[p.Read]:
    if not isinstance(subject, p.Read) or subject.type is not Scalar.DECIMAL:
        return False
    ends = [cut[0] for cut in _interval(operator, value) or () if cut]
    return bool(ends) and all(Decimal(repr(float(end))) == end for end in ends)


class Constraints:
    """The tests on one fact that a table can answer. Subjects are known by their signatures."""

    def __init__(self, number: int, tests: Sequence[Term]) -> None:
        self.subjects: dict[str, p.Expression] = {}
        self.allowed: dict[str, list[object]] = {}
        self.ranged: str | None = None
        self.low: Cut | None = None
        self.high: Cut | None = None
        self.answered: list[Term] = []
        # The ranged reads whose ends are exactly what some float is written as.
        self.float_safe: list[p.Read] = []
        self._keys = 1
        for test in tests:
            found = test.is_key_of(number) and not test.live and _against_constant(test.node)
            if found:
                subject, operator, value = found
                name = signature(subject, test.effects)
                if self._add(name, operator, value):
                    self.subjects[name] = subject
                    self.answered.append(test)
                    if _is_float_safe(subject, operator, value):
                        self.float_safe.append(subject)

    @property
    def shape(self) -> Shape:
        return tuple(sorted(self.allowed)), self.ranged

    def _add(self, name: str, operator: p.Operator, value: Any) -> bool:
        if operator is p.Operator.EQUAL or operator is p.Operator.IN:
            values = (
                [value]
                if operator is p.Operator.EQUAL
                else [v for v in dict.fromkeys(value) if v is not None]
            )
            crowded = self._keys > 1 and len(values) > 1 and self._keys * len(values) > MOST_KEYS
            if name in self.allowed or len(self.allowed) == MOST_SUBJECTS or crowded:
                return False
            self.allowed[name] = values
            self._keys *= len(values)
            return True
        interval = _interval(operator, value)
        if interval is None or self.ranged not in (None, name):
            return False
        self.ranged = name
        self.low = max(filter(None, (self.low, interval[0])), default=None)
        self.high = min(filter(None, (self.high, interval[1])), default=None)
        return True


class CellTree:
    """Stands in for a list of cells, as a segment tree."""

    def __init__(self, size: int, spans: list[tuple[int, int, int]]) -> None:
        self._size = size
        self._nodes: list[list[int]] = [[] for _ in range(2 * size)]
        for start, stop, task in spans:
            low, high = start + size, stop + size
            while low < high:
                if low % 2:
                    self._nodes[low].append(task)
                if high % 2:
                    self._nodes[high - 1].append(task)
                low, high = (low + 1) // 2, high // 2

    def __getitem__(self, cell: int) -> list[int]:
        tasks: list[int] = []
        node = cell + self._size
        while node:
            tasks += self._nodes[node]
            node //= 2
        return tasks


class Table:
    """The tasks of all patterns that constrain the same subjects.

    `lookup` maps the equal subjects' values to tasks or, with a ranged subject, to cuts and cells of tasks.
    A value's cell is the sum of the `bisects`. Where it can be a float, the cuts follow again as floats.
    """

    def __init__(
        self, equal: tuple[str, ...], ranged: str | None, rows: list[tuple[Constraints, int]]
    ) -> None:
        self.equal = equal
        self.ranged = ranged
        self._sides = sorted({cut[1] for row, _ in rows for cut in (row.low, row.high) if cut}, reverse=True)
        self.bisects = [bisect_left if side else bisect_right for side in self._sides]
        by_key: dict[object, list[tuple[Constraints, int]]] = defaultdict(list)
        for row in rows:
            for key in product(*[row[0].allowed[name] for name in equal]):
                by_key[key[0] if len(key) == 1 else key].append(row)
        self.lookup: dict[object, Any] = {
            key: self._cells(found) if ranged else tuple(task for _, task in found)
            for key, found in by_key.items()
        }

    def _cells(self, rows: list[tuple[Constraints, int]]) -> tuple[object, ...]:
        values = sorted({cut[0] for row, _ in rows for cut in (row.low, row.high) if cut})
        floats = [float(value) for value in values] if rows[0][0].float_safe else None
        cuts = [(value, side) for value in values for side in reversed(self._sides)]
        after = {cut: at for at, cut in enumerate(cuts, 1)}
        size = len(cuts) + 1
        spans = [(after[r.low] if r.low else 0, after[r.high] if r.high else size, task) for r, task in rows]
        if sum(max(0, stop - start) for start, stop, _ in spans) > DENSE_ENTRIES * len(rows):
            return values, CellTree(size, spans), floats
        cells: list[list[int]] = [[] for _ in range(size)]
        for start, stop, task in spans:
            for cell in cells[start:stop]:
                cell.append(task)
        return values, cells, floats


def tables_for(rows: Sequence[tuple[Constraints, int]]) -> list[Table]:
    groups: dict[Shape, list[tuple[Constraints, int]]] = defaultdict(list)
    for constraints, task in rows:
        groups[constraints.shape].append((constraints, task))
    return [Table(equal, ranged, members) for (equal, ranged), members in groups.items()]
