"""Values as people type them into a cell, and back."""

import re
from datetime import date
from decimal import Decimal

from engine.facts.convert import Unfit, converter
from engine.language.lexer import unquote
from engine.language.printer import quote
from engine.language.problems import Refusal
from engine.language.tables.cells import ANY, Test, is_quoted, parts_of, read_condition
from engine.language.types import ListOf, Scalar
from engine.values.numbers import EXACT
from engine.wording import sentence, shorten

_CURLY_QUOTED = re.compile(r"[“”„\u2018][^“”]*[“”\u2019]")


def read_literal(text: str, of: Scalar | ListOf) -> object:
    """The refusal has no place: the caller knows the cell."""
    if isinstance(of, ListOf):
        items = [] if text == "[]" else [part for _, _, part in parts_of(text)]
        if of.item is Scalar.TEXT:
            items = [each for item in items for each in texts_in(item)]
        return tuple([read_literal(item, of.item) for item in items])
    quoted = is_quoted(text)
    if _CURLY_QUOTED.fullmatch(text):
        message = f"{shorten(text)} is in curly quotes. Leave them out, or use straight double quotes."
        raise Refusal(message, 0, 0, code="syntax")
    if of is Scalar.TEXT:
        return unquote(text) if quoted else text
    value: object
    try:
        if text.endswith("%") and of is Scalar.DECIMAL:
            share = converter(of)(text[:-1])
            value = EXACT.divide(share, 100) if isinstance(share, int | Decimal) else None
        else:
            value = converter(of)(unquote(text) if quoted else text)
        if value is None:
            raise Unfit(f"expected a value, but got {shorten(text)}")
    except Unfit as cause:
        raise Refusal(sentence(cause), 0, 0, code="type") from None
    return value


def texts_in(item: str) -> list[str]:
    """A comma between digits is part of a number, but parts texts such as postcodes."""
    return re.split(r"(?<=[0-9]),(?=[0-9])", item) if "," in item and not is_quoted(item) else [item]


def write_literal(value: object) -> str:
    """As a cell of any column reads it back."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case str():
            return value if _reads_back(value) else quote(value)
        case Decimal():
            return f"{value:f}"
        case date():
            return value.isoformat()
    return str(value)


def _reads_back(text: str) -> bool:
    if text != text.strip() or not text.isprintable() or text.lower() in {*ANY, "null"}:
        return False
    if _CURLY_QUOTED.fullmatch(text):
        return False
    try:
        return not re.search(r'[",\[]', text) and read_condition(text) == [[Test("", text)]]
    except Refusal:
        return False
