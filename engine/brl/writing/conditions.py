"""Writes a rule's condition."""

import re

from engine.brl import dotnet, operators
from engine.brl.origins import Selection
from engine.brl.writing.definitions import literals_of
from engine.brl.writing.markup import Inexpressible, element
from engine.brl.writing.values import ValueWriter, built_in_link
from engine.facts.xml_paths import Element
from engine.language import model as m

_PATTERNS = {"CONTAINS": "{}", "STARTS WITH": "^{}", "ENDS WITH": r"{}\z"}


def write_condition(values: ValueWriter, node: m.Expression) -> Element:
    match node:
        case m.Logic(operator, operands):
            return element(operator.lower(), *(write_condition(values, each) for each in operands))
        case m.Not(operand):
            return element("not", write_condition(values, operand))
        case m.Boolean(value):
            return compare("=" if value else "!=", values.term(m.Number("1")), values.term(m.Number("1")))
        case m.Comparison(operator, left, right) if operator.startswith("NOT "):
            return element("not", _comparison(values, operator.removeprefix("NOT "), left, right))
        case m.Comparison(operator, left, right) if not (values.setting.imported and dotnet.is_truths(right)):
            return _comparison(values, operator, left, right)
    test = values.term(node, dotnet.BOOLEAN)
    return element("predicate", *(list(test) if str(test.tag).endswith("function") else [test]))


def compare(operator: str, left: Element, right: Element) -> Element:
    name = operators.COMPARISONS[operator][0]
    return element("compare", built_in_link(name), element("lhs", left), element("rhs", right), operator=name)


def _comparison(
    values: ValueWriter, operator: str, left: m.Expression, right: m.Expression | None
) -> Element:
    if right is None or (isinstance(right, m.Null) and operator in ("=", "!=")):
        return _presence(values, left, present=operator in ("IS NOT NULL", "!="))
    wanted = values.type_of(left) or values.type_of(right)

    def holding(tag: str, *roles: tuple[str, m.Expression]) -> Element:
        return element(tag, *(element(role, values.term(node, wanted)) for role, node in roles))

    is_range = isinstance(right, m.Name) and right.name in values.setting.names.ranges
    if operator == "BETWEEN" or is_range:
        ends = [left, *_items(values, right)]
        if wanted == dotnet.DATETIME:
            return holding("between", *zip(("time1", "time2", "time3"), ends, strict=True))
        return holding("range", *zip(("testvalue", "rangelow", "rangehigh"), ends, strict=True))
    if operator == "IN":
        tests = tuple([m.Comparison("=", left, item) for item in _items(values, right)])
        only = tests[0] if tests else m.Boolean(False)
        return write_condition(values, m.Logic("OR", tests) if len(tests) > 1 else only)
    if operator in _PATTERNS:
        if not isinstance(right, m.Text):
            raise Inexpressible(f"uses {operator} with something other than a fixed text")
        escaped = re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", right.value)
        operator, right = "MATCHES", m.Text(_PATTERNS[operator].format(escaped))
    if operator == "MATCHES":
        return holding("match", ("pattern", right), ("input", left))
    return compare(operator, values.term(left, wanted), values.term(right, wanted))


def _items(values: ValueWriter, node: m.Expression) -> list[m.Expression]:
    if isinstance(node, m.List):
        return list(node.items)
    if isinstance(node, m.Name) and (constant := values.setting.names.constants.get(node.name)):
        return literals_of(constant.value)
    raise Inexpressible("looks in a list that is not fixed")


def _presence(values: ValueWriter, node: m.Expression, *, present: bool) -> Element:
    if isinstance(node, m.Access) and isinstance(values.bound(node.owner).origin, Selection):
        exists = element("exists", values.term(node))
        return exists if present else element("not", exists)
    return compare("!=" if present else "=", values.term(node), values.term(m.Null(), values.type_of(node)))
