"""A table's cells as the page and the API exchange them, and as the draft's text."""

import re
from collections.abc import Sequence

from django.contrib.auth.models import User
from msgspec import Struct
from msgspec.structs import replace

from composer.models import Declaration, Ruleset
from composer.services import compiled, drafts, rows
from composer.services.errors import Refused
from composer.tables.proposing import fact_for
from composer.tables.stored import GridKind
from engine.language import model as m
from engine.language.parser import parse_declaration
from engine.language.printer import print_declaration, quote
from engine.language.tables.grid import MAX_COLUMNS, MAX_ROWS

_BREAKS = re.compile(r"\s*[\x00-\x1f\x7f\x85\u2028\u2029]\s*")
_SPACING = re.compile(r"[\n\t]")


class Grid(Struct):
    """`comments` has the comment lines over a row, by its index."""

    header: list[str]
    rows: list[list[str]]
    comments: dict[int, list[str]] = {}


def blank(kind: GridKind) -> m.Grid:
    return m.Table("Untitled") if kind is m.Table else m.Data(m.Name("Untitled"))


def grid_of(node: m.Grid) -> Grid:
    comments = {index: list(row.above) for index, row in enumerate(node.rows) if row.above}
    return Grid(list(node.header.cells), [list(row.cells) for row in node.rows], comments)


def stored_node(row: Declaration) -> m.Grid:
    node = drafts.sound_node_of(row)
    assert isinstance(node, m.Table | m.Data)
    return node


def filled[Node: m.Grid](node: Node, grid: Grid) -> Node:
    """Empty rows, and empty columns at the end, are left out. The node has its source and places."""
    if len(grid.rows) > (most := MAX_ROWS[type(node)]) or any(
        len(row) > MAX_COLUMNS for row in (grid.header, *grid.rows)
    ):
        raise Refused(f"This may have {most:,} rows and {MAX_COLUMNS} columns.")
    lines = [_cleaned(row, isinstance(node, m.Data)) for row in (grid.header, *grid.rows)]
    width = max(map(len, lines))
    if not width:
        raise Refused("Give the columns their headings first, or paste a table.")
    header, *body = [(*cells, *[""] * (width - len(cells))) for cells in lines]
    kept = tuple(
        [m.Row(cells, above=_comments(grid, index)) for index, cells in enumerate(body) if any(cells)]
    )
    parsed = parse_declaration(
        print_declaration(replace(node, header=replace(node.header, cells=header), rows=kept))
    )
    if not isinstance(parsed, type(node)):
        raise Refused(parsed.problem.message if isinstance(parsed, m.Broken) else "Give it a name.")
    return parsed


def _cleaned(row: Sequence[str], keeps_breaks: bool) -> list[str]:
    """A cell is one line. Data keeps its line breaks and tabs in quotes."""
    cells = [cell.strip() for cell in row]
    if not "".join(cells).isprintable():
        cells = [
            _BREAKS.sub(" ", quote(each) if keeps_breaks and _SPACING.search(each) else each)
            for each in cells
        ]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _comments(grid: Grid, index: int) -> tuple[str, ...]:
    return tuple([_BREAKS.sub(" ", each) for each in grid.comments.get(index, ()) if each.startswith("#")])


def surroundings(ruleset: Ruleset, node: m.Grid, row: Declaration | None) -> list[m.Declaration]:
    """The declarations to check a grid against. New reference data brings its own fact type."""
    declared = [
        each for each in compiled.vocabulary(ruleset).declarations if not row or each.source != row.text
    ]
    fact = missing_fact(ruleset, node)
    return [*declared, parse_declaration(fact)] if fact else declared


def missing_fact(ruleset: Ruleset, node: m.Grid) -> str:
    if isinstance(node, m.Table) or ruleset.facts.filter(name=node.name).exists():
        return ""
    return "" if node.name in compiled.shared_types(ruleset) else fact_for(node)


def save(
    ruleset: Ruleset, row: Declaration | None, node: m.Grid, user: User, revision: int | None
) -> Declaration:
    with rows.locked(ruleset):
        if fact := missing_fact(ruleset, node):
            drafts.add(ruleset, fact, user)
        return (
            drafts.save(row, node.source, user, revision) if row else drafts.add(ruleset, node.source, user)
        )
