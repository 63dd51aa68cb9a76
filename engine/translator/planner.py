"""Chooses the order in which a rule's facts are joined, and the key by which each is found."""

from collections.abc import Collection, Sequence
from math import prod

from msgspec import Struct

from engine.language import program as p
from engine.translator.bounds import Bounds, find_bounds
from engine.translator.census import Counts
from engine.translator.effects import Effects
from engine.translator.terms import Term

# Assumed where the author gave no Instances or Selectivity.
INSTANCES = 1000
EQUALITY_SHARE = 0.1
OTHER_SHARE = 0.5
BAND_SHARE = 0.01
# Each further mix of constants in a key is another index to keep up.
CONSTANTS_IN_KEY = 2


class KeyPart(Struct):
    inner: Term
    outer: Term
    test: Term


class Step(Struct):
    """One loop: find the facts for `variable` by `key`, then apply `tests`."""

    variable: p.Variable
    key: list[KeyPart]
    tests: list[Term]
    bounds: Bounds | None

    @property
    def joined(self) -> bool:
        return any(part.outer.variables for part in self.key)

    def stays(self, effects: Effects) -> bool:
        """Whether its buckets only grow, and so are lists with the oldest fact first."""
        return effects.stays(self.variable.type, [read for part in self.key for read in part.inner.reads])

    @property
    def residual(self) -> list[Term]:
        """The tests that the key has not already answered."""
        keyed = [part.test for part in self.key]
        return [test for test in self.tests if test not in keyed]


class Join(Struct):
    """The loops that extend one fact, the seed, to whole matches."""

    seed: p.Variable
    seed_tests: list[Term]
    steps: list[Step]
    # Facts visited for each seed.
    cost: float


def find_key(number: int, tests: Sequence[Term], *, live: bool) -> list[KeyPart]:
    """Equalities between this fact and what is already known. `live` admits SIDE EFFECTS members."""
    parts = [
        KeyPart(inner, outer, test)
        for test in tests
        for inner, outer in test.sides
        if inner.is_key_of(number) and number not in outer.variables and not outer.calls
    ]
    joins = [part for part in parts if part.outer.variables]
    stored = [part for part in joins if not part.inner.live]
    # An index on live members must be built anew after each block, so it is the last resort.
    if joins and not stored and live:
        return joins
    constants = [part for part in parts if not part.outer.variables and not part.inner.live]
    return stored + constants[:CONSTANTS_IN_KEY]


def plan_step(variable: p.Variable, tests: list[Term], *, published: bool = True) -> Step:
    key = find_key(variable.number, tests, live=published)
    return Step(variable, key, tests, find_bounds(variable, tests, published=published))


def _share(tests: Collection[Term]) -> float:
    return prod(EQUALITY_SHARE if test.sides else OTHER_SHARE for test in tests)


def own_share(variable: p.Variable, tests: Sequence[Term]) -> float:
    """The share of a type's facts expected to pass the tests on it alone."""
    if variable.type.selectivity is not None:
        return variable.type.selectivity
    return _share([test for test in tests if test.variables.keys() - {0} == {variable.number}])


class Planner:
    """Goes by the author's Instances where given, then by counts from the input, then by a guess."""

    def __init__(self, counts: Counts) -> None:
        self._counts = dict(counts)

    def _instances(self, variable: p.Variable) -> float:
        owner = variable.type
        if variable.number == 0:
            return 1
        return owner.instances or len(owner.rows or ()) or self._counts.get((owner.name, ""), INSTANCES)

    def _distinct(self, side: Term) -> int | None:
        read = side.node
        return (
            self._counts.get((read.variable.type.name, read.member.name))
            if isinstance(read, p.Read)
            else None
        )

    def _keys(self, step: Step) -> float:
        """Into how many buckets the step's key divides the facts."""
        joins = [part for part in step.key if part.outer.variables.keys() - {0}]
        distinct = [(self._distinct(part.inner), self._distinct(part.outer)) for part in joins]
        if all(inner for inner, _ in distinct):
            return prod(max(inner or 1, outer or 1) for inner, outer in distinct)
        # As with a foreign key: there are as many keys as the smaller side has facts.
        return max(self._instances(variable) for part in joins for variable in part.outer.variables.values())

    def _estimate(self, step: Step) -> tuple[float, float]:
        """Facts visited and facts kept, for each combination that reaches the step."""
        visited = max(1, self._instances(step.variable) / self._keys(step))
        if step.bounds and step.bounds.closed:
            visited = max(1, visited * BAND_SHARE)
        between = [test for test in step.residual if len(test.variables.keys() - {0}) > 1]
        return visited, visited * own_share(step.variable, step.tests) * _share(between)

    def join(
        self, seed: p.Variable, bindings: Sequence[p.Variable], tests: Sequence[Term], *, ordered: bool
    ) -> Join:
        """With `ordered` the loops keep binding order; otherwise the most selective comes next."""
        known = {0, seed.number}
        remaining = [variable for variable in bindings if variable.number not in known]

        def ready(numbers: set[int]) -> list[Term]:
            return [test for test in waiting if test.variables.keys() <= numbers]

        # Host calls go last, as written: they then see the same facts whatever the plan.
        waiting = [test for test in tests if not test.calls]
        join = Join(seed, ready(known), [], 0.0)
        last = join.seed_tests
        rows = 1.0
        while remaining:
            waiting = [test for test in waiting if test not in last]
            options = [
                plan_step(v, ready(known | {v.number})) for v in (remaining[:1] if ordered else remaining)
            ]
            step = min(options, key=lambda option: self._estimate(option)[::-1])
            visited, kept = self._estimate(step)
            join.cost += rows * (1 + visited)
            rows *= kept
            join.steps.append(step)
            known.add(step.variable.number)
            remaining.remove(step.variable)
            last = step.tests
        last += [test for test in tests if test.calls]
        return join

    def total_cost(self, join: Join, tests: Sequence[Term]) -> float:
        """Of finding every match by starting from each fact of the seed's type."""
        return self._instances(join.seed) * own_share(join.seed, tests) * (1 + join.cost)
