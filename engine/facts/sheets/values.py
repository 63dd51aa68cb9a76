"""What a cell holds, as text."""

from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from decimal import Decimal

type AddRow = Callable[[Sequence[object]], object]


def text_of(value: object) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            # A spreadsheet shows 15 digits, and what lies beyond them is the noise of binary fractions.
            return text_of(Decimal(f"{value:.15g}"))
        case Decimal():
            return f"{value:f}"
        case datetime() if value.tzinfo is None and value.time() == time():
            return value.date().isoformat()
        case date() | time():
            return value.isoformat()
        case list() | tuple():
            return ", ".join(map(text_of, value))
    return str(value)
