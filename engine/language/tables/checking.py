"""Checks a decision table, and makes an ordinary rule of each row."""

from collections.abc import Callable, Iterator
from itertools import chain

from engine.language import model as m
from engine.language import program as p
from engine.language.expressions import ExpressionChecker
from engine.language.printer import quote
from engine.language.problems import Refusal, Report, already_reported, refuse
from engine.language.rule_scope import bind_facts
from engine.language.tables.cells import Heading, headings_of, read_heading, table_formulas
from engine.language.tables.columns import InputColumn, OutputColumn
from engine.language.tables.describing import example_of
from engine.language.tables.grid import Cells
from engine.language.vocabulary import Vocabulary
from engine.regions.coverage import Coverage


def row_name(table: str, row: int) -> str:
    """Rows count from 0 here, and from 1 for people."""
    return f"{table}, row {row + 1}"


def check_table(node: m.Table, names: Vocabulary, report: Report) -> p.Table:
    """Rows with a mistake are noted in the report, and then there is no table."""
    cells = Cells(node, report)
    for index in range(len(node.header.cells)):
        cells.read(node.header, index, read_heading)
    # With no source, tests are named as the printer writes them. Their offsets count within cells.
    checker = ExpressionChecker(names, "", Report())
    ties = _bind(node, checker, report)
    bindings = tuple(checker.scope.names.values())
    inputs = _columns("IF", InputColumn, checker, cells)
    tests = [cells.column(index, _guarded(checker, column.check)) for index, column in inputs.items()]
    named = frozenset(checker.mentioned.intersection(bindings))
    outputs = _columns("THEN", OutputColumn, checker, cells)
    actions = [cells.column(index, _guarded(checker, column.check)) for index, column in outputs.items()]
    if report.refusals:
        raise already_reported()
    if not outputs:
        raise refuse(node.header, "A table needs a THEN column, which says what its rows set.")
    group = None if node.policy == "ALL" else node.name
    rules = []
    line, counted = node.line, 0
    for number, row in enumerate(node.rows):
        line, counted = line + node.source.count("\n", counted, row.start), row.start
        done = tuple(chain.from_iterable([column[number] for column in actions]))
        rules.append(
            p.Rule(
                row_name(node.name, number),
                node.priority,
                False,
                group,
                node.enabled,
                bindings,
                (*ties, *chain.from_iterable([column[number] for column in tests])),
                named,
                (*done, *_publications(done)) if names.explicit_chaining else done,
                line,
            )
        )
    columns = tuple([p.Column(index, column.text, column.subject) for index, column in inputs.items()])
    return p.Table(node.name, node.policy, bindings, len(ties), columns, tuple(rules))


def _guarded[**P, T](checker: ExpressionChecker, check: Callable[P, T]) -> Callable[P, T]:
    """The checker notes some mistakes and goes on. This raises the first of them."""

    def checked(*arguments: P.args, **named: P.kwargs) -> T:
        checker.report = Report()
        with checker.report:
            found = check(*arguments, **named)
        if checker.report.refusals:
            raise checker.report.refusals[0]
        return found

    return checked


def _bind(node: m.Table, checker: ExpressionChecker, report: Report) -> list[p.Expression]:
    """Every row binds all that the table names, so that one row can stand in for another."""
    named = m.List(tuple([formula.node for _, _, formula in table_formulas(node)]))
    try:
        rule = m.Rule(node.name, named, (), bindings=node.bindings)
        return _guarded(checker, bind_facts)(rule, checker)
    except Refusal as refusal:
        report.refusals.append(refuse(node, refusal.message, code=refusal.code))
        raise already_reported() from None


def _columns[T](
    role: str, make: Callable[[Heading, ExpressionChecker], T], checker: ExpressionChecker, cells: Cells
) -> dict[int, T]:
    """Those of one role whose headings have no mistake, by their places."""

    def column(cell: str) -> T:
        return _guarded(checker, make)(read_heading(cell), checker)

    header = cells.node.header
    places = [index for index, each in enumerate(headings_of(cells.node)) if each and each.role == role]
    return {index: made for index in places if (made := cells.read(header, index, column))}


def _publications(actions: tuple[p.Action, ...]) -> Iterator[p.Update]:
    """A row has no place for an Update, so under explicit chaining it publishes what it sets."""
    targets = (action.target for action in actions if isinstance(action, p.Assign | p.Append))
    return (p.Update(target.variable, (target.member,)) for target in targets if target.variable.number)


def refuse_overlaps(node: m.Table, table: p.Table, report: Report) -> None:
    """UNIQUE is proven before anything runs, so no run has to check it."""
    coverage = Coverage(table)
    for overlap in coverage.overlaps:
        shared = example_of(overlap.box, coverage, table)
        message = (
            f"Rows {overlap.first + 1} and {overlap.second + 1} both match {shared}, "
            "but in a UNIQUE table at most one row may. Narrow one of them, or make the table FIRST."
        )
        report.refusals.append(refuse(node.rows[overlap.second], message, code="table-overlap"))
    if not coverage.complete and not coverage.overlaps:
        message = f"The rows of {quote(node.name)} cross too often to prove that it is UNIQUE. Make it FIRST."
        raise refuse(node, message, code="limit")
