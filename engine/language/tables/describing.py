"""Puts a box of inputs into words, into an example, and into the cells of a row that would take it."""

from engine.language import program as p
from engine.language.printer import quote
from engine.language.tables.literals import write_literal
from engine.language.types import Scalar, Type
from engine.regions import values as v
from engine.regions.coverage import Coverage
from engine.regions.space import Box, Dimension, Sort


def label_of(node: p.Expression) -> str:
    match node:
        case p.Read(variable, member):
            return f"{variable.name}.{member.name}" if variable.number else member.name
        case p.Variable():
            return node.name
    return getattr(node, "text", "") or "a formula"


def example_inputs(box: Box, coverage: Coverage, table: p.Table) -> dict[str, object]:
    """A value for each column that matters, in the columns' order."""
    return {
        table.inputs[index].text: v.example(box[dimension], dimension.type)
        for dimension, index in coverage.columns.items()
        if dimension in box and not v.PRESENT.within(box[dimension])
    }


def example_of(box: Box, coverage: Coverage, table: p.Table) -> str:
    """As it reads after "match"."""
    parts = [
        f"{name} = {quote(value) if isinstance(value, str) else write_literal(value)}"
        for name, value in example_inputs(box, coverage, table).items()
    ]
    others = (item for item in box.items() if item[0] not in coverage.columns)
    parts += [_circumstance(*item) for item in others if not v.PRESENT.within(item[1])]
    return ", ".join(parts) or "every input"


def _circumstance(dimension: Dimension, values: v.Values) -> str:
    value = v.example(values, dimension.type)
    if dimension.sort is Sort.ORDER and dimension.other and isinstance(value, int):
        sign = "<" if value < 0 else ">" if value else "="
        return f"{label_of(dimension.node)} {sign} {label_of(dimension.other)}"
    if dimension.sort is Sort.PLAIN:
        return f"{label_of(dimension.node)} = {write_literal(value)}"
    return label_of(dimension.node) if value else f"NOT ({label_of(dimension.node)})"


def cells_for(box: Box, coverage: Coverage, table: p.Table) -> dict[int, str] | None:
    """The IF cells of a row that takes just these inputs, by their places. None where no row can."""
    bounded = {dimension: values for dimension, values in box.items() if not v.PRESENT.within(values)}
    if not bounded.keys() <= coverage.columns.keys():
        return None
    cells = dict.fromkeys([column.place for column in table.inputs], "any")
    for dimension, values in bounded.items():
        cells[table.inputs[coverage.columns[dimension]].place] = _cell(values, dimension.type)
    return cells


def _cell(values: v.Values, of: Type) -> str:
    if not values & v.PRESENT:
        return "null"
    others = list((~values).stretches())
    if of is Scalar.BOOLEAN:
        parts = [write_literal(v.example(values, of))]
    elif of is Scalar.TEXT and all(v.is_single(each, of) for each in others):
        return "!= " + ", ".join([quote(low[0]) for low, _ in others if low])
    else:
        parts = [_stretch(each, of) for each in values.stretches()]
    return ", ".join([*parts, "null"] if values.null else parts)


def _stretch(stretch: v.Stretch, of: Type) -> str:
    low, high = stretch
    if low and v.is_single(stretch, of):
        return write_literal(low[0])
    write = quote if of is Scalar.TEXT else write_literal
    if low and high:
        if of in v.COUNTABLE:
            high = v.last_in(high, of), 1
        return f"{'(' if low[1] else '['}{write(low[0])}..{write(high[0])}{']' if high[1] else ')'}"
    if low:
        return f"{'>' if low[1] else '>='} {write(low[0])}"
    assert high
    return f"{'<=' if high[1] else '<'} {write(high[0])}"
