"""Texts: how any value reads as one, patterns, and operations that stay within a size."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from engine.errors import LimitError
from engine.values.numbers import EXACT, MAX_DIGITS, Number, rounded

# In characters. An operation whose result would be longer has no answer.
MAX_TEXT = 1_000_000
MAX_PATTERN = 10_000
# Nothing can interrupt a search, which at worst takes a step for each byte and each state of the pattern.
MAX_SEARCH_STEPS = 500_000_000

_NUMBER = re.compile(rf"[-+]?[0-9]{{1,{MAX_DIGITS}}}(?:\.[0-9]{{1,{MAX_DIGITS}}})?")


def to_text(value: object) -> str:
    match value:
        case str():
            return value
        case bool():
            return "true" if value else "false"
        case int() | Decimal():
            return format(EXACT.normalize(EXACT.plus(value)), "f")
        case date():
            return value.isoformat()
        case tuple() | list():
            return ", ".join(map(to_text, value))
        case None:
            return "null"
    return str(value)


def with_places(value: object, places: int | None = None) -> str | None:
    if places is None or not isinstance(value, int | Decimal):
        return concatenate(value)
    number = rounded(value, places)
    return None if number is None else format(Decimal(number), f".{max(places, 0)}f")


def join(values: Sequence[object], separator: str) -> str | None:
    texts = []
    length = -len(separator)
    for value in values:
        texts.append(text := to_text(value))
        length += len(text) + len(separator)
        if length > MAX_TEXT:
            return None
    return separator.join(texts)


def concatenate(*values: object) -> str | None:
    return join(values, "")


def substring(text: str, start: int, length: int | None = None) -> str | None:
    if start < 1 or (length is not None and length < 0):
        return None
    return text[start - 1 : None if length is None else start - 1 + length]


def replace(text: str, old: str, new: str) -> str | None:
    if not old:
        return text
    if len(new) > len(old) and len(text) + text.count(old) * (len(new) - len(old)) > MAX_TEXT:
        return None
    return text.replace(old, new)


# These lack an answer only where it would be too long.
TEXT_BUILDERS = (join, concatenate, replace)


def split(text: str, separator: str) -> tuple[str, ...] | None:
    if not separator:
        return None
    return tuple(text.split(separator)) if text else ()


def to_number(text: str) -> Number | None:
    return Decimal(text.strip()) if _NUMBER.fullmatch(text.strip()) else None


class _Pattern(NamedTuple):
    search: Callable[[bytes], object]
    most_bytes: int


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> _Pattern | str:
    """Or what is wrong with it."""
    import re2

    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    options.max_mem = 2 << 20
    try:
        compiled = re2.compile(pattern.encode(errors="replace"), options)
    except re2.error as error:
        reason = error.args[0]
        return reason.decode(errors="replace") if isinstance(reason, bytes) else str(reason)
    return _Pattern(compiled.search, MAX_SEARCH_STEPS // max(1, compiled.programsize))


def _search(pattern: str) -> _Pattern | str:
    return (
        _compiled(pattern) if len(pattern) <= MAX_PATTERN else f"it is over {MAX_PATTERN:,} characters long"
    )


def pattern_fault(pattern: str) -> str | None:
    search = _search(pattern)
    return search if isinstance(search, str) else None


def matches(text: str, pattern: str) -> bool | None:
    """Whether the pattern is found anywhere, in linear time. None for a bad pattern."""
    search = _search(pattern)
    if isinstance(search, str):
        return None
    if len(data := text.encode(errors="replace")) > search.most_bytes:
        raise LimitError(
            f"A text of {len(data):,} bytes is too long for this pattern, which can search "
            f"{search.most_bytes:,}. Make the pattern shorter, or its counts in {{}} smaller."
        )
    return search.search(data) is not None
