"""The fact type that a sheet of reference data calls for."""

import re
from collections.abc import Collection

from engine.language import model as m
from engine.language.printer import print_declaration
from engine.language.problems import Refusal
from engine.language.tables.literals import read_literal
from engine.language.types import Scalar
from engine.wording import capitalised

# A code such as 007 or +44 only looks like a number.
_CODE = re.compile(r"0[0-9]|\+")
# What spreadsheets and people put where a value is lacking.
_NO_VALUE = re.compile(r"#[A-Z/0]+[!?]?|(?i:n/a|nan)")
_SAMPLED = 200


def fact_for(node: m.Data) -> str:
    members = {}
    for index, name in enumerate(node.header.cells):
        cells = {row.cells[index] for row in node.rows}
        if name.isidentifier():
            members[name] = m.Member(name, m.Name(type_of(cells - {""})), optional="" in cells)
    return print_declaration(m.Fact(node.name, members=tuple(members.values())))


def type_of(cells: Collection[str]) -> Scalar:
    """The narrowest that takes them all or, failing that, most. The odd ones are then marked as errors."""
    cells = [cell for cell in cells if not _NO_VALUE.fullmatch(cell)]
    if not cells:
        return Scalar.TEXT
    numbers = [Scalar.DECIMAL] if any("." in cell for cell in cells) else [Scalar.INTEGER, Scalar.DECIMAL]
    if any(map(_CODE.match, cells)):
        numbers = []
    candidates = (*numbers, Scalar.BOOLEAN, Scalar.DATE, Scalar.DATETIME)
    for of in candidates:
        if all(_takes(of, cell) for cell in cells):
            return of
    # Whole numbers with a few words among them are more likely to be codes.
    lenient = candidates[len(numbers) :] if Scalar.INTEGER in numbers else candidates
    sample = sorted(cells)[:: 1 + len(cells) // _SAMPLED]
    for of in lenient:
        if 2 * sum(_takes(of, cell) for cell in sample) > len(sample):
            return of
    return Scalar.TEXT


def _takes(of: Scalar, cell: str) -> bool:
    try:
        read_literal(cell, of)
    except Refusal as refusal:
        # Its own type will say what is ambiguous. As a text it would pass unnoticed.
        return "ambiguous" in refusal.message
    return True


def member_name(heading: str) -> str:
    words = re.findall(r"\w+", heading)
    name = heading if heading.isidentifier() else "".join(map(capitalised, words))
    return name if name.isidentifier() else f"Column{name}"
