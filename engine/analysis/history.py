"""A trace indexed so that the state of any fact can be looked up at any point of the run.

A *step* is a firing, counted from 1; step 0 is the input. A *position* is an index into the events.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from functools import lru_cache
from itertools import product
from operator import attrgetter
from typing import Any

from msgspec import Struct

from engine.language.program import NOW, TODAY, Program, Rule, reference_facts
from engine.language.types import FactType
from engine.tracing.events import (
    VALUES,
    Appended,
    Asserted,
    Assigned,
    Fired,
    Given,
    Retracted,
    Trace,
    Updated,
)
from engine.tracing.mask import Mask
from engine.tracing.narrator import Narrator
from engine.tracing.phrases import show


class Write(Struct, frozen=True, gc=False):
    """A member taking a value: from the input, with a new fact, by assignment, or unseen inside the host."""

    position: int
    step: int
    held: Any
    # The writes of a growing list share it, and each knows how long it was then.
    length: int | None = None

    @property
    def value(self) -> Any:
        return self.held if self.length is None else tuple(self.held[: self.length])


class Presence(Struct, frozen=True, gc=False):
    position: int
    step: int
    present: bool


class Life(Struct):
    """All that happened to one fact. Number 0 holds the VALUEs."""

    number: int
    type: FactType
    parent: int | None
    presence: list[Presence] = []
    place: int | None = None
    writes: dict[str, list[Write]] = {}
    # The step of each Update or Assert, and the members that it named: none for the whole fact.
    publications: list[tuple[int, tuple[str, ...]]] = []

    @property
    def born(self) -> int:
        return self.presence[0].step

    def present_before(self, position: int) -> bool:
        latest = _latest(self.presence, position)
        return latest is not None and latest.present

    def write_before(self, member: str, position: int) -> Write | None:
        return _latest(self.writes.get(member, []), position)

    def value_before(self, member: str, position: int) -> Any:
        write = self.write_before(member, position)
        value = write.value if write else None
        # Storage turns tuples into lists.
        return tuple(value) if isinstance(value, list) else value

    def last_published(self, member: str, step: int) -> int:
        """The latest step up to this one that published the member."""
        return max(
            (at for at, named in self.publications if at <= step and (not named or member in named)),
            default=0,
        )

    def append(self, member: str, item: object, position: int, step: int) -> None:
        writes = self.writes.setdefault(member, [])
        last = writes[-1] if writes else Write(position, step, ())
        items = last.held if last.length else list(last.held or ())
        items.append(item)
        writes.append(Write(position, step, items, len(items)))

    def observe(self, members: Mapping[str, Any], position: int, step: int) -> None:
        for name, value in members.items():
            writes = self.writes.setdefault(name, [])
            if not writes or writes[-1].value != value:
                writes.append(Write(position, step, value))


def _latest[T: (Write, Presence)](entries: list[T], position: int) -> T | None:
    found = bisect_left(entries, position, key=attrgetter("position"))
    return entries[found - 1] if found else None


@lru_cache(maxsize=2)
def _reference_lives(program: Program) -> dict[int, Life]:
    lives = {}
    for number, kind, row in reference_facts(program):
        lives[number] = Life(number, kind, None, [Presence(-1, 0, True)])
        defaults = {name: member.default for name, member in kind.members.items()}
        lives[number].observe(
            defaults | {name: value for name, value in row.items() if value is not None}, -1, 0
        )
    return lives


class History:
    """A trace with an omitted middle is read up to there."""

    def __init__(self, program: Program, trace: Trace, clock: datetime, mask: Mask | None = None) -> None:
        self.program = program
        self.mask = mask or Mask()
        self.level = trace.level
        self.complete = trace.gap is None
        self.events = trace.start()
        self.rules: dict[str, Rule] = {rule.name: rule for rule in program.rules}
        self.firings: list[Fired] = []
        self.lives = _reference_lives(program) | {
            VALUES: Life(VALUES, program.values, None, [Presence(-1, 0, True)])
        }
        self.lives[VALUES].observe({NOW.name: clock, TODAY.name: clock.date()}, -1, 0)
        # The properties of live objects, which the recorder does not call.
        self.unrecorded: set[tuple[FactType, str]] = set()
        self._starts = [-1]
        self._index()
        self.narrator = Narrator(program, trace.fact_types())
        self._by_type: dict[FactType, list[Life]] = defaultdict(list)
        for life in self.lives.values():
            for fact_type in life.type.lineage:
                self._by_type[fact_type].append(life)

    def _index(self) -> None:
        step, lives = 0, self.lives
        for position, event in enumerate(self.events):
            if type(event) is Fired:
                step = event.step
                self.firings.append(event)
                self._starts.append(position)
            elif type(event) is Assigned:
                lives[event.fact].writes.setdefault(event.member, []).append(Write(position, step, event.new))
            elif type(event) is Appended:
                lives[event.fact].append(event.member, event.item, position, step)
            elif type(event) is Asserted:
                if event.fact not in lives:
                    lives[event.fact] = Life(
                        event.fact, self.program.types[event.type], event.parent, place=event.position
                    )
                life = lives[event.fact]
                if len(event.members) < len(life.type.members):
                    self.unrecorded.update(
                        product(life.type.lineage, life.type.members.keys() - event.members)
                    )
                life.presence.append(Presence(position, step, True))
                life.publications.append((step, ()))
                life.observe(event.members, position, step)
            elif type(event) is Updated:
                lives[event.fact].publications.append((step, event.published))
                lives[event.fact].observe(event.members, position, step)
            elif type(event) is Given:
                lives[VALUES].observe(event.members, -1, 0)
            elif type(event) is Retracted:
                lives[event.fact].presence.append(Presence(position, step, False))
        self._starts.append(len(self.events))

    @property
    def steps(self) -> int:
        return len(self.firings)

    def start_of(self, step: int) -> int:
        return self._starts[step]

    def end_of(self, step: int) -> int:
        """The position just after all that the step caused."""
        return self._starts[step + 1]

    def of_type(self, fact_type: FactType) -> list[Life]:
        """Every fact that was ever of the type or a subtype, oldest first."""
        return self._by_type.get(fact_type, [])

    def ancestors(self, life: Life) -> Iterator[int]:
        while life.parent is not None:
            life = self.lives[life.parent]
            yield life.number

    def present(self, types: Iterable[FactType], position: int) -> list[Life]:
        found = {
            life.number: life
            for kind in types
            for life in self.of_type(kind)
            if life.present_before(position)
        }
        return [found[number] for number in sorted(found)]

    def shown(self, life: Life, member: str, value: object) -> str:
        return show(self.mask.member(life.type.name if life.number else "", member, value))

    def firing(self, step: int) -> str:
        """How a sentence names a step."""
        fired = self.firings[step - 1]
        return f"firing {step}, {self.narrator.match(fired.rule, fired.facts)}"
