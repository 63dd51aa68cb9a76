"""A grid from and to a CSV or XLSX file."""

import re
from contextlib import suppress
from decimal import Decimal
from io import BytesIO
from itertools import islice
from typing import IO

from django.http import HttpResponse
from django.utils.text import slugify

from composer.tables.grids import Grid
from composer.tables.headings import Headings
from composer.tables.proposing import type_of
from composer.views.common import attachment
from engine.errors import InputError
from engine.facts.convert import Unfit, converter
from engine.facts.sheets.reading import Row, Sheet
from engine.facts.sheets.totals import Sums
from engine.facts.sheets.writing import MEDIA_TYPES, Format, write_sheet
from engine.language import model as m
from engine.language.conversions import NUMBERS
from engine.language.tables.cells import NOTE
from engine.language.tables.grid import MAX_COLUMNS, MAX_ROWS
from engine.language.types import Scalar

# As a spreadsheet would give it back.
_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]*|-?(?:0|[1-9][0-9]*)\.[0-9]*[1-9]")


def imported(stream: IO[bytes], name: str, node: m.Grid, headings: Headings) -> Grid:
    sheet, most = Sheet(stream, name, headings.expected), MAX_ROWS[type(node)]
    if len(sheet.header) > MAX_COLUMNS or len(rows := list(islice(sheet, most + 1))) > most:
        raise InputError(f"{name}: it has more than {most:,} rows or {MAX_COLUMNS} columns")
    if faulty := next((row for row in rows if row.fault), None):
        raise InputError(f"{name}: row {faulty.number}: {faulty.fault}")
    header = headings.resolve(sheet.header)

    def holds_numbers(index: int) -> bool:
        if member := headings.member_of(header[index]):
            return member.type in NUMBERS
        if isinstance(node, m.Table):
            return header[index] != NOTE
        return type_of({row.cells[index] for row in rows} - {""}) in NUMBERS

    for index in filter(holds_numbers, range(len(header))) if sheet.delimiter == ";" else ():
        _give_points(sheet, rows, index)
    _refuse_totals(name, rows)
    return Grid(header, [row.cells for row in rows])


def _refuse_totals(name: str, rows: list[Row]) -> None:
    sums, number = Sums(), converter(Scalar.DECIMAL)
    for row in rows:
        numbers = {}
        for at, cell in enumerate(row.cells):
            with suppress(Unfit):
                numbers[at] = number(cell)
        try:
            sums.add(row, numbers)
        except InputError as cause:
            raise InputError(f"{name}: row {row.number}: {cause}") from None


def _give_points(sheet: Sheet, rows: list[Row], index: int) -> None:
    for row in rows:
        try:
            # A formula is in the rule language, where a comma parts arguments.
            if "(" not in row.cells[index][1:] and not row.cells[index].startswith("="):
                row.cells[index] = sheet.with_points(row.cells[index])
        except Unfit as cause:
            raise InputError(f"{sheet.name}: row {row.number}, {sheet.header[index]}: {cause}") from None


def exported(node: m.Grid, format: Format) -> HttpResponse:
    stream = BytesIO()
    with write_sheet(stream, format) as add:
        add(node.header.cells)
        for row in node.rows:
            add([Decimal(cell) if _PLAIN_NUMBER.fullmatch(cell) else cell for cell in row.cells])
    name = f"{slugify(node.name, allow_unicode=True)[:80] or 'table'}.{format}"
    return attachment(name, stream.getvalue(), MEDIA_TYPES[format])
