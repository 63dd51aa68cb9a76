"""Instances and Selectivity as runs really had them, and members that need no SIDE EFFECTS."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from engine.analysis.history import History, Life
from engine.analysis.scene import Scene, bindings_of
from engine.language.footprints import expressions_of, members_read
from engine.language.program import (
    Append,
    Assign,
    Create,
    Expression,
    HostCall,
    Perform,
    Program,
    Range,
    Variable,
    walk,
)
from engine.language.types import FactType, Kind, Member
from engine.translator.probe import Probe

# Selectivity is a share, so a sample of each run's facts and of the type's rules is enough.
FACTS_SAMPLED = 40
PATTERNS_SAMPLED = 25


class Measure(Struct, frozen=True):
    instances: int
    # A share from 0 to 1; None where no rule tests a fact of the type on its own.
    selectivity: float | None


class Measurer:
    """Selectivity is the share of a type's facts that pass a rule's tests on them alone, over its rules."""

    def __init__(self) -> None:
        self.runs = 0
        self._facts: Counter[str] = Counter()
        self._tried: Counter[str] = Counter()
        self._passed: Counter[str] = Counter()
        self._patterns: dict[Program, dict[FactType, list[tuple[Variable, list[Expression]]]]] = {}

    def add(self, history: History, probe: Probe) -> None:
        self.runs += 1
        program = history.program
        if program not in self._patterns:
            self._patterns[program] = _own_tests(program)
        last = Scene(history, probe, len(history.events), ())
        for name, kind in program.types.items():
            lives = history.of_type(kind)
            self._facts[name] += len(lives)
            for life in _sample(lives, FACTS_SAMPLED):
                # A test on what rules assign can pass only later.
                scenes = Scene(history, probe, history.end_of(life.born), ()), last
                for variable, tests in self._patterns[program].get(kind, ()):
                    self._tried[name] += 1
                    self._passed[name] += any(_passes(scene, life, variable, tests) for scene in scenes)

    def measures(self) -> dict[str, Measure]:
        return {
            name: Measure(
                max(1, round(count / self.runs)),
                self._passed[name] / self._tried[name] if self._tried[name] else None,
            )
            for name, count in self._facts.items()
            if count
        }


def _passes(scene: Scene, life: Life, variable: Variable, tests: list[Expression]) -> bool:
    bound = scene.bind(()) | {variable.number: scene.snapshot(life)}
    return all(scene.value(test, bound) is True for test in tests)


def _sample[T](items: list[T], size: int) -> list[T]:
    return items if len(items) <= size else [items[at * len(items) // size] for at in range(size)]


def _own_tests(program: Program) -> dict[FactType, list[tuple[Variable, list[Expression]]]]:
    patterns = defaultdict(list)
    for rule in program.rules:
        plain = [
            test for test in rule.tests if not any(isinstance(node, Range | HostCall) for node in walk(test))
        ]
        for binding in rule.bindings if rule.enabled else ():
            if own := [test for test in plain if bindings_of(test, rule) == {binding.number}]:
                patterns[binding.type].append((binding, own))
    return {kind: _sample(found, PATTERNS_SAMPLED) for kind, found in patterns.items()}


def cacheable(program: Program) -> Iterator[tuple[FactType, Member]]:
    """The SIDE EFFECTS members in conditions that no rule can change without publishing them."""
    rules = [rule for rule in program.rules if rule.enabled]
    actions = [action for rule in rules for action in rule.actions]
    calls = [
        node
        for node in (*actions, *(node for rule in rules for node in walk(*expressions_of(rule))))
        if isinstance(node, HostCall | Perform)
    ]
    handed = {
        value.type
        for call in calls
        for value in (call.target, *call.arguments)
        if value is not None and isinstance(value.type, FactType)
    }
    written = {
        (action.target.variable.type, action.target.member)
        for action in actions
        if isinstance(action, Assign | Append)
    }
    grown = {action.type for action in actions if isinstance(action, Create) and action.type.parent}
    read = members_read(test for rule in rules for test in rule.tests)

    def can_change_unseen(owner: FactType, member: Member) -> bool:
        """Cautious: any two facts of one kind may share data, and host code may hold any object."""
        if any(other.kind is owner.kind for other in handed) or (owner.kind is Kind.CLASS and calls):
            return True
        writes = [(other, target) for other, target in written if other.kind is owner.kind]
        if owner.kind is Kind.CLASS or member.path is not None:
            return bool(writes) or any(other.kind is owner.kind for other in grown)
        # Two XML types can select one element, and assigning publishes it for only one of them.
        return any(
            target.path is not None
            or (
                target.name == member.name
                and (program.explicit_chaining or (owner.kind is Kind.XML and owner not in other.lineage))
            )
            for other, target in writes
        )

    for owner in program.types.values():
        for member in owner.members.values():
            declared_here = not any(member.name in base.members for base in owner.bases)
            tested = any(name == member.name and owner in kind.lineage for kind, name in read)
            if member.side_effects and declared_here and tested and not can_change_unseen(owner, member):
                yield owner, member
