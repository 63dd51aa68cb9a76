"""Turns the cells of one column into tests or actions. Each different cell is worked out once."""

import re
from datetime import date

from engine.language import model as m
from engine.language import program as p
from engine.language.actions import check_action
from engine.language.choices import literal_for, refuse_outside
from engine.language.conversions import NULL, NUMBERS, ORDERED, described, is_null
from engine.language.expressions import ExpressionChecker, conjuncts
from engine.language.printer import quote
from engine.language.problems import Refusal
from engine.language.tables.cells import (
    Formula,
    Heading,
    Operand,
    Test,
    is_quoted,
    looks_like_formula,
    read_condition,
    read_result,
)
from engine.language.tables.literals import read_literal, texts_in, write_literal
from engine.language.types import FactType, ListOf, Member, Scalar
from engine.wording import shorten

# 18-25, 18 to 25 and 65+.
_BAND = re.compile(r"(-?[0-9][0-9.]*+%?)\s*+(?:\+|(?:[-\u2013]|to)\s*+(-?[0-9][0-9.]*+%?))", re.IGNORECASE)


class InputColumn:
    def __init__(self, heading: Heading, checker: ExpressionChecker) -> None:
        assert heading.formula
        self._checker, self._written, self.text = checker, heading.formula.node, heading.formula.text
        self.subject = checker.expression(self._written)
        of = self.subject.type
        if isinstance(of, FactType) or of is Scalar.NULL:
            raise Refusal(f"A column tests a value, and {self.text} is {described(of)}.", 0, 0)
        self._listed = isinstance(of, ListOf)
        self._item = of.item if isinstance(of, ListOf) else of
        self._label = (
            f"({self.text})" if isinstance(self._written, m.Comparison | m.Logic | m.Not) else self.text
        )

    def check(self, cell: str) -> tuple[p.Expression, ...]:
        """Tests that must all hold."""
        options = [each for tests in read_condition(cell) for each in self._options(tests)]
        if len(options) <= 1:
            return options[0] if options else ()
        values = tuple(map(_only_value, options))
        if None not in values:
            text = f"{self._label} IN [{', '.join(map(_shown, values))}]"
            return (
                p.Compare(p.Operator.IN, self.subject, p.Constant(values, ListOf(self._item)), text=text),
            )
        return (
            p.Logic("OR", tuple([each[0] if len(each) == 1 else p.Logic("AND", each) for each in options])),
        )

    def _options(self, tests: list[Test]) -> list[tuple[p.Expression, ...]]:
        first = tests[0]
        if not first.operator and isinstance(first.operand, str) and len(tests) == 1:
            return self._plain(first.operand)
        return [tuple([each for test in tests for each in self._test(test.operator or "=", test.operand)])]

    def _plain(self, text: str) -> list[tuple[p.Expression, ...]]:
        if self._item is Scalar.TEXT:
            return [self._test("=", each) for each in texts_in(text)]
        if self._item in NUMBERS:
            if band := _BAND.fullmatch(text):
                return [self._test(">=", band[1]) + (self._test("<=", band[2]) if band[2] else ())]
            if "," in text and "." not in text and text[0].isdigit():
                listed = text.replace(",", ", ")
                message = (
                    f"{shorten(text)} could be one number or several. Write {shorten(listed)} for a list"
                )
                raise Refusal(f"{message}, or the number without commas.", 0, 0)
        return [self._test("=", text)]

    def _test(self, operator: str, operand: Operand) -> tuple[p.Expression, ...]:
        if isinstance(operand, Formula):
            if not self._is_bare_text(operator, operand):
                node = m.Comparison(operator, self._written, operand.node)
                return conjuncts(self._checker.expression(node))
            operand = operand.text
        negated = operator in ("!=", "IS NOT NULL")
        if operand.lower() == "null" and (negated or operator in ("=", "IS NULL")):
            return (is_null(self.subject, negated, f"{self._label} IS {'NOT ' * negated}NULL"),)
        if self._item is Scalar.TEXT and not is_quoted(operand):
            if '"' in operand or operand[0] == "[":
                raise Refusal(
                    'Write a list as DE, FR. A text with a comma or a quote goes in "quotes".', 0, 0
                )
            if operator not in ("=", "!=") and ">" in operand:
                raise Refusal('A text in angle brackets goes in "quotes".', 0, 0)
            if negated and len(texts := texts_in(operand)) > 1:
                return tuple([each for text in texts for each in self._test(operator, text)])
        if operator not in ("=", "!=") and (self._listed or self._item not in ORDERED):
            raise Refusal(f"{operator} does not apply to {described(self.subject.type)}.", 0, 0, code="type")
        value = _fixed(operand, self._item)
        if operator in ("=", "!=") and isinstance(self.subject, p.Read) and not self._listed:
            _refuse_outside(self.subject.member, value)
        sign = p.Operator.CONTAINS if self._listed else p.Operator("=" if negated else operator)
        shown = f"{'NOT ' * negated}CONTAINS" if self._listed else operator
        return (
            p.Compare(sign, self.subject, value, negated, f"{self._label} {shown} {_shown(value.value)}"),
        )

    def _is_bare_text(self, operator: str, operand: Formula) -> bool:
        """`!= EU` speaks of a text, unless something is called EU."""
        if self._item is not Scalar.TEXT or operator not in ("!=", "<", "<=", ">", ">="):
            return False
        names, node = self._checker.names, operand.node
        declared = isinstance(node, m.Name) and (
            node.name in names.constants or node.name in names.values.members
        )
        return isinstance(node, m.Name | m.Boolean) and not declared


class OutputColumn:
    def __init__(self, heading: Heading, checker: ExpressionChecker) -> None:
        assert heading.formula
        written = heading.formula.node
        assert isinstance(written, m.Name | m.Access)
        self._checker, self._written, self._appends = checker, written, heading.appends
        self.target = self._action(m.Null()).target
        of = self.target.type
        assert not isinstance(of, FactType)
        self._type = of.item if isinstance(of, ListOf) and heading.appends else of

    def _action(self, value: m.Expression) -> p.Assign | p.Append:
        [action] = check_action(
            self._checker, (m.Append if self._appends else m.Assign)(self._written, value)
        )
        assert isinstance(action, p.Assign | p.Append)
        return action

    def check(self, cell: str) -> tuple[p.Action, ...]:
        result = read_result(cell)
        if result is None:
            return ()
        if isinstance(result, Formula):
            return (self._action(result.node),)
        value = NULL if result.lower() == "null" and not self._appends else _fixed(result, self._type)
        _refuse_outside(self.target.member, value)
        return ((p.Append if self._appends else p.Assign)(self.target, value),)


def _refuse_outside(member: Member, value: p.Constant) -> None:
    if member.choices:
        for each in value.value if isinstance(value.value, tuple) else [value.value]:
            refuse_outside(member, literal_for(each), p.Constant(each, value.type))


def _only_value(tests: tuple[p.Expression, ...]) -> object:
    match tests:
        case [p.Compare(p.Operator.EQUAL, _, p.Constant(value), False)]:
            return value
    return None


def _shown(value: object) -> str:
    """As a rule would spell it."""
    if isinstance(value, str | date):
        return quote(value if isinstance(value, str) else value.isoformat())
    return write_literal(value)


def _fixed(text: str, of: Scalar | ListOf) -> p.Constant:
    try:
        return p.Constant(read_literal(text, of), of)
    except Refusal as refusal:
        if text[0] in "[(":
            refusal.message += " Write a range as [1..5] and a list as 1, 5."
        elif looks_like_formula(text):
            refusal.message += " A formula starts with =."
        raise
