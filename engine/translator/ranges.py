"""EXISTS, ALL and the aggregates as loops."""

from engine.language import program as p
from engine.translator.expressions import Expressions, name_of

_RESULTS = {
    "COUNT": "len(found)",
    "SUM": "total(found)",
    "AVG": "average(found, len(found))",
    "MIN": "min(found, default=None)",
    "MAX": "max(found, default=None)",
}


def may_be_null(node: p.Range) -> bool:
    return node.function in ("AVG", "MIN", "MAX")


def write_range(writer: Expressions, node: p.Range, facts: str, where: list[p.Expression]) -> None:
    """Writes the body of a function that returns the range's value over `facts`."""
    source, tests = writer.source, writer.lenient()
    if node.function in _RESULTS:
        source.line("found = []")
    writer.tick(before_loop=True)
    with source.block(f"for {name_of(node.variable)} in {facts}"):
        writer.tick()
        source.unless([tests.holds(test) for test in where], "continue")
        if node.value is None:
            source.line("return True" if node.function == "EXISTS" else "found.append(1)")
        elif node.function == "ALL":
            source.unless([tests.holds(node.value)], "return False")
        else:
            value = writer.solid(writer.value(node.value))
            with source.when(value.guards):
                source.line(f"found.append({value.code})")
    source.line(f"return {_RESULTS.get(node.function, node.function == 'ALL')}")
