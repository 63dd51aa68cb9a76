"""What is wrong with a grid, cell by cell, and where a table has gaps and overlaps."""

from bisect import bisect_right
from collections.abc import Sequence

from msgspec import Struct

from engine.facts.convert import plain
from engine.language import model as m
from engine.language import program as p
from engine.language.problems import Refusal, Report
from engine.language.tables.checking import check_table
from engine.language.tables.describing import cells_for, example_inputs, example_of
from engine.language.tables.grid import column_at
from engine.language.vocabulary import Vocabulary
from engine.regions.coverage import MOST_KEPT, Coverage
from engine.regions.space import Box


class CellError(Struct):
    """Rows and columns count from 1. Row 0 is the header, and null is the table as a whole."""

    message: str
    row: int | None = None
    column: int | None = None


class TableGap(Struct):
    """`cells` is a row that would fill it. An `inner` gap lies between the table's own values."""

    description: str
    example: dict[str, object]
    inner: bool
    cells: list[str] | None


class TableOverlap(Struct):
    rows: tuple[int, int]
    description: str
    example: dict[str, object]


class TableAnalysis(Struct):
    """Lists hold the first 50 of each kind. Where it is not `complete`, there may be more than it counted."""

    errors: list[CellError]
    gaps: list[TableGap] = []
    gap_count: int = 0
    overlaps: list[TableOverlap] = []
    # Rows that no input passes, and rows whose every input an earlier row takes.
    impossible_rows: list[int] = []
    hidden_rows: list[int] = []
    complete: bool = True


def analyse(node: m.Grid, surroundings: Sequence[m.Declaration]) -> TableAnalysis:
    names, table = Vocabulary([*surroundings, node]), None
    report = names.reports.get(id(node)) or Report()
    if isinstance(node, m.Table):
        with report:
            table = check_table(node, names, report)
    refusals = sorted((each for each in report.refusals if each.message), key=lambda each: each.start)
    errors = [_placed(node, each) for each in refusals]
    if report.refusals and not errors:
        errors = [CellError("A declaration that this needs has an error. The Rules tab shows it.")]
    return _covered(table, len(node.header.cells)) if table and table.rules else TableAnalysis(errors)


def _placed(node: m.Grid, refusal: Refusal) -> CellError:
    if refusal.start < node.header.start:
        return CellError(refusal.message)
    number = bisect_right(node.rows, refusal.start, key=lambda row: row.start)
    row = node.rows[number - 1] if number else node.header
    whole_row = (refusal.start, refusal.end) == (row.start, row.end)
    return CellError(
        refusal.message, number, None if whole_row else column_at(node.source, row, refusal.start) + 1
    )


def _covered(table: p.Table, width: int) -> TableAnalysis:
    coverage = Coverage(table)

    def shown(box: Box) -> tuple[str, dict[str, object]]:
        inputs = example_inputs(box, coverage, table)
        return example_of(box, coverage, table), {name: plain(value) for name, value in inputs.items()}

    def filler(box: Box) -> list[str] | None:
        cells = cells_for(box, coverage, table)
        return None if cells is None else [cells.get(place, "") for place in range(width)]

    found = TableAnalysis([], impossible_rows=[row + 1 for row in coverage.impossible[:MOST_KEPT]])
    found.complete = coverage.complete
    found.overlaps = [
        TableOverlap((each.first + 1, each.second + 1), *shown(each.box))
        for each in coverage.overlaps
        # A row for any input is meant to lie under the others.
        if table.policy == "UNIQUE" or len(table.rules[each.second].tests) > table.ties
    ]
    found.gaps = [TableGap(*shown(each.box), each.inner, filler(each.box)) for each in coverage.gaps]
    found.gap_count = coverage.gap_count
    if table.policy != "ALL":
        found.hidden_rows = [row + 1 for row in coverage.hidden[:MOST_KEPT]]
    return found
