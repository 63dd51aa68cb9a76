"""In which direction each part of a test pulls it."""

from collections.abc import Iterator

from engine.language import program as p

_SIDES = {
    p.Operator.LESS: (-1, 1),
    p.Operator.AT_MOST: (-1, 1),
    p.Operator.GREATER: (1, -1),
    p.Operator.AT_LEAST: (1, -1),
}
_ONE_MORE_FACT = {"EXISTS": 1, "COUNT": 1, "ALL": -1}


def signed(node: p.Expression, sign: int = 1) -> Iterator[tuple[p.Expression, int]]:
    """Each part with what a larger value of it can do to the test: 1 only help, -1 only harm, 0 either."""
    yield node, sign
    operands = p.operands(node)
    for operand, factor in zip(operands, _factors(node) or [0] * len(operands), strict=True):
        yield from signed(operand, sign * factor)


def _factors(node: p.Expression) -> tuple[int, ...] | None:
    match node:
        case p.Logic():
            return (1,) * len(node.operands)
        case p.Not():
            return (-1,)
        case p.Compare(negated=False):
            return _SIDES.get(node.operator)
        case p.Arithmetic("+" | "-" as operator):
            return 1, 1 if operator == "+" else -1
    return None


def signed_ranges(node: p.Expression) -> Iterator[tuple[p.Range, int]]:
    """Each range with what one more fact can do to the test."""
    for part, sign in signed(node):
        if isinstance(part, p.Range):
            yield part, sign * _ONE_MORE_FACT.get(part.function, 0)
