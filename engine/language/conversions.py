"""Which types go together, and the conversions that need no word from the author."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from functools import reduce
from typing import cast

from engine.language import program as p
from engine.language.types import FactType, ListOf, Scalar, Type
from engine.values import dates

NUMBERS = (Scalar.INTEGER, Scalar.DECIMAL)
MOMENTS = (Scalar.DATE, Scalar.DATETIME)
ORDERED = (*NUMBERS, *MOMENTS, Scalar.TEXT)

# A longer text or list is worked out in the run, so that constants cannot pile up in memory.
_MAX_FOLDED_LENGTH = 10_000


class NotADate(Exception):
    """Its argument is a text that stands where a date is wanted."""


def described(of: Type) -> str:
    """As it reads after "is" or "needs"."""
    if isinstance(of, FactType):
        return f"a fact of type {of}"
    if of == ListOf(Scalar.NULL):
        return "an empty list"
    return {Scalar.NULL: "null", Scalar.INTEGER: "an integer"}.get(cast(Scalar, of), f"a {of}")


def applied(
    function: Callable[..., object], arguments: Sequence[p.Expression], result: Type, text: str
) -> p.Expression:
    """A call of a pure function, or on constants its value."""
    values = [each.value for each in arguments if isinstance(each, p.Constant) and each.value is not None]
    if len(values) == len(arguments):
        value = function(*values)
        if value is not None and not (isinstance(value, str | tuple) and len(value) > _MAX_FOLDED_LENGTH):
            return p.Constant(value, result)
    return p.Builtin(function, tuple(arguments), result, text)


def list_of(items: Sequence[p.Expression], item_type: Scalar) -> p.Constant | p.Items:
    values = tuple([item.value for item in items if isinstance(item, p.Constant)])
    if len(values) == len(items):
        return p.Constant(values, ListOf(item_type))
    return p.Items(tuple(items), ListOf(item_type))


def _without_nulls(items: tuple[object, ...]) -> tuple[object, ...]:
    return tuple([item for item in items if item is not None])


def known_items(items: Sequence[p.Expression], item_type: Scalar) -> p.Expression:
    """A list as an author writes it, which leaves out the items that turn out to be null."""
    listed = list_of(items, item_type)
    return listed if isinstance(listed, p.Constant) else p.Builtin(_without_nulls, (listed,), listed.type, "")


def _items(node: p.Expression) -> Sequence[p.Expression] | None:
    if isinstance(node, p.Constant) and isinstance(node.type, ListOf) and isinstance(node.value, tuple):
        return [p.Constant(value, node.type.item) for value in node.value]
    match node:
        case p.Builtin(function, (p.Items(items),)) if function is _without_nulls:
            return items
    return None


def _moment(text: object) -> date:
    moment = dates.read_iso(str(text))
    if moment is None:
        raise NotADate(text)
    return moment


def convert(node: p.Expression, wanted: Type) -> p.Expression | None:
    """The expression as one of the wanted type, or None. An integer serves as a decimal unchanged."""
    actual = node.type
    if actual == wanted or actual is Scalar.NULL or (actual is Scalar.INTEGER and wanted is Scalar.DECIMAL):
        return node
    if isinstance(actual, FactType):
        return node if wanted in actual.lineage else None
    if isinstance(node, p.Choice) and (then := convert(node.then, wanted)):
        otherwise = convert(node.otherwise, wanted)
        return otherwise and p.Choice(node.test, then, otherwise, wanted)
    if isinstance(actual, ListOf) and isinstance(wanted, ListOf):
        if actual.item is Scalar.INTEGER and wanted.item is Scalar.DECIMAL:
            return node
        if (items := _items(node)) is None:
            return None
        converted = [each for item in items if (each := convert(item, wanted.item))]
        return known_items(converted, wanted.item) if len(converted) == len(items) else None
    if isinstance(node, p.Constant) and actual is Scalar.TEXT and wanted in MOMENTS:
        moment = _moment(node.value)
        return convert(p.Constant(moment, _type_of(moment)), wanted)
    if actual is Scalar.DATE and wanted is Scalar.DATETIME:
        # Through a choice, since a missing date is no error even in an action.
        as_datetime = applied(dates.to_datetime, [node], wanted, "")
        if isinstance(as_datetime, p.Constant):
            return as_datetime
        return p.Choice(is_null(node), NULL, as_datetime, wanted)
    return None


NULL = p.Constant(None, Scalar.NULL)


def is_null(node: p.Expression, negated: bool = False, text: str = "") -> p.Compare:
    return p.Compare(p.Operator.IS_NULL, node, NULL, negated, text)


def _type_of(moment: date) -> Scalar:
    return Scalar.DATETIME if isinstance(moment, datetime) else Scalar.DATE


def wider(one: Type | None, other: Type) -> Type | None:
    """The type that could hold both. A text gives way to a date, in case it is a literal."""
    if one is None or one == other or other is Scalar.NULL:
        return one
    if one is Scalar.NULL:
        return other
    if isinstance(one, ListOf) and isinstance(other, ListOf):
        item = wider(one.item, other.item)
        return ListOf(item) if isinstance(item, Scalar) else None
    for ladder in (NUMBERS, (Scalar.TEXT, *MOMENTS)):
        if one in ladder and other in ladder:
            return max(one, other, key=ladder.index)
    return None


def common_type(nodes: Sequence[p.Expression], start: Type = Scalar.NULL) -> Type | None:
    common = reduce(wider, [node.type for node in nodes], cast(Type | None, start))
    if common is Scalar.DATE:
        literals = [node.value for node in nodes if isinstance(node, p.Constant) and node.type is Scalar.TEXT]
        return reduce(wider, [_type_of(_moment(text)) for text in literals], cast(Type | None, common))
    return common


def unify(nodes: Sequence[p.Expression], start: Type = Scalar.NULL) -> tuple[list[p.Expression], Type] | None:
    """All as one type, which is at least `start`."""
    common = common_type(nodes, start)
    if common is None:
        return None
    converted = [each for node in nodes if (each := convert(node, common))]
    return (converted, common) if len(converted) == len(nodes) else None
