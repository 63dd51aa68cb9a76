"""A flow's data is JSON. Between steps it stays encoded, which measures it and guards it from change."""

import re
from collections.abc import Hashable
from decimal import Decimal
from functools import lru_cache
from typing import Any, TypeIs

import msgspec

from engine.errors import InputError
from engine.facts.json_text import MAX_DEPTH, dump_json, read_object
from engine.flows.failure import Code, Failure

KIB = 1024
MAX_KEY = 128
MAX_GLOBAL = 256 * KIB
MAX_CONTEXT = 64 * KIB
MAX_RAW_OUTPUT = 16 * KIB * KIB

# "1.000" is left out, since it may mean a thousand.
_PLAIN_NUMBER = re.compile(r"[0-9]{1,20}(?:\.[0-9]{1,2})?")

decode = msgspec.json.Decoder(float_hook=Decimal).decode
# For the engine's own use, since it changes no value in place.
shared = lru_cache(maxsize=16)(decode)


def encode(value: object) -> bytes:
    return dump_json(value).encode()


def read_json(text: str) -> Any:
    """Any JSON value from outside, within the limits on numbers and nesting. Raises InputError."""
    text = text.lstrip("\ufeff")
    start = len(text) - len(text.lstrip())
    if text.startswith(("{", "["), start):
        value, end = read_object(text, start)
        if not text[end:].strip():
            return value
    elif len(values := read_object(f"[{text}]")[0]) == 1 and "]" not in text.rpartition('"')[2]:
        return next(iter(values))
    raise InputError("this must be exactly one JSON value")


def execution_input(value: object) -> bytes:
    try:
        return within(value, MAX_CONTEXT, Code.CONTEXT_TOO_LARGE, "The input")
    except Failure as failure:
        raise InputError(failure.error.detail) from None


def within(value: object, limit: int, code: Code, what: str) -> bytes:
    """The value encoded, or a Failure if it is too large or too deep."""
    encoded = fitting(encode(value), limit, code, what)
    if encoded.count(b"[") + encoded.count(b"{") > MAX_DEPTH:
        try:
            read_json(encoded.decode())
        except InputError as error:
            raise Failure(code, f"{what} cannot be kept: {error}") from None
    return encoded


def fitting(encoded: bytes, limit: int, code: Code, what: str) -> bytes:
    if len(encoded) > limit:
        raise Failure(code, f"{what} is {len(encoded):,} bytes, and the limit is {limit // KIB:,} KiB.")
    return encoded


def is_number(value: object) -> TypeIs[int | Decimal]:
    return isinstance(value, int | Decimal) and not isinstance(value, bool)


def same(left: object, right: object) -> bool:
    """The first two tests are quick, and settle nearly every case."""
    return left == right and (encode(left) == encode(right) or identity(left) == identity(right))


def number_in(value: object) -> int | Decimal | None:
    """The number, also if it came as text."""
    if isinstance(value, str) and _PLAIN_NUMBER.fullmatch(value.strip()):
        return Decimal(value)
    return value if is_number(value) else None


def identity(value: Any) -> Hashable:
    """Equal for values that JSON holds equal. To Python, true would be 1."""
    match value:
        case bool():
            return bool, value
        case list():
            return list, tuple(map(identity, value))
        case dict():
            return frozenset((key, identity(member)) for key, member in value.items())
    scalar: Hashable = value
    return scalar


def kind_of(value: object) -> str:
    match value:
        case None:
            return "null"
        case bool():
            return "a boolean"
        case str():
            return "a string"
        case list():
            return "an array"
        case dict():
            return "an object"
    return "a number"
