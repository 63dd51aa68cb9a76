"""JSON Lines as a run's input: each line is a whole input, or where a type is known one fact."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import IO, NamedTuple

from engine.errors import InputError
from engine.facts.files import Input, read_pasted
from engine.language.types import FactType

SUFFIXES = (".jsonl", ".ndjson")
MAX_LINE_BYTES = 16 * 2**20


class Line(NamedTuple):
    number: int
    text: bytes


def lines_in(stream: IO[bytes], name: str) -> Iterator[Line]:
    for number, text in enumerate(iter(lambda: stream.readline(MAX_LINE_BYTES + 1), b""), 1):
        if len(text) > MAX_LINE_BYTES:
            raise InputError(f"{name}: line {number} is longer than {MAX_LINE_BYTES // 2**20} MB")
        if text := text.removeprefix(BOM_UTF8).rstrip():
            yield Line(number, text)


def inputs_in(line: Line, fact_type: FactType | None) -> list[Input]:
    try:
        inputs = read_pasted(line.text.decode())
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text; save the file as UTF-8") from None
    except InputError as error:
        raise InputError(str(error).removeprefix("line 1, ")) from None
    if fact_type is None:
        return inputs
    # A file named after a type may still hold whole inputs, which name that type themselves.
    name = fact_type.name
    return [
        {name: each} if isinstance(each, dict) and not isinstance(each.get(name), dict | list) else each
        for each in inputs
    ]


def read_lines(stream: IO[bytes], name: str, fact_type: FactType | None) -> list[Input]:
    """All lines, for one run."""
    inputs = []
    for line in lines_in(stream, name):
        try:
            inputs += inputs_in(line, fact_type)
        except InputError as error:
            raise InputError(f"{name}: line {line.number}: {error}") from None
    return inputs
