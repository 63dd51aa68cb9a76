"""Which spellings of a key are the same key."""

from functools import lru_cache
from unicodedata import normalize

_LONGEST_REMEMBERED = 100


def folded_key(key: object) -> str:
    """Without regard to letter case, spaces, and how an accent is stored."""
    text = str(key)
    return _remembered(text) if len(text) <= _LONGEST_REMEMBERED else _fold(text)


def _fold(text: str) -> str:
    return normalize("NFC", "".join(text.split()).casefold())


_remembered = lru_cache(4096)(_fold)
