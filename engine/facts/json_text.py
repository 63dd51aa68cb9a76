"""JSON text with exact numbers, read strictly enough that nothing in it is silently lost."""

import json
import re
from decimal import Decimal, InvalidOperation
from itertools import accumulate
from typing import Any

import msgspec

from engine.errors import InputError
from engine.facts.convert import shown

MAX_DEPTH = 100
MAX_DIGITS = 1000

# A string that is never closed runs to the end, which keeps scanning linear.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_TOKEN = re.compile(rf"(?P<text>{_STRING})(?P<colon>\s*:)?|[\[\]{{}}]|[-+.\w]+", re.DOTALL)
_OTHER_QUOTES = tuple("“”„\u2018\u2019'")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_NESTING = dict(zip(b"[{]}:", (1, 1, -1, -1, 0), strict=True))
_FILLING = bytes(set(range(256)) - {*_NESTING, *b'"'})


def _number(text: str) -> Decimal:
    # Written out in full for the result, 1e999999999 would fill the memory.
    try:
        number = Decimal(text)
    except InvalidOperation:
        raise ValueError from None
    if len(text) > MAX_DIGITS or not number.is_finite() or abs(number.adjusted()) > MAX_DIGITS:
        raise ValueError
    return number


_decoder = json.JSONDecoder(parse_float=_number, parse_constant=_number)


def read_object(text: str, start: int = 0) -> tuple[dict[str, Any], int]:
    """The JSON object or list that opens at `start`, and where it ends."""
    try:
        value, end = _decoder.raw_decode(text, start)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        if text.startswith(("//", "/*", "#"), error.pos):
            cause = "it cannot hold comments"
        elif text.startswith(_OTHER_QUOTES, error.pos):
            cause = f"{text[error.pos]} is a curly or single quote, and a text needs straight double ones"
        elif (space := text[error.pos : error.pos + 1]).isspace() and not space.isascii():
            cause = f"this is a special space (U+{ord(space):04X}); type a plain one"
        raise error_at(text, error.pos, f"this is not valid JSON: {cause[0].lower()}{cause[1:]}") from None
    except (ValueError, RecursionError) as error:
        _raise_first_fault(text, start, len(text))
        raise error_at(text, start, "this JSON cannot be read") from error
    if not _is_sound(text[start:end], value):
        _raise_first_fault(text, start, end)
    return value, end


def _is_sound(source: str, value: object) -> bool:
    """Written back, a value that lost a repeated key has another shape, and half a character fails."""
    try:
        shape = _shape(source.encode())
        depth = max(accumulate(map(_NESTING.__getitem__, shape)))
        return depth <= MAX_DEPTH and shape == _shape(msgspec.json.encode(value))
    except UnicodeEncodeError:
        return False


def _shape(valid: bytes) -> bytes:
    """The brackets and colons that are outside texts."""
    marks = valid.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _FILLING)
    # Most texts hold no mark, and go in the quick first step.
    return b"".join(marks.replace(b'""', b"").split(b'"')[::2])


def _raise_first_fault(text: str, start: int, end: int) -> None:
    """The slow second reading that finds the place of what the fast one met."""
    keys: list[set[str]] = []
    for token in _TOKEN.finditer(text, start, end):
        if fault := _fault(token, keys):
            raise error_at(text, token.start(), fault)


def _fault(token: re.Match[str], keys: list[set[str]]) -> str | None:
    word = token[0]
    if token["text"]:
        content = json.loads(token["text"])
        if _SURROGATE.search(content):
            return "this text holds half of a character (a lone surrogate)"
        if token["colon"]:
            if content in keys[-1]:
                return f"the key {shown(content)} is there twice, so one of its values would be lost"
            keys[-1].add(content)
    elif word in ("[", "{"):
        keys.append(set())
        if len(keys) > MAX_DEPTH:
            return f"lists and objects are nested more than {MAX_DEPTH} deep"
    elif word in ("]", "}"):
        keys.pop()
    elif word.lstrip("-") in ("NaN", "Infinity"):
        return f"{word} is not a number that rules can compute with; write null for a missing value"
    elif word not in ("true", "false", "null"):
        try:
            _number(word)
        except ValueError:
            return f"{shown(word)} is not a number that can be written in {MAX_DIGITS} digits"
    return None


def error_at(text: str, offset: int, message: str) -> InputError:
    line = text.count("\n", 0, offset) + 1
    column = offset - text.rfind("\n", 0, offset)
    return InputError(f"line {line}, column {column}: {message}")


def _plain_number(number: Decimal) -> msgspec.Raw:
    if not number.is_finite():
        return msgspec.Raw("null")
    return msgspec.Raw(f"{number:f}" if abs(number.adjusted()) <= MAX_DIGITS else str(number))


_encoder = msgspec.json.Encoder(decimal_format=_plain_number)


def dump_json(value: object, indent: int | None = None) -> str:
    """Decimals are numbers with all their digits and no exponent. One line unless `indent` is given."""
    encoded = _encoder.encode(value)
    return (encoded if indent is None else msgspec.json.format(encoded, indent=indent)).decode()
