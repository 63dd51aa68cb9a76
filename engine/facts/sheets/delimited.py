"""CSV, with commas, semicolons, tabs or bars between its cells."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from itertools import chain, islice
from typing import IO

from engine.errors import InputError
from engine.facts.sheets.values import AddRow, text_of

_DELIMITERS = "\t;,|"
_SAMPLE_LINES = 50
_DECLARED = re.compile(rf'"?sep=([{re.escape(_DELIMITERS)}])"?\s*', re.IGNORECASE)
# A spreadsheet would run these as formulas. An apostrophe in front keeps them text, and reading drops it.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_HARMLESS = re.compile(r"-|[-+][0-9.]+%?")


def read_delimited(stream: IO[bytes]) -> tuple[str, Iterator[tuple[int, list[str]]]]:
    """The delimiter, and each row with its number."""
    encoding = json.detect_encoding(stream.read(4))
    stream.seek(0)
    text = _lines(TextIOWrapper(stream, encoding, newline=""))
    sample = list(islice(text, _SAMPLE_LINES))
    if declared := sample and _DECLARED.fullmatch(sample[0]):
        delimiter, sample = declared[1], sample[1:]
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _regularity(sample, each))
        delimiter = delimiter if _regularity(sample, delimiter)[0] else ","
    return delimiter, _rows(chain(sample, text), delimiter)


def _lines(text: TextIOWrapper) -> Iterator[str]:
    try:
        for line in iter(text.readline, ""):
            if "\0" in line:
                raise InputError("it is neither CSV nor XLSX")
            yield line
    except UnicodeError:
        raise InputError("this is not UTF-8 text; save the file as CSV UTF-8, or as XLSX") from None
    finally:
        # The stream stays the caller's to close.
        if not text.closed:
            text.detach()


def _regularity(sample: list[str], delimiter: str) -> tuple[int, int]:
    """How many lines this cuts into the same number of cells, and that number."""
    try:
        widths = Counter(map(len, csv.reader(sample, delimiter=delimiter, skipinitialspace=True)))
    except csv.Error:
        return 0, 0
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for number, cells in enumerate(reader, 1):
            yield number, [_unguarded(cell) if cell[:1] == "'" else cell for cell in map(str.strip, cells)]
    except csv.Error as error:
        cause = (
            "a cell is too long" if "limit" in str(error) else "a quotation mark is not closed or not doubled"
        )
        raise InputError(f"row {number + 1}: {cause}") from None


def _needs_guard(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _HARMLESS.fullmatch(text)


def _unguarded(text: str) -> str:
    return text[1:] if _needs_guard(text[1:]) else text


@contextmanager
def write_delimited(stream: IO[bytes]) -> Iterator[AddRow]:
    """With a byte order mark, without which Excel misreads UTF-8."""
    text = TextIOWrapper(stream, "utf-8-sig", newline="")
    write = csv.writer(text).writerow
    try:
        yield lambda cells: write(
            [f"'{each}" if _needs_guard(each) else each for each in map(text_of, cells)]
        )
    finally:
        text.detach()
