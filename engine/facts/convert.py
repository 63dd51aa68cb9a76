"""Values from outside as the engine holds them, and back."""

import csv
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, time
from decimal import Decimal
from enum import Enum
from functools import cache
from numbers import Integral
from uuid import UUID

from engine.facts.spellings import Ambiguous, read_moment, read_number
from engine.language.types import ListOf, Scalar
from engine.values.numbers import MAX_MAGNITUDE

type Converter = Callable[[object], object]

_LARGEST = int(MAX_MAGNITUDE)
_LARGEST_EXPONENT = Decimal(_LARGEST).adjusted()
# Below every float, yet short enough to write out in full.
_SMALLEST_EXPONENT = -400
_SHOWN_CHARACTERS = 40
_LONGEST_SPELLING = 1000
_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "1", 1), True),
    **dict.fromkeys(("false", "no", "0", 0), False),
}
_A_DATE = "a date such as 2024-01-31"
_A_DATETIME = "a date and time such as 2024-01-31T09:30:00Z"


class Unfit(ValueError):
    """A value that its member cannot hold. The caller adds the place."""


def converter(type: Scalar | ListOf) -> Converter:
    """The function that turns an outside value into an engine value of this type, or raises Unfit."""
    return _list_converter(type.item) if isinstance(type, ListOf) else _CONVERTERS[type]


def plain(value: object) -> object:
    """An engine value as a result shows it."""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, tuple):
        return [plain(item) for item in value]
    return value


def items_in(text: str) -> list[str]:
    """One item to a line, or on one line with commas; there an item with a comma goes in quotes."""
    items = text.splitlines()
    if len(items) == 1:
        try:
            items = next(csv.reader(items, skipinitialspace=True))
        except csv.Error:
            raise Unfit("an item of this list is too long") from None
    return [item.strip() for item in items if item.strip()]


def shown(value: object) -> str:
    """A value for a message, in JSON's words and never long."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case str():
            return f'"{_shortened(value)}"'
        case int() if not -_LARGEST < value < _LARGEST:
            return f"a number of about {round(value.bit_length() * 0.30103)} digits"
        case int() | float() | Decimal() | date():
            return _shortened(str(value))
        case list() | tuple():
            return "a list"
        case Mapping():
            return "an object"
        case _:
            return f"a value of type {type(value).__name__}"


def _shortened(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…"


def _unfit(wanted: str, value: object, advice: str = "") -> Unfit:
    return Unfit(f"expected {wanted}, but got {shown(value)}{advice}")


def _spelt[T](read: Callable[[str], T], text: str, wanted: str) -> T | None:
    stripped = text.strip()
    if len(stripped) > _LONGEST_SPELLING:
        raise _unfit(wanted, text)
    try:
        return read(stripped) if stripped else None
    except Ambiguous as cause:
        raise Unfit(f"{shown(text)} is ambiguous: it {cause}") from None
    except ValueError:
        raise _unfit(wanted, text) from None


def _decimal(value: object, wanted: str = "a number") -> int | Decimal | None:
    if type(value) is int:
        if -_LARGEST < value < _LARGEST:
            return value
        raise _out_of_range(value)
    if type(value) is Decimal:
        number = value
    elif isinstance(value, float):
        number = Decimal(float.__repr__(value))
    elif value is None:
        return None
    elif isinstance(value, str):
        if len(value) < 19 and value.replace(".", "", 1).isdecimal():
            return Decimal(value) if "." in value else int(value)
        if (spelt := _spelt(read_number, value, wanted)) is None:
            return None
        number = spelt
    elif isinstance(value, Integral) and not isinstance(value, bool):
        return _decimal(int(value))
    elif isinstance(value, Decimal):
        number = Decimal(value)
    else:
        raise _unfit(wanted, value)
    if not number.is_finite():
        raise _unfit(wanted, value)
    if _SMALLEST_EXPONENT < number.adjusted() < _LARGEST_EXPONENT:
        return number
    raise _out_of_range(value)


def _out_of_range(value: object) -> Unfit:
    return _unfit(f"a number between 1e{_SMALLEST_EXPONENT} and 1e{_LARGEST_EXPONENT} in size", value)


def _integer(value: object) -> int | None:
    if type(value) is int and -_LARGEST < value < _LARGEST:
        return value
    if type(value) is str and len(value) < 19 and value.isdecimal():
        return int(value)
    number = _decimal(value, "a whole number")
    if number is None:
        return None
    whole = int(number)
    if whole != number:
        raise _unfit("a whole number", value)
    return whole


def _text(value: object) -> str | None:
    if type(value) is str or value is None:
        return value
    if isinstance(value, Enum):
        return _text(value.value) if isinstance(value.value, str) else value.name
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, UUID):
        return str(value)
    # A number has lost any leading zeros by now, so quoting it here could make a wrong key.
    raise _unfit("a text", value, "; put it in quotes" if isinstance(value, int | float | Decimal) else "")


def _boolean(value: object) -> bool | None:
    if value is True or value is False or value is None:
        return value
    key = value.strip().lower() if isinstance(value, str) else value
    if isinstance(key, str | int):
        if key in _BOOLEANS:
            return _BOOLEANS[key]
        if key == "":
            return None
    raise _unfit("true or false", value)


def _moment(value: object, wanted: str) -> datetime | None:
    if isinstance(value, str):
        return _spelt(read_moment, value, wanted)
    if isinstance(value, datetime):
        return datetime.combine(value.date(), value.timetz())
    if isinstance(value, date):
        return datetime.combine(value, time())
    if value is None:
        return None
    raise _unfit(wanted, value)


def iso_date(text: str) -> date | None:
    """The usual spelling, read the quick way. None for any other text."""
    try:
        return date.fromisoformat(text) if len(text) == 10 and text[4] == text[7] == "-" else None
    except ValueError:
        return None


def _date(value: object) -> date | None:
    if type(value) is str and (found := iso_date(value)):
        return found
    if type(value) is date:
        return value
    moment = _moment(value, _A_DATE)
    if moment is None:
        return None
    if moment.time() != time():
        raise _unfit("a date", value, ", which has a time of day; leave the time out, or declare a datetime")
    return moment.date()


def _datetime(value: object) -> datetime | None:
    if type(value) is str and value[10:11] == "T":
        moment = _spelt(_iso_or_spelt, value, _A_DATETIME)
    else:
        moment = _moment(value, _A_DATETIME)
    if moment is None or moment.utcoffset() is not None:
        return moment
    return moment.replace(tzinfo=UTC)


def _iso_or_spelt(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return read_moment(text)


def _null(value: object) -> None:
    if value is not None:
        raise _unfit("null", value)


@cache
def _list_converter(item_type: Scalar) -> Converter:
    convert_item = _CONVERTERS[item_type]

    def convert(value: object) -> tuple[object, ...] | None:
        if isinstance(value, set | frozenset):
            # A set has no order of its own, and a run must not depend on hashing.
            value = sorted(value, key=str)
        if not isinstance(value, list | tuple):
            if value is None or (isinstance(value, str) and not value.strip()):
                return None
            raise _unfit(f"a list of {item_type}", value)
        items: list[object] = []
        try:
            for given in value:
                if (item := convert_item(given)) is None:
                    raise _unfit("a value", given)
                items.append(item)
        except Unfit as cause:
            raise Unfit(f"item {len(items) + 1}: {cause}") from None
        return tuple(items)

    return convert


_CONVERTERS: dict[Scalar, Converter] = {
    Scalar.INTEGER: _integer,
    Scalar.DECIMAL: _decimal,
    Scalar.TEXT: _text,
    Scalar.BOOLEAN: _boolean,
    Scalar.DATE: _date,
    Scalar.DATETIME: _datetime,
    Scalar.NULL: _null,
}
