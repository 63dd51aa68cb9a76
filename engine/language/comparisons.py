"""Checks a comparison."""

from engine.language import model as m
from engine.language import program as p
from engine.language.choices import refuse_outside
from engine.language.conversions import ORDERED, NotADate, convert, is_null, list_of, unify
from engine.language.operands import OperandChecker, shown
from engine.language.problems import refuse
from engine.language.types import FactType, ListOf, Scalar
from engine.values.text import pattern_fault

_OPERATORS = {
    **{operator.value: (operator, False) for operator in p.Operator},
    **{f"NOT {operator}": (operator, True) for operator in p.Operator},
    "!=": (p.Operator.EQUAL, True),
    "IS NOT NULL": (p.Operator.IS_NULL, True),
}

type Sides = tuple[p.Expression, p.Expression]


def check_comparison(checker: OperandChecker, node: m.Comparison) -> p.Compare:
    operator, negated = _OPERATORS[node.operator]
    text, left = checker.text(node), checker.expression(node.left)
    if isinstance(left.type, FactType) and (node.right is None or isinstance(node.right, m.Null)):
        cure = f"{'' if negated else 'NOT '}EXISTS({left.type})"
        raise refuse(
            node, f"A fact in a rule is never null. To ask whether there is one, write {cure}.", cure
        )
    if node.right is None:
        return is_null(left, negated, text)
    match operator:
        case p.Operator.IN if isinstance(node.right, m.Name) and node.right.name in checker.names.ranges:
            operator, ends = p.Operator.BETWEEN, checker.names.constants[node.right.name]
            left, right = _item_and_list(checker, node, node.left, left, node.right, ends)
        case p.Operator.EQUAL:
            right = checker.expression(node.right)
            if right.type is Scalar.NULL or left.type is Scalar.NULL:
                return is_null(left if right.type is Scalar.NULL else right, negated, text)
            if left.type != right.type and not (
                isinstance(left.type, FactType) and isinstance(right.type, FactType)
            ):
                (left, right), _ = checker.alike(node, [node.left, node.right], [left, right])
        case p.Operator.IN:
            left, right = _item_and_list(
                checker, node, node.left, left, node.right, checker.expression(node.right)
            )
        case p.Operator.CONTAINS if isinstance(left.type, ListOf):
            right, left = _item_and_list(
                checker, node, node.right, checker.expression(node.right), node.left, left
            )
        case p.Operator.CONTAINS | p.Operator.STARTS_WITH | p.Operator.ENDS_WITH | p.Operator.MATCHES:
            left = checker.converted(node.left, left, Scalar.TEXT, operator)
            right = checker.typed(node.right, Scalar.TEXT, operator)
            pattern = (
                right.value if operator is p.Operator.MATCHES and isinstance(right, p.Constant) else None
            )
            if isinstance(pattern, str) and (fault := pattern_fault(pattern)):
                raise refuse(node.right, f"This is not a valid pattern: {fault}.", code="pattern")
        case _:
            left, right = _ordered(checker, node, left, node.right)
    if isinstance(left, p.Read) and operator in (p.Operator.EQUAL, p.Operator.IN):
        refuse_outside(left.member, node.right, right)
    return p.Compare(operator, left, right, negated, text)


def _ordered(checker: OperandChecker, node: m.Comparison, left: p.Expression, written: m.Expression) -> Sides:
    between = node.operator.endswith("BETWEEN")
    others = written.items if between and isinstance(written, m.List) else (written,)
    values, common = [left, *checker.each(others)], left.type
    if between or values[1].type is not common:
        values, common = checker.alike(node, [node.left, *others], values)
    if common not in ORDERED and common is not Scalar.NULL:
        raise checker.misfit(node.left, left, "a number, a text or a date", node.operator)
    assert isinstance(common, Scalar)
    return values[0], list_of(values[1:], common) if between else values[1]


def _item_and_list(
    checker: OperandChecker,
    node: m.Comparison,
    item_node: m.Expression,
    item: p.Expression,
    list_node: m.Expression,
    items: p.Expression,
) -> Sides:
    if not isinstance(items.type, ListOf):
        cure = f"[{checker.text(list_node)}]" if isinstance(items.type, Scalar) else None
        raise checker.misfit(list_node, items, "a list", node.operator, cure)
    if not isinstance(item.type, Scalar):
        raise checker.misfit(item_node, item, "a single value", node.operator)
    if item.type is items.type.item or item.type is Scalar.NULL:
        return item, items
    try:
        unified = unify([item], items.type.item)
        if unified and isinstance(unified[1], Scalar) and (found := convert(items, ListOf(unified[1]))):
            return unified[0][0], found
    except NotADate:
        # For its message, which points at the text.
        if item.type is Scalar.TEXT:
            checker.converted(item_node, item, items.type.item, node.operator)
        checker.converted(list_node, items, ListOf(item.type), node.operator)
    raise checker.misfit(list_node, items, f"a list of {item.type}", f"Looking for {shown(item_node)}")
