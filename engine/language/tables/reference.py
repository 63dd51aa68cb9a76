"""Checks reference data: rows that every run sees as facts, and that nothing may change."""

from collections.abc import Sequence
from functools import partial

from engine.errors import did_you_mean
from engine.language import model as m
from engine.language import program as p
from engine.language.names import Names
from engine.language.problems import Refusal, Report, refuse
from engine.language.tables.grid import Cells
from engine.language.tables.literals import read_literal
from engine.language.types import FactType, Kind, Member


def check_data(node: m.Data, names: Names, report: Report) -> None:
    """Gives the fact type its rows."""
    fact_type = names.fact_type(node.type)
    _refuse_unsuited(node, fact_type, names)
    fact_type.rows = ()
    cells, header = Cells(node, report), node.header
    columns: dict[str, list[object]] = {}
    for index in range(len(header.cells)):
        if member := cells.read(header, index, partial(_member, fact_type, columns)):
            columns[member.name] = cells.column(index, partial(_value, member))
    if report.refusals:
        return
    for name, member in fact_type.members.items():
        if name not in columns:
            if member.default is None and not member.optional:
                message = f"No column gives {name}. Add one, or declare {name} OPTIONAL or with a DEFAULT."
                raise refuse(header, message)
            columns[name] = [member.default] * len(node.rows)
    fact_type.rows = tuple(
        [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    )


def _refuse_unsuited(node: m.Data, fact_type: FactType, names: Names) -> None:
    if fact_type.rows is not None:
        raise refuse(node, f"{fact_type} already has its DATA.", code="duplicate")
    if fact_type.kind is not Kind.JSON:
        raise refuse(node, f"Reference data cannot be {fact_type.kind}. Take that word off FACT {fact_type}.")
    related = [each for each in names.types.values() if fact_type is each.parent or fact_type in each.bases]
    if other := next(filter(None, (fact_type.parent, *fact_type.bases, *related)), None):
        message = f"Reference data stands alone, but {fact_type} is tied to {other} by EXTENDS or IN."
        raise refuse(node, message, code="reference-data")


def _member(fact_type: FactType, taken: dict[str, list[object]], heading: str) -> Member:
    if not (member := fact_type.members.get(heading)):
        message = f"{fact_type} has no member {heading or 'without a name'}."
        raise Refusal(message + did_you_mean(heading, fact_type.members), 0, 0, code="unknown-member")
    if heading in taken:
        raise Refusal(f"Another column already gives {heading}.", 0, 0, code="duplicate")
    return member


def _value(member: Member, cell: str) -> object:
    if cell:
        return read_literal(cell, member.type)
    if member.default is None and not member.optional:
        raise Refusal(f"{member.name} needs a value. Declare it OPTIONAL to leave it empty.", 0, 0)
    return member.default


def refuse_changes(written: m.Node, actions: Sequence[p.Action]) -> None:
    """Clear is allowed, and leaves reference data where it is."""
    for action in actions:
        match action:
            case p.Assign() | p.Append():
                changed: FactType | None = action.target.variable.type
            case p.Update() | p.Reassert() | p.Retract():
                changed = action.variable.type
            case p.Create() | p.RetractAll():
                changed = action.type
            case _:
                changed = None
        if changed and changed.rows is not None:
            message = f"{changed} is reference data, which every run shares, so no rule can change it."
            raise refuse(written, message, code="reference-data")
