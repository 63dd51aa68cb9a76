"""XLSX, of which one visible sheet is read."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from decimal import Decimal
from itertools import islice
from typing import IO, Any
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from engine.errors import InputError
from engine.facts.sheets.values import AddRow, text_of

# Excel's own limits.
MAX_ROWS = 1_048_576
MAX_CELL_LENGTH = 32_767
_EXACT_DIGITS = 15
# Sheets are streamed. The other parts are held in memory.
MAX_UNPACKED_BYTES = 2**30
MAX_HELD_BYTES = 100 * 2**20
# Real workbooks unpack to about ten times their size.
MAX_GROWTH = 100
_ALWAYS_ALLOWED_BYTES = 10 * 2**20
# One formatted cell far to the right stands for all the empty ones before it.
_ALWAYS_ALLOWED_CELLS = 2_000_000
_CELLS_PER_BYTE = 10
_ZERO_PADDED = re.compile("00+")


def read_workbook(
    stream: IO[bytes], promise: Callable[[Iterator[list[str]]], int]
) -> Iterator[tuple[int, list[str]]]:
    """Takes the first of the sheets whose rows have the most `promise`."""
    try:
        _refuse_bomb(stream)
        with closing(load_workbook(stream, read_only=True, keep_links=False)) as book:
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            if len(sheets) > 1:
                sheets = [max(sheets, key=lambda sheet: promise(cells for _, cells in _rows(stream, sheet)))]
            for sheet in sheets:
                yield from _rows(stream, sheet)
    except InputError:
        raise
    # A damaged file can fail anywhere in the zip, XML and spreadsheet libraries, each in its own way.
    except Exception:
        raise InputError("it is not a readable XLSX workbook; save it again as XLSX or CSV") from None


def _refuse_bomb(stream: IO[bytes]) -> None:
    """Python unpacks no part past the size that the archive gives for it, so those sizes can be trusted."""
    with ZipFile(stream) as archive:
        parts = archive.infolist()
    unpacked = sum(part.file_size for part in parts)
    held = sum(
        part.file_size for part in parts if not part.filename.startswith(("xl/worksheets/", "xl/media/"))
    )
    allowed = min(MAX_UNPACKED_BYTES, max(_ALWAYS_ALLOWED_BYTES, MAX_GROWTH * stream.seek(0, 2)))
    if unpacked > allowed or held > MAX_HELD_BYTES:
        raise InputError(f"it would unpack to {unpacked // 2**20:,} MB, which is too much; save it as CSV")


def _rows(stream: IO[bytes], sheet: Any) -> Iterator[tuple[int, list[str]]]:
    """A formula gives its saved result. One that has none, or an error, stays the text that was typed."""
    sheet.reset_dimensions()
    results: Iterator[Sequence[object]] | None = None
    taken, cells_left = 0, _ALWAYS_ALLOWED_CELLS + _CELLS_PER_BYTE * stream.seek(0, 2)
    with ExitStack() as stack:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            if number > MAX_ROWS:
                raise InputError(f"it has more than {MAX_ROWS:,} rows")
            if (cells_left := cells_left - len(cells)) < 0:
                column = get_column_letter(len(cells))
                raise InputError(
                    f"its rows reach to column {column} with next to nothing in them; save it as CSV"
                )
            texts = list(map(_shown, cells))
            if formulas := [place for place, cell in enumerate(cells) if cell.data_type == "f"]:
                results = results or stack.enter_context(_saved_results(stream, sheet.title))
                saved: Sequence[Any] = next(islice(results, number - taken - 1, None))
                taken = number
                for place in formulas:
                    if saved[place].data_type != "e" and (saved[place].value, saved[place].data_type) != (
                        None,
                        "n",
                    ):
                        texts[place] = _shown(saved[place])
            yield number, texts


@contextmanager
def _saved_results(stream: IO[bytes], title: str) -> Iterator[Iterator[Sequence[object]]]:
    with closing(load_workbook(stream, read_only=True, data_only=True, keep_links=False)) as book:
        sheet: Any = book[title]
        sheet.reset_dimensions()
        yield sheet.iter_rows()


def _shown(cell: Any) -> str:
    value = cell.value
    # A postcode keeps the zeros that its format shows.
    if type(value) is int and _ZERO_PADDED.fullmatch(cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return text_of(getattr(value, "text", value)).strip()


@contextmanager
def write_workbook(stream: IO[bytes]) -> Iterator[AddRow]:
    """The first row is the header. As with CSV, the rows before an error are kept."""
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Rows")
    count = 0

    def add(values: Sequence[object]) -> None:
        nonlocal count
        if (count := count + 1) > MAX_ROWS:
            raise InputError(f"an XLSX sheet holds {MAX_ROWS:,} rows; write CSV instead")
        cells = [_cell(sheet, value) for value in values]
        if count == 1:
            sheet.freeze_panes = "A2"
            for place, value in enumerate(values):
                sheet.column_dimensions[get_column_letter(place + 1)].width = min(60, len(text_of(value)) + 6)
                cells[place] = _text_cell(sheet, text_of(value))
                cells[place].font = Font(bold=True)
        sheet.append(cells)

    try:
        yield add
    finally:
        book.save(stream)


def _cell(sheet: Any, value: object) -> Any:
    """Text wherever a spreadsheet's own type would lose digits or a time zone."""
    match value:
        case None | "":
            return None
        case int() | Decimal() if len(Decimal(value).as_tuple().digits) > _EXACT_DIGITS:
            pass
        case str() | list() | tuple():
            pass
        case datetime() if value.tzinfo:
            pass
        case _:
            return value
    return _text_cell(sheet, text_of(value))


def _text_cell(sheet: Any, text: str) -> Any:
    if len(text) > MAX_CELL_LENGTH:
        raise InputError(f"an XLSX cell holds {MAX_CELL_LENGTH:,} characters; write CSV instead")
    cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\N{REPLACEMENT CHARACTER}", text))
    if cell.data_type != "s":
        # Still text after someone edits it.
        cell.data_type, cell.quotePrefix = "s", True
    return cell
