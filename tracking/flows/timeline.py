"""The life of each global: who wrote it, who read that value, and which write replaced it."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.flows.position import Kind
from tracking.flows.inspection import Inspection

MOST_READERS = 12


@dataclass
class Touch:
    """One read or write. `place` is how far through the history it lies, in percent."""

    number: int
    visit: int
    state: str
    branch: str
    place: float


@dataclass
class Write:
    touch: Touch
    ordinal: int
    value: Any = None
    readers: list[Touch] = field(default_factory=list)
    read_count: int = 0
    replaced_by: Touch | None = None
    # The write that this one replaced.
    before: Touch | None = None

    @property
    def until(self) -> float:
        return self.replaced_by.place if self.replaced_by else 100

    @property
    def raced(self) -> bool:
        return bool(self.before and _side_by_side(self.before.branch, self.touch.branch))


@dataclass
class Life:
    key: str
    writes: deque[Write]
    write_count: int = 0


def timeline_of(
    inspection: Inspection, keys: Sequence[str], most_writes: int, skipped: int = 0
) -> list[Life]:
    """Each key's latest writes, but for the very latest `skipped`."""
    execution = inspection.execution
    lives = {key: Life(key, deque(maxlen=most_writes + skipped)) for key in keys}
    kinds = Kind.GLOBAL_READ.value, Kind.GLOBAL_WRITTEN.value
    touches = execution.events.filter(kind__in=kinds, subject__in=keys, number__lte=execution.event_count)
    for key, kind, number, visit, state, branch in touches.values_list(
        "subject", "kind", "number", "visit", "state", "strand"
    ).iterator():
        assert state is not None
        life, place = lives[key], round(100 * number / execution.event_count, 2)
        touch = Touch(number, visit, inspection.flow.states[state].name, branch, place)
        latest = life.writes[-1] if life.writes else None
        if kind == Kind.GLOBAL_WRITTEN:
            life.write_count += 1
            life.writes.append(Write(touch, life.write_count, before=latest.touch if latest else None))
            if latest:
                latest.replaced_by = touch
        # A retry reads again, but is no new reader.
        elif latest and visit not in (reader.visit for reader in latest.readers):
            latest.read_count += 1
            if latest.read_count <= MOST_READERS:
                latest.readers.append(touch)
    for life in lives.values():
        life.writes = deque(list(life.writes)[: max(0, len(life.writes) - skipped)])
    shown = {write.touch.number: write for life in lives.values() for write in life.writes}
    for event in inspection.events(execution.events.filter(number__in=shown)):
        shown[event.number].value = event.details["value"]
    return list(lives.values())


def _side_by_side(one: str, other: str) -> bool:
    """Whether the two are within different branches or iterations of one state."""
    for first, second in zip(one.split(" / "), other.split(" / "), strict=False):
        if first != second:
            return first.rpartition("[")[0] == second.rpartition("[")[0] != ""
    return False
