"""A condition as a union of boxes, each of which bounds some dimensions and leaves the others free.

A dimension is an expression that is compared with constants, the order of two expressions, or the truth of
any other test. Dimensions are taken to be independent, so a region may hold inputs that cannot occur:
"never holds" and "implies" are certain, while "can hold" is certain only along plain dimensions.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import Enum, auto
from itertools import product
from typing import Any

from msgspec import Struct

from engine.language import program as p
from engine.language.types import FactType, Scalar, Type
from engine.regions import values as v
from engine.regions.values import Values

# A test that would need more boxes becomes a dimension of its own.
MOST_BOXES = 32

_Op = p.Operator
_MIRRORED = {
    _Op.EQUAL: _Op.EQUAL,
    _Op.LESS: _Op.GREATER,
    _Op.GREATER: _Op.LESS,
    _Op.AT_MOST: _Op.AT_LEAST,
    _Op.AT_LEAST: _Op.AT_MOST,
}


class Sort(Enum):
    PLAIN = auto()
    ORDER = auto()
    TRUTH = auto()


class Dimension(Struct, frozen=True, eq=False):
    """Of sort ORDER, its value is the sign of `node` minus `other`."""

    sort: Sort
    type: Type
    node: p.Expression
    other: p.Expression | None = None


type Box = Mapping[Dimension, Values]
type Region = Sequence[Box]

EVERYWHERE: Region = ({},)


def meet(one: Box, other: Box) -> Box | None:
    both = {**one, **other}
    if len(both) < len(one) + len(other):
        for dimension in one.keys() & other.keys():
            if not (shared := one[dimension] & other[dimension]):
                return None
            both[dimension] = shared
    return both


def intersection(one: Region, other: Region) -> Region:
    return [box for pair in product(one, other) if (box := meet(*pair)) is not None]


def implies(one: Region, other: Region) -> bool:
    return all(
        any(all(box.get(d, v.EVERYTHING).within(bound) for d, bound in wide.items()) for wide in other)
        for box in one
    )


class Space:
    """Gives the same dimension to the same expression in different rules.

    Two rules' facts are taken to be the same where their types are of one family and they come in the same
    turn among that family's.
    """

    def __init__(self, families: Mapping[FactType, Hashable] | None = None) -> None:
        self._families = families or {}
        self._numbers: dict[Hashable, int] = {}
        self._dimensions: dict[Hashable, Dimension] = {}
        self._roles: dict[int, Hashable] = {}
        self._bindings: tuple[p.Variable, ...] | None = None
        # By the test's id, since a table's rows share their tests. The test is kept so that its id is too.
        self._known: dict[int, tuple[p.Expression, Region]] = {}

    def enter(self, bindings: tuple[p.Variable, ...]) -> None:
        """The expressions that follow are those of a rule with these bindings."""
        if bindings is self._bindings:
            return
        self._bindings, self._roles, self._known = bindings, {0: 0}, {}
        families = [self._families.get(each.type, each.type) for each in bindings]
        for turn, (variable, family) in enumerate(zip(bindings, families, strict=True)):
            self._roles[variable.number] = family, families[:turn].count(family)

    def identity(self, node: p.Expression) -> int:
        """Equal for expressions that compute the same thing, however they are spelt."""
        detail: Hashable = None
        match node:
            case p.Read():
                return self._number((self._roles[node.variable.number], node.member.name))
            case p.Variable():
                detail = self._roles[node.number]
            case p.Constant():
                detail = node.value, isinstance(node.value, bool)
            case p.Range():
                outer = self._roles
                detail = node.function, node.variable.type, node.value is None, len(outer)
                self._roles = outer | {node.variable.number: ("range", len(outer))}
                inner = tuple(map(self.identity, p.operands(node)))
                self._roles = outer
                return self._number((detail, inner))
            case p.Compare():
                detail = node.operator, node.negated
            case p.Arithmetic() | p.Logic():
                detail = node.operator
            case p.Ancestor():
                detail = node.levels
            case p.Builtin():
                detail = node.function
            case p.HostCall():
                detail = node.signature.name
        return self._number((type(node), detail, *map(self.identity, p.operands(node))))

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers))

    def dimension(self, node: p.Expression, sort: Sort = Sort.PLAIN) -> Dimension:
        key = self.identity(node), sort
        return self._dimensions.get(key) or self._dimensions.setdefault(key, Dimension(sort, node.type, node))

    def region(self, tests: Iterable[p.Expression]) -> Region:
        """Where all the tests are true."""
        found = EVERYWHERE
        for test in tests:
            if id(test) not in self._known:
                self._known[id(test)] = test, self.where(test, True)
            part = self._known[id(test)][1]
            found = intersection(found, part if len(found) * len(part) <= MOST_BOXES else self._whole(test))
        return found

    def where(self, node: p.Expression, truth: bool) -> Region:
        """Where a test is true, or false. It may also be unknown, which is neither."""
        match node:
            case p.Compare():
                return self._compared(node, truth is not node.negated) or ()
            case p.Not():
                return self.where(node.operand, not truth)
            case p.Constant():
                return EVERYWHERE if node.value is truth else ()
            case p.Logic():
                parts = [self.where(operand, truth) for operand in node.operands]
                found = _all_of(parts) if (node.operator == "AND") is truth else _any_of(parts)
                return found if len(found) <= MOST_BOXES else self._whole(node, truth)
        return ({self.dimension(node): v.TRUE if truth else v.FALSE},)

    def _whole(self, node: p.Expression, truth: bool = True) -> Region:
        return ({self.dimension(node, Sort.TRUTH): v.TRUE if truth else v.FALSE},)

    def _compared(self, node: p.Compare, truth: bool) -> Region:
        operator, left, right = node.operator, node.left, node.right
        if operator in _MIRRORED and (
            isinstance(left, p.Constant)
            or (not isinstance(right, p.Constant) and self.identity(left) > self.identity(right))
        ):
            operator, left, right = _MIRRORED[operator], right, left
        holding = None
        if isinstance(right, p.Constant) and (operator is _Op.IS_NULL or isinstance(left.type, Scalar)):
            holding = _holding(operator, right.value, left.type)
        if holding is not None:
            dimension = self.dimension(left)
        elif operator in _MIRRORED:
            key = self.identity(left), self.identity(right)
            dimension = self._dimensions.setdefault(key, Dimension(Sort.ORDER, Scalar.INTEGER, left, right))
            holding = _holding(operator, 0, Scalar.INTEGER)
        elif operator is _Op.BETWEEN and isinstance(right, p.Items):
            ends = zip((_Op.AT_LEAST, _Op.AT_MOST), right.items, strict=True)
            return self.where(p.Logic("AND", tuple(p.Compare(sign, left, end) for sign, end in ends)), truth)
        if holding is None:
            return self._whole(p.Compare(operator, left, right, text=_affirmed(node)), truth)
        if not truth:
            # Only these are false of null. The others are unknown.
            holding = ~holding if operator in (_Op.EQUAL, _Op.IN, _Op.IS_NULL) else ~(holding | v.NULL)
        if isinstance(left, p.Constant):
            value = v.NULL if left.value is None else v.only(left.value, left.type)
            return EVERYWHERE if dimension.sort is not Sort.PLAIN or holding & value else ()
        return ({dimension: holding},) if holding else ()


def _affirmed(node: p.Compare) -> str:
    return node.text.replace(f"NOT {node.operator}", node.operator, 1) if node.negated else node.text


def _holding(operator: p.Operator, value: Any, of: Type) -> Values | None:
    """The values that pass a test against a constant, where they can be told."""
    if operator is _Op.IS_NULL:
        return v.NULL
    if value is None or of is Scalar.NULL:
        return None
    match operator:
        case _Op.EQUAL:
            return v.only(value, of)
        case _Op.IN:
            return v.union(v.only(item, of) for item in value if item is not None)
        case _Op.LESS | _Op.AT_MOST:
            return v.between(None, v.cut_at(value, int(operator is _Op.AT_MOST), of))
        case _Op.GREATER | _Op.AT_LEAST:
            return v.between(v.cut_at(value, int(operator is _Op.GREATER), of), None)
        case _Op.BETWEEN if None not in value:
            return v.between(v.cut_at(value[0], 0, of), v.cut_at(value[1], 1, of))
        case _Op.STARTS_WITH if value and value[-1] < "\ud7ff":
            return v.between((value, 0), (value[:-1] + chr(ord(value[-1]) + 1), 0))
    return None


def _all_of(parts: Iterable[Region]) -> Region:
    """Stops once there are too many boxes."""
    found = EVERYWHERE
    for part in parts:
        found = intersection(found, part)
        if len(found) > MOST_BOXES:
            break
    return found


def _any_of(parts: Iterable[Region]) -> Region:
    """Alternatives along one dimension make one box."""
    lines: dict[Dimension, list[Values]] = {}
    others = []
    for part in parts:
        for box in part:
            if len(box) == 1:
                [(dimension, values)] = box.items()
                lines.setdefault(dimension, []).append(values)
            else:
                others.append(box)
    return [*({dimension: v.union(sets)} for dimension, sets in lines.items()), *others]
