"""Inequalities between a fact and what is already known, which a sorted index can narrow down."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from engine.language import program as p
from engine.translator.terms import Term


class Bounds(Struct):
    """The fact's one `inner` value lies between `low` and `high`; or its two span a point there."""

    inner: list[Term]
    low: Term | None
    high: Term | None

    @property
    def closed(self) -> bool:
        return self.low is not None and self.high is not None


def _inequalities(test: Term) -> Iterator[tuple[p.Expression, p.Expression]]:
    """Pairs of which the test needs the first to be at most the second."""
    match test.node:
        case p.Compare(p.Operator.LESS | p.Operator.AT_MOST, left, right, False):
            yield left, right
        case p.Compare(p.Operator.GREATER | p.Operator.AT_LEAST, left, right, False):
            yield right, left
        case p.Compare(p.Operator.BETWEEN, middle, p.Items((low, high)), False):
            yield low, middle
            yield middle, high


def find_bounds(variable: p.Variable, tests: Sequence[Term], *, published: bool = True) -> Bounds | None:
    number = variable.number
    by_inner: dict[str, Bounds] = defaultdict(lambda: Bounds([], None, None))
    for test in tests:
        for pair in _inequalities(test):
            lesser, greater = (Term(node, test.effects) for node in pair)
            for inner, outer, side in ((greater, lesser, "low"), (lesser, greater, "high")):
                known = outer.variables and number not in outer.variables and not outer.calls
                if known and inner.is_key_of(number) and not inner.live:
                    bounds = by_inner[inner.signature(published=published)]
                    bounds.inner = [inner]
                    setattr(bounds, side, outer)
    found = sorted(by_inner.values(), key=lambda bounds: not bounds.closed)
    if not found or found[0].closed:
        return found[0] if found else None
    start = next((bounds for bounds in found if bounds.high), None)
    end = next((bounds for bounds in found if bounds.low), None)
    if (
        start
        and end
        and tests[0].effects.is_fixed(variable.type, [*start.inner[0].reads, *end.inner[0].reads])
    ):
        return Bounds([*start.inner, *end.inner], end.low, start.high)
    return found[0]
