""".NET's types, by the names that BRL gives them, and their literals."""

import re
from decimal import Decimal, InvalidOperation

from engine.brl.elements import NotUnderstood
from engine.language import model as m
from engine.language.choices import literal_for
from engine.language.types import Scalar
from engine.values.dates import read_iso
from engine.wording import shorten

STRING, BOOLEAN, DATETIME, INT, DECIMAL = "string", "boolean", "datetime", "int", "decimal"
# Each from the narrowest.
WHOLE = ("sbyte", "byte", "short", "ushort", INT, "uint", "long", "ulong")
NUMBERS = (*WHOLE, "float", "double", DECIMAL)

SCALARS = {
    **dict.fromkeys(NUMBERS, Scalar.DECIMAL),
    **dict.fromkeys(WHOLE, Scalar.INTEGER),
    **dict.fromkeys(["char", STRING], Scalar.TEXT),
    BOOLEAN: Scalar.BOOLEAN,
    DATETIME: Scalar.DATETIME,
}
USUAL = {scalar: name for name, scalar in SCALARS.items()} | {Scalar.INTEGER: INT, Scalar.DATE: DATETIME}
# The texts that convert to true.
TRUTHS = m.List((m.Text("true"), m.Text("1")))

_SPELLINGS = {
    **{"int16": "short", "int32": INT, "int64": "long", "integer": "long", "single": "float"},
    **{"uint16": "ushort", "uint32": "uint", "uint64": "ulong", "bool": BOOLEAN, "date": DATETIME},
    **{f"unsigned{name}": f"u{name}" for name in ("short", INT, "long")},
    **{"unsignedbyte": "byte", "guid": STRING},
}
_MOST_DIGITS = 40
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def type_named(written: str) -> str | None:
    """None for a class or an enum."""
    name = re.sub(r"^system\.(nullable`1\[+system\.)?|[,\]].*", "", written.strip().lower())
    name = _SPELLINGS.get(name, name)
    return name if name in SCALARS else None


def wider(one: str | None, other: str | None) -> str | None:
    """A text can hold any value."""
    if one is None or other is None or one == other:
        return one or other
    return max(one, other, key=NUMBERS.index) if one in NUMBERS and other in NUMBERS else STRING


def literal(text: str, of: str) -> m.Expression:
    if SCALARS[of] is Scalar.TEXT:
        return m.Text(text)
    text = text.strip()
    if of == BOOLEAN and text.lower() in _BOOLEANS:
        return m.Boolean(_BOOLEANS[text.lower()])
    if of == DATETIME and read_iso(text):
        return m.Text(text)
    if of in NUMBERS and (found := _decimal(text)) is not None:
        return literal_for(found)
    raise NotUnderstood(f"“{shorten(text)}” cannot be read as a value of type {of}")


def _decimal(text: str) -> Decimal | None:
    try:
        found = Decimal(text)
    except InvalidOperation:
        return None
    fits = found.is_finite() and abs(found.adjusted()) < _MOST_DIGITS and len(text) < 2 * _MOST_DIGITS
    return found if fits else None


def is_truths(node: m.Expression | None) -> bool:
    return isinstance(node, m.List) and list(map(spelling, node.items)) == list(map(spelling, TRUTHS.items))


def spelling(node: m.Expression) -> str | None:
    """What stands between a literal's tags; None for any other expression."""
    match node:
        case m.Text(value):
            return value
        case m.Boolean(value):
            return str(value).lower()
        case m.Number(digits):
            return f"{Decimal(digits[:-1]).scaleb(-2):f}" if digits.endswith("%") else digits
        case m.Negative(m.Number() as operand):
            return f"-{spelling(operand)}"
    return None
