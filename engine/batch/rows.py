"""A spreadsheet's rows as a run's input."""

from collections.abc import Iterator
from typing import IO

from engine.analysis.needs import Needs
from engine.batch.columns import Columns, headings_of, type_for
from engine.errors import InputError
from engine.facts.assembling import Assembler, Record
from engine.facts.convert import Unfit, converter, items_in
from engine.facts.files import Input
from engine.facts.sheets.reading import Row, Sheet
from engine.facts.sheets.totals import Sums
from engine.language.types import ListOf, Scalar


def columns_for(needs: Needs, header: list[str], name: str, type_name: str | None) -> Columns:
    return Columns(needs, header, type_for(needs, name, type_name), only=type_name is not None)


class SheetSource:
    """The rows of a CSV or XLSX file, with decimal points in their numbers."""

    def __init__(
        self, needs: Needs, stream: IO[bytes], name: str, type_name: str | None, *, alone: bool
    ) -> None:
        """`alone` means that no other input could give the VALUEs."""
        self._sheet = Sheet(stream, name, headings_of(needs))
        try:
            self.columns = columns_for(needs, self._sheet.header, name, type_name)
            self.columns.refuse_gaps(values_too=alone)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None

    def __iter__(self) -> Iterator[Row]:
        sheet = self._sheet
        numeric = [
            place
            for place, target in self.columns.targets.items()
            if sheet.delimiter == ";" and target.member.type in (Scalar.INTEGER, Scalar.DECIMAL)
        ]
        for row in sheet:
            fault = row.fault
            for place in numeric:
                try:
                    row.cells[place] = sheet.with_points(row.cells[place])
                except Unfit as cause:
                    fault = fault or f"{sheet.header[place]}: {cause}"
            yield row if fault is row.fault else Row(row.number, row.cells, fault)


class RowReader:
    def __init__(self, columns: Columns) -> None:
        self._columns, needs = columns, columns.needs
        self._assembler = Assembler(needs.namespaces)
        self._cells = [
            (place, owner, member.name, converter(member.type), isinstance(member.type, ListOf))
            for place, (owner, member) in columns.targets.items()
        ]
        self._required = {place for place, target in columns.targets.items() if needs.is_required(*target)}

    def values(self, row: Row) -> dict[int, object]:
        """By column, and without the empty ones."""
        if row.fault:
            raise InputError(row.fault)
        values = {}
        try:
            for place, _, _, convert, is_list in self._cells:
                if text := row.cells[place]:
                    values[place] = convert(items_in(text) if is_list else text)
                elif place in self._required:
                    raise Unfit("it is empty, and the rules need it")
        except Unfit as cause:
            raise InputError(f"{self._columns.header[place]}: {cause}") from None
        return values

    def inputs(self, values: dict[int, object]) -> list[Input]:
        columns = self._columns
        records = {each: Record(each, {}) for each in (columns.needs.values, *columns.types)}
        for place, owner, name, _, _ in self._cells:
            if place in values:
                records[owner].values[name] = values[place]
        outermost: list[Record] = []
        for each in columns.types:
            (records[each.parent].inner if each.parent else outermost).append(records[each])
        return self._assembler.inputs(records[columns.needs.values], outermost)


def read_sheet(needs: Needs, stream: IO[bytes], name: str, type_name: str | None) -> list[Input]:
    """All rows, for one run."""
    source = SheetSource(needs, stream, name, type_name, alone=False)
    if nested := next((each for each in source.columns.types if each.parent), None):
        raise InputError(
            f"{name}: rows cannot say which {nested.parent} each {nested} is in; give JSON or XML"
        )
    if len(types := source.columns.types) > 1:
        raise InputError(
            f"{name}: its rows hold both {types[0]} and {types[1]}, which one run would mix up. "
            "Give a file for each type, or run each row by itself as a batch."
        )
    reader, inputs, sums = RowReader(source.columns), [], Sums()
    for row in source:
        try:
            sums.add(row, values := reader.values(row))
            inputs += reader.inputs(values)
        except InputError as error:
            raise InputError(f"{name}: row {row.number}: {error}") from None
    return inputs
