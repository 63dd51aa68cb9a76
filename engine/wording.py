"""Small turns of phrase that messages share."""

import re
from collections.abc import Sequence

_WORD = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[^\W\d_][^\W\d_A-Z]*")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shorten(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:59]}…"


def first_few(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def capitalised(text: str) -> str:
    """Unlike str.capitalize, it leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def sentence(cause: Exception) -> str:
    return f"{capitalised(str(cause).rstrip('.'))}."


def words_in(name: str) -> list[str]:
    """Of `PostCode` or `post_code`, two."""
    return _WORD.findall(name)
