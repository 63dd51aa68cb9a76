"""Finds the header and the rows of a CSV or XLSX file, as people save them."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import IO

from msgspec import Struct

from engine.errors import InputError
from engine.facts.convert import Unfit, shown
from engine.facts.sheets.delimited import read_delimited

MAX_COLUMNS = 1000
# The header is among this many first rows that are not empty.
HEADER_SEARCH = 20

_SIGNATURES = {b"PK": "xlsx", b"\xd0\xcf": "xls"}
_PUNCTUATION = re.compile(r"[\s_.\-\ufeff]+")
_COMMA_NUMBER = re.compile(r"(?<![\d,])(?<!\d\.)(\d{1,3}(?:[. \u00a0\u202f]\d{3})+|\d+),(\d+)(?![\d,]|\.\d)")
_POINT_THEN_THREE = re.compile(r"(?<![\d,])(?<!\d\.)[1-9]\d{0,2}\.\d{3}(?!\d|[.,]\d)")

type Lines = Iterator[tuple[int, list[str]]]


class Row(Struct, frozen=True, gc=False):
    """`number` is the one that a spreadsheet shows. There is a cell for each column of the header."""

    number: int
    cells: list[str]
    # What is wrong with this row alone, as a clause.
    fault: str = ""


def folded(heading: str) -> str:
    """Headings are the same whatever their letter case, spaces, dots and underscores."""
    return _PUNCTUATION.sub("", heading).casefold()


class Sheet:
    """Every cell is a text without the spaces around it. Iterate once, while the stream is open.

    `expected` headings help to tell the header from a title. `name` starts the message of any InputError.
    """

    def __init__(self, stream: IO[bytes], name: str, expected: Collection[str] = ()) -> None:
        self.name = name
        self.delimiter: str | None = None
        self._expected = set(map(folded, expected))
        self._lines = self._filled(stream)
        first = list(islice(self._lines, HEADER_SEARCH))
        if not first:
            raise InputError(f"{name}: it is empty; its first row should name the columns")
        at = _header_among([cells for _, cells in first], self._expected)
        self.header_number, header = first[at]
        self._first = first[at + 1 :]
        self._places = [place for place, cell in enumerate(header) if cell]
        self.header = [" ".join(header[place].split()) for place in self._places]
        if len(self.header) > MAX_COLUMNS:
            raise InputError(f"{name}: it has more than {MAX_COLUMNS:,} columns")

    def _filled(self, stream: IO[bytes]) -> Lines:
        try:
            yield from ((number, cells) for number, cells in self._open(stream) if any(cells))
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    def _open(self, stream: IO[bytes]) -> Lines:
        kind = _SIGNATURES.get(stream.read(2))
        is_archive = stream.read(2) in (b"\x03\x04", b"\x05\x06")
        stream.seek(0)
        if kind == "xls":
            raise InputError("it is an old or password-protected Excel file; save it as XLSX or CSV")
        if kind == "xlsx" and is_archive:
            # openpyxl takes long to load.
            from engine.facts.sheets.workbooks import read_workbook

            return read_workbook(stream, self._promise)
        self.delimiter, lines = read_delimited(stream)
        return lines

    def _promise(self, rows: Iterator[list[str]]) -> int:
        """A workbook may start with a cover or notes, which have no expected heading or only one column."""
        first = [[cell for cell in cells if cell] for cells in islice(filter(any, rows), HEADER_SEARCH)]
        named = any(folded(cell) in self._expected for cells in first for cell in cells)
        return 2 * named + any(cells[1:] for cells in first) + bool(first)

    def __iter__(self) -> Iterator[Row]:
        places, width = self._places, self._places[-1] + 1
        for number, cells in chain(self._first, self._lines):
            if len(cells) == width == len(places):
                yield Row(number, cells)
                continue
            cells += [""] * (width - len(cells))
            stray = next((cell for place, cell in enumerate(cells) if cell and place not in places), None)
            fault = f"{shown(stray)} is in a column that has no heading" if stray else ""
            yield Row(number, [cells[place] for place in places], fault)

    def with_points(self, cell: str) -> str:
        """For a cell that holds numbers: where semicolons part the cells, commas are decimal marks.

        Raises Unfit for a number that has two readings there.
        """
        if self.delimiter != ";":
            return cell
        if found := _POINT_THEN_THREE.search(cell):
            readings = f"{found[0].replace('.', '')} or {found[0].replace('.', ',')}"
            raise Unfit(
                f"{shown(found[0])} is ambiguous: it could be {readings}; write the one that you mean"
            )
        return _COMMA_NUMBER.sub(lambda number: f"{re.sub(r'\D', '', number[1])}.{number[2]}", cell)


def _header_among(rows: Iterable[list[str]], expected: set[str]) -> int:
    """The row with the most expected headings, or failing that the first that is no mere title."""
    filled = [[cell for cell in cells if cell] for cells in rows]
    matches = [len(expected.intersection(map(folded, cells))) for cells in filled]
    widest = max(map(len, filled))
    wide = [len(cells) > 1 and 2 * len(cells) > widest for cells in filled]
    if max(matches):
        return max(range(len(filled)), key=lambda at: (matches[at], wide[at], -at))
    return wide.index(True) if any(wide) else 0
