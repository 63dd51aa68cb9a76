"""A test worked through with its real values, such as "65000 / 225000 = 0.289, not < 0.2"."""

import re
from decimal import Context, Decimal
from itertools import islice
from typing import Any, cast

from msgspec import Struct

from engine.analysis.scene import UNANSWERED, Bound, Scene, is_number
from engine.language.footprints import is_tie
from engine.language.program import (
    Arithmetic,
    Builtin,
    Coalesce,
    Compare,
    Expression,
    Logic,
    Not,
    Operator,
    Range,
    Read,
    operands,
)
from engine.language.types import Scalar
from engine.tracing.mask import hidden
from engine.tracing.phrases import describe, show
from engine.translator.probe import Snapshot
from engine.wording import counted, first_few

FACTS_NAMED = 5
FACTS_TRIED = 1000
NOT_KNOWN = "it needs a value from the host that the run did not record"

# How a comparison that holds, and one that does not, goes on after its left value.
_RELATIONS = {
    Operator.EQUAL: (" = ", ", not = "),
    Operator.LESS: (" < ", ", not < "),
    Operator.AT_MOST: (" <= ", ", not <= "),
    Operator.GREATER: (" > ", ", not > "),
    Operator.AT_LEAST: (" >= ", ", not >= "),
    Operator.IN: (" is in ", " is not in "),
    Operator.BETWEEN: (" is between ", " is not between "),
    Operator.CONTAINS: (" contains ", " does not contain "),
    Operator.STARTS_WITH: (" starts with ", " does not start with "),
    Operator.ENDS_WITH: (" ends with ", " does not end with "),
    Operator.MATCHES: (" matches ", " does not match "),
}


class Check(Struct, frozen=True):
    """`result` is None for unknown. `missing` names the null members that kept the test from holding."""

    test: str
    result: bool | None
    working: str = ""
    parts: list[Check] = []
    missing: list[tuple[int, str]] = []


def check(scene: Scene, test: Expression, bound: Bound) -> Check:
    value = scene.value(test, bound)
    result = value if isinstance(value, bool) else None
    text = describe(test)
    if isinstance(test, Logic | Not):
        parts = [check(scene, operand, bound) for operand in operands(test)]
        missing = [] if result else [member for part in parts for member in part.missing]
        return Check(text, result, "", parts, missing)
    if value is UNANSWERED:
        return Check(text, None, NOT_KNOWN)
    if isinstance(test, Range):
        return Check(text, result, *_ranged(scene, test, bound, result))
    if isinstance(test, Compare):
        working = _compared(scene, test, bound, result)
        asks_for_null = test.operator is Operator.IS_NULL and not test.negated
    else:
        working, asks_for_null = f"it is {show(value)}", False
    return Check(text, result, working, [], [] if result or asks_for_null else _missing(scene, test, bound))


def _missing(scene: Scene, node: Expression, bound: Bound) -> list[tuple[int, str]]:
    if isinstance(node, Read):
        return (
            [(bound[node.variable.number].number, node.member.name)]
            if scene.value(node, bound) is None
            else []
        )
    if isinstance(node, Range) or (isinstance(node, Coalesce) and scene.value(node, bound) is not None):
        return []
    return [member for operand in operands(node) for member in _missing(scene, operand, bound)]


def _compared(scene: Scene, test: Compare, bound: Bound, result: bool | None) -> str:
    mask = scene.history.mask
    left, right = (mask.operand(test, side, scene.value(side, bound)) for side in (test.left, test.right))
    if test.operator is Operator.IS_NULL:
        return "it is null" if left is None else f"it is {_shown(scene, left)}"
    edges = right if isinstance(right, tuple) else (right,)
    worked_left = _worked(scene, test, test.left, bound, left, edges)
    if test.operator is Operator.BETWEEN and isinstance(right, tuple):
        worked_right = " and ".join(map(show, right))
    else:
        worked_right = _worked(scene, test, test.right, bound, right, (left,))
    if result is None:
        return f"{worked_left} cannot be compared with {worked_right}"
    holds, fails = _RELATIONS[test.operator]
    if result and test.negated and test.operator is Operator.EQUAL:
        return f"{worked_left} differs from {worked_right}"
    if result == test.negated:
        return worked_left + fails + worked_right
    if isinstance(test.left, Arithmetic) and not holds[1].isalpha():
        holds = ", which is" + holds.replace(" =", "", 1 if test.operator is Operator.EQUAL else 0)
    return worked_left + holds + worked_right


def _worked(
    scene: Scene, test: Compare, side: Expression, bound: Bound, value: object, edges: tuple[object, ...]
) -> str:
    if not isinstance(side, Arithmetic):
        return _shown(scene, value)
    sum_ = _arithmetic(scene, side, bound)
    outcome = show(_rounded(value, edges))
    if sum_ == outcome:
        return outcome
    return f"{sum_} = {outcome}" if side is test.left else f"{outcome} ({sum_})"


def calculation(scene: Scene, node: Expression, bound: Bound) -> str:
    """An action's sum with its values put in, such as "Round(456.00 * 1.15, 2)". Empty if it is no sum."""
    if node.type not in (Scalar.INTEGER, Scalar.DECIMAL) or scene.value(node, bound) is UNANSWERED:
        return ""
    if isinstance(node, Arithmetic):
        return _arithmetic(scene, node, bound)
    if isinstance(node, Builtin) and (call := re.match(r"\w+\(", node.text)):
        return f"{call[0]}{', '.join(_arithmetic(scene, each, bound) for each in node.arguments)})"
    return ""


def _arithmetic(scene: Scene, node: Expression, bound: Bound, nested: bool = False) -> str:
    if not isinstance(node, Arithmetic):
        value = scene.value(node, bound)
        return show(hidden(value) if scene.history.mask.reveals(node) else value)
    left, right = (_arithmetic(scene, side, bound, nested=True) for side in (node.left, node.right))
    if node.text.startswith("-") and left == "0":
        return f"-{right}"
    text = f"{left} {node.operator} {right}"
    return f"({text})" if nested else text


def _rounded(value: Any, edges: tuple[Any, ...]) -> object:
    """A long quotient in as few digits as keep it on the same side of what it is compared with."""
    if not isinstance(value, Decimal) or len(value.as_tuple().digits) <= 12:
        return value
    numbers = [edge for edge in edges if is_number(edge)]
    for digits in range(max(3, value.adjusted() + 3), 28):
        short = Context(prec=digits).plus(value)
        if all(short.compare(edge) == value.compare(edge) for edge in numbers):
            return short
    return value


def _shown(scene: Scene, value: object) -> str:
    return scene.history.narrator.fact(value.number) if isinstance(value, Snapshot) else show(value)


def _ranged(scene: Scene, question: Range, bound: Bound, result: bool | None) -> tuple[str, list[Check]]:
    """Names the facts that decide an EXISTS or an ALL, or the one that comes closest."""
    narrator, number, name = scene.history.narrator, question.variable.number, question.variable.type.name
    deciding = list(scene.selected(question, bound))
    if question.function == "ALL":
        test = cast(Expression, question.value)
        failing = [inner for inner in deciding if scene.value(test, inner) is not True]
        if not failing:
            return f"it holds for {counted(len(deciding), name + ' fact')}", []
        return f"it fails for {_named(scene, failing, number)}", [check(scene, test, failing[0])]
    if result:
        return f"found {_named(scene, deciding, number)}", []
    ties = [test for test in question.where if is_tie(test)]
    tests = [test for test in question.where if not is_tie(test)]
    tied = (inner for inner in scene.tries(question, bound) if all(scene.value(tie, inner) for tie in ties))
    closest = max(
        islice(tied, FACTS_TRIED),
        key=lambda inner: sum(scene.value(test, inner) is True for test in tests),
        default=None,
    )
    if closest is None:
        return f"there is no {name}", []
    parts = [check(scene, test, closest) for test in tests]
    return f"no {name} fits; the closest is {narrator.fact(closest[number].number)}", parts


def _named(scene: Scene, found: list[Bound], number: int) -> str:
    return first_few([scene.history.narrator.fact(inner[number].number) for inner in found], FACTS_NAMED)
