"""Facts from a file or a paste box: JSON or XML, told apart by their first character."""

import json
import re
from typing import TYPE_CHECKING, Any

from engine.errors import InputError
from engine.facts.convert import shown
from engine.facts.json_text import dump_json, error_at, read_object

if TYPE_CHECKING:
    from engine.facts.xml import Document

__all__ = [
    "MAX_BYTES",
    "Input",
    "check_count",
    "check_size",
    "decoded",
    "dump_json",
    "read_facts",
    "read_pasted",
]

type Input = dict[str, Any] | Document

MAX_BYTES = 256 * 1024 * 1024
# Even an empty document takes kilobytes of memory.
MAX_INPUTS = 50_000

_SPACE = re.compile(r"[\s\ufeff]*")
XML_BYTES = re.compile(rb"[\s\x00\xef\xbb\xbf\xfe\xff]*<")
# Markup that is never closed runs to the end, which keeps scanning linear.
_ASIDE = r"<!--.*?(?:-->|\Z)|<\?(?!xml\s).*?(?:\?>|\Z)"
_MARKUP = re.compile(
    rf"""{_ASIDE}|<!\[CDATA\[.*?(?:]]>|\Z)|<(?P<kind>[/!?]?)(?:[^<>"']++|"[^"]*+"?|'[^']*+'?)*+>?""",
    re.DOTALL,
)
_TRAILING_ASIDES = re.compile(rf"(?:\s*+(?>{_ASIDE}))++(?=\s*(?:\Z|\{{|<\?xml\s))", re.DOTALL)
_SHAPE = 'facts are a JSON object, such as {"Order": {"Total": 10}}, or an XML document'


def read_facts(data: bytes | str, name: str, *, lists: bool = False) -> Input:
    """One JSON object or XML document. `name` starts the message of any InputError.

    With `lists` a JSON list is read too, as the one value of an object, under the empty key.
    """
    try:
        return _read_file(data, lists)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def read_pasted(text: str, *, lists: bool = False) -> list[Input]:
    """JSON objects and XML documents, one after another in any order."""
    check_size(text)
    inputs: list[Input] = []
    position = _skip_space(text, 0)
    while position < len(text):
        check_count(len(inputs) + 1)
        found, end = _read_next(text, position, lists)
        inputs.append(found)
        position = _skip_space(text, end)
    return inputs


def check_count(inputs: int) -> None:
    if inputs > MAX_INPUTS:
        raise InputError(
            f"At most {MAX_INPUTS:,} objects and documents are read at once. List facts inside one."
        )


def decoded(data: bytes) -> str:
    """The text of any file that is not XML."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line}: this is not UTF-8 text; save the file as UTF-8") from None


def _read_file(data: bytes | str, lists: bool) -> Input:
    check_size(data)
    if isinstance(data, bytes):
        if XML_BYTES.match(data):
            return _parse_xml(data)
        data = decoded(data)
    start = _skip_space(data, 0)
    if start == len(data):
        raise InputError(f"it is empty; {_SHAPE}")
    if data[start] == "<":
        return _parse_xml(data)
    facts, end = _read_next(data, start, lists)
    if (rest := _skip_space(data, end)) < len(data):
        raise error_at(data, rest, "there is more after the JSON object; a file holds one")
    return facts


def _read_next(text: str, start: int, lists: bool) -> tuple[Input, int]:
    if text[start] == "[" and lists:
        items, end = read_object(text, start)
        return {"": items}, end
    if text[start] == "{":
        return read_object(text, start)
    if text[start] != "<":
        found = shown(text[start : start + 100].splitlines()[0])
        raise error_at(text, start, f"{_SHAPE}, but this starts with {found}")
    end = _document_end(text, start)
    try:
        return _parse_xml(text[start:end]), end
    except InputError:
        # Read again behind blanks, so that the error counts lines from the top of the box.
        return _parse_xml(re.sub(r"[^\n]", " ", text[:start]) + text[start:end]), end


def _document_end(text: str, start: int) -> int:
    depth = 0
    for markup in _MARKUP.finditer(text, start):
        if markup["kind"] in ("", "/"):
            depth += -1 if markup["kind"] else 0 if markup[0].endswith("/>") else 1
            if depth <= 0:
                return (_TRAILING_ASIDES.match(text, markup.end()) or markup).end()
    return len(text)


def _parse_xml(data: bytes | str) -> Document:
    # Loading lxml would slow the start of every run on JSON.
    from engine.facts.xml import parse_document

    return parse_document(data)


def _skip_space(text: str, position: int) -> int:
    found = _SPACE.match(text, position)
    return found.end() if found else position


def check_size(data: bytes | str) -> None:
    if len(data) > MAX_BYTES:
        raise InputError(f"it is larger than {MAX_BYTES // 2**20} MB, the most that is read at once")
