"""Writes rows as CSV or XLSX. A text that starts with an equals sign stays a text in both."""

from contextlib import AbstractContextManager
from typing import IO, Literal

from engine.facts.sheets.delimited import write_delimited
from engine.facts.sheets.values import AddRow

type Format = Literal["csv", "xlsx"]

MEDIA_TYPES: dict[Format, str] = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def write_sheet(stream: IO[bytes], format: Format) -> AbstractContextManager[AddRow]:
    """Gives the function that adds a row, header first. The stream is left open."""
    if format == "csv":
        return write_delimited(stream)
    # openpyxl takes long to load.
    from engine.facts.sheets.workbooks import write_workbook

    return write_workbook(stream)
