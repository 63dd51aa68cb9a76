"""Defaults and constants as people type them into a field: no quotes, and lists one item to a line."""

import re
from collections.abc import Collection
from datetime import date
from decimal import Decimal

from engine.errors import RulesError
from engine.facts.convert import Unfit, converter, items_in
from engine.language import model as m
from engine.language.choices import literal_for
from engine.language.parser import parse_expression
from engine.language.printer import print_expression
from engine.language.types import ListOf, Scalar
from engine.language.words import TYPE_WORDS

TYPES: dict[str, Scalar | ListOf] = {word: Scalar(word) for word in TYPE_WORDS} | {
    f"list of {word}": ListOf(Scalar(word)) for word in TYPE_WORDS
}

_PERCENTAGE = re.compile(r"-?[0-9]+(\.[0-9]+)?%")
_PLAIN_TEXT = re.compile(r'[^\s"\[]([^\n\r\t]*\S)?')


def typed_form(node: m.Expression | None, separator: str = ", ") -> str:
    """What `read_literal` turns back into the node."""
    if node is None:
        return ""
    if isinstance(node, m.Text) and _PLAIN_TEXT.fullmatch(node.value):
        return node.value
    if isinstance(node, m.List) and node.items:
        items = [typed_form(item) for item in node.items]
        if not any('"' in item or "," in item for item in items):
            return separator.join(items)
    return print_expression(node)


def formula_of(text: str) -> m.Expression:
    """Raises Unfit."""
    try:
        return parse_expression(text)
    except RulesError as error:
        raise Unfit(error.problems[0].message) from None


def read_literal(text: str, type: Scalar | ListOf, constants: Collection[str] = ()) -> m.Expression:
    """Text that opens with a quote or a bracket is read as rule text. Raises Unfit."""
    if text in constants:
        return m.Name(text)
    if text.startswith("[" if isinstance(type, ListOf) else '"'):
        return formula_of(text)
    if not isinstance(type, ListOf):
        return _scalar(text, type)
    return m.List(tuple(_scalar(item, type.item) for item in items_in(text)))


def _scalar(text: str, type: Scalar) -> m.Expression:
    if type is Scalar.DECIMAL and _PERCENTAGE.fullmatch(text):
        return formula_of(text)
    value = converter(type)(text)
    if isinstance(value, bool | date):
        return literal_for(value)
    # Through the parser, which limits the digits.
    return formula_of(f"{Decimal(value):f}") if isinstance(value, int | Decimal) else m.Text(text)
