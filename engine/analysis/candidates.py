"""The search for the facts that came closest to matching a rule."""

from collections import defaultdict
from collections.abc import Callable
from heapq import nsmallest
from itertools import permutations, product
from typing import Any

from msgspec import Struct

from engine.analysis.history import History, Life
from engine.analysis.scene import Bound, Scene, bindings_of, is_number
from engine.analysis.unfired import seats
from engine.language.footprints import is_tie, members_read, ranged_types
from engine.language.program import Compare, Constant, Expression, Logic, Operator, Read, Rule, Variable
from engine.tracing.events import VALUES, Facts
from engine.translator.probe import Probe

# How many combinations of facts one search may try, and at how many points of the run.
EFFORT = 60_000
MOMENTS = 12
KEPT = 3


class Near(Struct, frozen=True):
    """Some facts after one step: how many tests they fail, and by how much in all."""

    failed: int
    distance: float
    facts: Facts
    step: int


class Search:
    def __init__(self, history: History, probe: Probe, rule: Rule, subject: Life | None = None) -> None:
        """With a `subject`, only combinations that include it are tried."""
        self._history, self._probe, self._rule = history, probe, rule
        self._seatings = [{seat.number: subject} for seat in seats(rule, subject) if subject] or [{}]
        self._ranged = ranged_types(rule.tests)
        # Each test is tried as soon as the last binding that it mentions is filled.
        self._tests: list[list[Expression]] = [[] for _ in range(len(rule.bindings) + 1)]
        for test in rule.tests:
            self._tests[max(bindings_of(test, rule), default=0)].append(test)
        self.exhaustive = True

    def scene(self, step: int) -> Scene:
        return Scene(self._history, self._probe, self._history.end_of(step), self._ranged)

    def closest(self) -> list[Near]:
        """The best few, each at its best moment: the latest, where several are as good."""
        moments = self._moments()
        best: dict[Facts, Near] = {}
        for step, seated in product(reversed(moments), self._seatings):
            for near in self._at(step, seated, EFFORT // len(moments) // len(self._seatings)):
                if near.facts not in best or _rank(near) < _rank(best[near.facts]):
                    best[near.facts] = near
        return nsmallest(KEPT, best.values(), key=_rank)

    def _moments(self) -> list[int]:
        """The input, and the steps that changed something that the rule looks at."""
        history, rule = self._history, self._rule
        read = {name for _, name in members_read(rule.tests)}
        seated = self._seatings[0] if len(self._seatings) == 1 else {}
        types = {binding.type for binding in rule.bindings if binding.number not in seated} | self._ranged
        lives = [history.lives[VALUES], *seated.values()]
        lives += (life for kind in types for life in history.of_type(kind))
        steps = {0}
        for life in lives:
            steps.update(entry.step for entry in life.presence)
            steps.update(write.step for name in read for write in life.writes.get(name, ()))
        moments = sorted(steps)
        room = max(2, min(MOMENTS, EFFORT // len(lives)))
        if len(moments) <= room:
            return moments
        self.exhaustive = False
        return [moments[at * (len(moments) - 1) // (room - 1)] for at in range(room)]

    def _at(self, step: int, seated: dict[int, Life], effort: int) -> list[Near]:
        """Fills the bindings one by one, and goes on with as many of the best as the effort allows."""
        scene = self.scene(step)
        effort //= max(1, len(self._rule.bindings))
        start = self._tried(scene, Near(0, 0, (), step), scene.bind(()), self._tests[0])
        partial = [start] if start else []
        for binding, tests in zip(self._rule.bindings, self._tests[1:], strict=True):
            pool = self._pool(binding, seated, scene.position)
            tries = max(KEPT, effort // (1 + len(scene.memory) // 20 if ranged_types(tests) else 1))
            options = self._options(scene, binding, tests, pool, len(pool) * len(partial) > tries)
            extended = []
            for near in sorted(partial, key=_rank):
                bound = scene.bind(near.facts)
                lives = options(bound)
                for life in lives[:tries]:
                    bound[binding.number] = scene.snapshot(life)
                    longer = Near(near.failed, near.distance, (*near.facts, life.number), step)
                    if tried := self._tried(scene, longer, bound, tests):
                        extended.append(tried)
                tries -= len(lives)
                if tries < 0:
                    self.exhaustive = False
                    break
            partial = extended
        return nsmallest(KEPT, partial, key=_rank)

    def _pool(self, binding: Variable, seated: dict[int, Life], position: int) -> list[Life]:
        """A seated fact's ancestors come first, so that no shortage of effort parts it from them."""
        if subject := seated.get(binding.number):
            return [subject] if subject.present_before(position) else []
        ancestors = {number for life in seated.values() for number in self._history.ancestors(life)}
        pool = self._history.present([binding.type], position)
        return sorted(pool, key=lambda life: life.number not in ancestors) if ancestors else pool

    def _options(
        self, scene: Scene, binding: Variable, tests: list[Expression], pool: list[Life], too_many: bool
    ) -> Callable[[Bound], list[Life]]:
        """The facts to try for a binding. Of too many, those that an equality leads to, or a few others."""
        keys = [
            (test, own, other)
            for test in tests
            if too_many and isinstance(test, Compare) and test.operator is Operator.EQUAL and not test.negated
            for own, other in permutations((test.left, test.right))
            if bindings_of(own, self._rule) == {binding.number}
            and binding.number not in bindings_of(other, self._rule)
        ]
        if not keys:
            return lambda bound: pool
        test, own, other = max(keys, key=lambda key: (is_tie(key[0]), not isinstance(key[2], Constant)))
        values = scene.bind(())
        by_key = defaultdict(list)
        for life in pool:
            by_key[scene.value(own, values | {binding.number: scene.snapshot(life)})].append(life)
        by_key.pop(None, None)
        others = [] if is_tie(test) else pool[:KEPT]
        return lambda bound: by_key.get(scene.value(other, bound), others)

    def _tried(self, scene: Scene, near: Near, bound: Bound, tests: list[Expression]) -> Near | None:
        """None where a nested fact is not with its parent, which is no candidate at all."""
        if not all(scene.value(test, bound) for test in tests if is_tie(test)):
            return None
        failing = [test for test in tests if not is_tie(test) and scene.value(test, bound) is not True]
        distance = sum(_distance(scene, test, bound) for test in failing)
        return Near(near.failed + len(failing), near.distance + distance, near.facts, near.step)


def _rank(near: Near) -> tuple[int, float]:
    return near.failed, near.distance


def _distance(scene: Scene, test: Expression, bound: Bound) -> float:
    """How far a failed test is from holding: under 1 for near numbers, and 2 for a join of strangers."""
    if isinstance(test, Logic):
        gaps = [
            0 if scene.value(part, bound) is True else _distance(scene, part, bound) for part in test.operands
        ]
        return min(gaps) if test.operator == "OR" else sum(gaps) / len(gaps)
    if not isinstance(test, Compare):
        return 1
    if test.operator is Operator.EQUAL and isinstance(test.left, Read) and isinstance(test.right, Read):
        return 2
    if scene.history.mask.reveals(test):
        return 1
    left: Any = scene.value(test.left, bound)
    right = scene.value(test.right, bound)
    edges: list[Any] = list(filter(is_number, right if isinstance(right, tuple) else (right,)))
    if not is_number(left) or not edges:
        return 1
    return relative_gap(left, edges)


def relative_gap(number: Any, edges: list[Any]) -> float:
    return min(float(abs(number - edge) / ((abs(number) + abs(edge)) or 1)) for edge in edges)
