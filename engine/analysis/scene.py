"""Working memory at one point of a run, in which a rule's tests can be evaluated with their real values."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from engine.analysis.history import History, Life, Write
from engine.errors import RunError
from engine.language.footprints import members_read
from engine.language.program import NOW, TODAY, Expression, HostCall, Range, Rule, Variable, walk
from engine.language.types import FactType, ListOf, Scalar
from engine.tracing.events import VALUES, Facts
from engine.translator.probe import Probe, Snapshot

# Variable number -> fact. 0 is always the VALUEs.
type Bound = dict[int, Snapshot]

# The value of an expression that needs something from the host which the run did not record.
UNANSWERED = object()


def is_number(value: object) -> bool:
    return isinstance(value, int | Decimal) and not isinstance(value, bool)


def bindings_of(test: Expression, rule: Rule) -> set[int]:
    """The numbers of the rule's bindings that the test mentions."""
    numbers = {node.number for node in walk(test) if isinstance(node, Variable)}
    return {number for number in numbers if 0 < number <= len(rule.bindings)}


class Scene:
    """`ranged` are the types that EXISTS and aggregates will be asked about.

    With `published`, a step, members are as conditions saw them after it, not as actions left them.
    """

    def __init__(
        self,
        history: History,
        probe: Probe,
        position: int,
        ranged: Iterable[FactType],
        published: int | None = None,
    ) -> None:
        self.history = history
        self.position = position
        self._probe = probe
        self._published = published if history.program.explicit_chaining else None
        self._snapshots: dict[int, Snapshot] = {}
        self.memory = [self.snapshot(life) for life in history.present(ranged, position)]

    def write(self, life: Life, member: str) -> Write | None:
        """The write whose value the member has here."""
        if self._published is None or life.number == VALUES or life.type.members[member].side_effects:
            return life.write_before(member, self.position)
        return life.write_before(member, self.history.end_of(life.last_published(member, self._published)))

    def snapshot(self, life: Life) -> Snapshot:
        if life.number not in self._snapshots:
            members = {}
            for member in (*life.type.members.values(), *((NOW, TODAY) if life.number == VALUES else ())):
                write = self.write(life, member.name)
                members[member.name] = _revived(write.value, member.type) if write else None
            parent = self.snapshot(self.history.lives[life.parent]) if life.parent else None
            self._snapshots[life.number] = Snapshot(life.number, life.type, members, parent, life.place)
        return self._snapshots[life.number]

    def bind(self, facts: Facts) -> Bound:
        """The facts of a match, or its first few, under their variables' numbers."""
        return {at: self.snapshot(self.history.lives[number]) for at, number in enumerate((VALUES, *facts))}

    def value(self, node: Expression, bound: Mapping[int, Snapshot]) -> object:
        if (unrecorded := self.history.unrecorded) and not unrecorded.isdisjoint(members_read([node])):
            return UNANSWERED
        try:
            return self._probe.evaluate(node, bound, self.memory)
        except RunError:
            if any(isinstance(inner, HostCall) for inner in walk(node)):
                return UNANSWERED
            raise

    def tries(self, question: Range, bound: Bound) -> Iterator[Bound]:
        """The bindings extended by each fact of the type that a range asks about."""
        variable = question.variable
        return (bound | {variable.number: fact} for fact in self.memory if variable.type in fact.type.lineage)

    def selected(self, question: Range, bound: Bound) -> Iterator[Bound]:
        """Those of `tries` that pass the range's WHERE."""
        for inner in self.tries(question, bound):
            if all(self.value(test, inner) is True for test in question.where):
                yield inner


def _revived(value: Any, declared: Scalar | ListOf) -> object:
    """Undoes what storing a trace as JSON does to dates and lists."""
    if isinstance(declared, ListOf) and value is not None:
        return tuple(_revived(item, declared.item) for item in value)
    if isinstance(value, str) and declared in (Scalar.DATE, Scalar.DATETIME):
        return (date if declared is Scalar.DATE else datetime).fromisoformat(value)
    return value
