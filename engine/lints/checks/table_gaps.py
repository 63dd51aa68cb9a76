"""A decision table with a hole between its rows, or with a row that can never be the one to fire."""

from collections.abc import Iterator

from engine.language import model as m
from engine.language import program as p
from engine.language.footprints import channels_in
from engine.language.printer import quote
from engine.language.tables.describing import example_of
from engine.lints.findings import Finding
from engine.lints.study.survey import Survey
from engine.regions.coverage import Coverage
from engine.wording import first_few

_MOST_ROWS_NAMED = 5


def find(survey: Survey) -> Iterator[Finding | None]:
    for node in survey.sound:
        if isinstance(node, m.Table) and node.enabled and (table := survey.tables.get(node.name)):
            coverage = Coverage(table)
            yield _dead_rows(
                survey, node, table, coverage.impossible, "never-holds", "no input passes all the cells"
            )
            if table.policy != "ALL":
                yield _dead_rows(
                    survey, node, table, coverage.hidden, "subsumed", "earlier rows take every input"
                )
                yield _gap(survey, node, table, coverage)


def _gap(survey: Survey, node: m.Table, table: p.Table, coverage: Coverage) -> Finding | None:
    inner = [gap for gap in coverage.gaps if gap.inner]
    if not inner:
        return None
    message = f"No row of {quote(table.name)} matches {example_of(inner[0].box, coverage, table)}"
    message += ", and it has other gaps." if inner[1:] else "."
    members = channels_in([column.subject for column in table.inputs])
    return survey.finding(
        "table-gap", node, f"{message} Add a row for it, or a last row for any input.", members=members
    )


def _dead_rows(
    survey: Survey, node: m.Table, table: p.Table, rows: list[int], code: str, cause: str
) -> Finding | None:
    if not rows:
        return None
    numbers = first_few([str(row + 1) for row in rows], _MOST_ROWS_NAMED)
    message = f"{'Rows' if rows[1:] else 'Row'} {numbers} of {quote(table.name)} can never fire: {cause}."
    dead = [table.rules[row] for row in rows[:_MOST_ROWS_NAMED]]
    return survey.finding(code, node, message, others=dead, line=dead[0].line)
