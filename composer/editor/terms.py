"""A term of the builder as an expression, and an expression as the friendliest term that says the same."""

import re

from composer.editor import tree as t
from composer.editor.choices import Menu, offers
from composer.editor.reading import read_group, read_range, typed, unread
from composer.explorer.literals import formula_of, read_literal, typed_form
from engine.facts.convert import Unfit
from engine.language import model as m
from engine.language.printer import print_expression, quote
from engine.language.types import ListOf, Scalar, Type
from engine.language.words import GAP

_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?%?")
_LONGEST_IN_PICKERS = 1000
_PRODUCTS = ("*", "/", "MOD")
TOTALS = (t.Source.COUNT, t.Source.SUM, t.Source.AVG, t.Source.MIN, t.Source.MAX)


def gap(text: str = "") -> m.Name:
    return m.Name(GAP + quote(text) if text else GAP)


def literal_of(text: str, wanted: Type | None) -> m.Expression:
    """Raises Unfit. Where no type is wanted, what looks like a number is one."""
    if not isinstance(wanted, Scalar | ListOf) or wanted in (Scalar.NULL, ListOf(Scalar.NULL)):
        # Spaces count where texts are joined.
        if not _NUMBER.fullmatch(text) and not text.startswith('"'):
            return m.Text(text)
        return formula_of(text)
    return read_literal(text.strip(), wanted)


def read_term(term: t.Term, wanted: Type | None, menu: Menu) -> None:
    """Gives an unread term its source."""
    term.source = t.Source.FORMULA
    try:
        node = formula_of(term.formula)
    except Unfit:
        return
    if offers(menu, term.formula):
        term.source = term.formula
    elif isinstance(node, m.Name) and node.name.startswith(GAP):
        term.formula = typed(node.name)
        if not term.formula:
            term.source = t.Source.LITERAL if wanted else ""
    elif isinstance(node, m.Name | m.Access):
        term.source = term.formula
    elif _is_literal(node, wanted):
        term.source, term.literal = t.Source.LITERAL, typed_form(node)
    elif len(term.formula) > _LONGEST_IN_PICKERS:
        return
    elif isinstance(node, m.Arithmetic):
        term.source, term.operands = t.Source.CALCULATION, _operands(node)
    elif isinstance(node, m.Aggregate) and f":{node.function}" in TOTALS:
        term.source, term.range, term.where = (
            f":{node.function}",
            read_range(node.binding),
            read_group(node.where),
        )
        term.operands = [unread(node.value)] if node.value else []


def _is_literal(node: m.Expression, wanted: Type | None) -> bool:
    try:
        return print_expression(literal_of(typed_form(node), wanted)) == print_expression(node)
    except Unfit:
        return False


def first_operands(term: t.Term) -> list[t.Term]:
    """A term that is made a calculation goes on from what it was."""
    first = t.Term(t.Source.UNREAD, formula=term.formula) if term.formula else t.Term()
    return [first, t.Term(t.Source.LITERAL)]


def _operands(node: m.Arithmetic) -> list[t.Term]:
    """Products stand in a sum without brackets, as in the text."""
    terms = []
    for sign, operand in zip(("+", *node.operators), node.operands, strict=True):
        if (
            isinstance(operand, m.Arithmetic)
            and operand.operators[0] in _PRODUCTS
            and node.operators[0] not in _PRODUCTS
        ):
            factors = _operands(operand)
            factors[0].sign = sign
            terms += factors
        else:
            terms.append(unread(operand, sign))
    return terms


def calculation(operands: list[m.Expression], signs: list[m.ArithmeticOperator]) -> m.Expression:
    """With the usual precedence."""

    def run(parts: list[m.Expression], operators: list[m.ArithmeticOperator]) -> m.Expression:
        return m.Arithmetic(tuple(parts), tuple(operators)) if operators else parts[0]

    cuts = [index for index, sign in enumerate(signs, 1) if sign not in _PRODUCTS]
    spans = zip([0, *cuts], [*cuts, len(operands)], strict=True)
    products = [run(operands[start:end], signs[start : end - 1]) for start, end in spans]
    return run(products, [signs[index - 1] for index in cuts])
