"""The states that an execution has visited: as a trail on the drawing, and one by one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count

from composer.flows.drawing import Fared, Trail
from engine.flows.definition import State
from engine.flows.position import Kind
from tracking.flows.inspection import HistoryEvent, Inspection
from tracking.flows.models import Event, Execution

MOST_EVENTS_OF_A_STEP = 200

_ENDINGS: dict[str, tuple[str, str]] = {
    Kind.FAILED: ("Failed", "bad"),
    Kind.CAUGHT: ("Error caught", "warn"),
    Kind.CANCELLED: ("Cancelled", "cancelled"),
    Kind.EXITED: ("Done", "good"),
}
_UNDER_WAY = "Under way", "accent"
_KINDS = [str(kind) for kind in _ENDINGS]


@dataclass
class Step:
    number: int
    state: State
    branch: str
    at: datetime
    word: str
    tone: str
    microseconds: float | None


def trail_of(execution: Execution) -> Trail:
    """A distributed Map's processor shows the path of its children."""
    tallies: dict[int, Counter[str]] = defaultdict(Counter)
    ways = set()
    items = Event.objects.filter(execution__parent=execution, execution__map_state__isnull=False)
    for events in (execution.events.all(), items):
        grouped = events.filter(kind__in=[Kind.ENTERED.value, *_KINDS]).values_list(
            "state", "kind", "subject"
        )
        for state, kind, target, count in grouped.order_by().annotate(Count("number")):
            tallies[state][kind] += count
            if kind in (Kind.EXITED, Kind.CAUGHT):
                ways.add((state, target, kind == Kind.CAUGHT))
    return Trail({state: _fared(tally) for state, tally in tallies.items()}, ways)


def _fared(tally: Counter[str]) -> Fared:
    visits = tally[Kind.ENTERED]
    if visits > sum(tally[kind] for kind in _ENDINGS):
        return Fared(*_UNDER_WAY, visits)
    return Fared(*next(look for kind, look in _ENDINGS.items() if tally[kind]), visits)


def steps_of(inspection: Inspection, entries: Sequence[Event]) -> list[Step]:
    visits = [entry.number for entry in entries]
    endings = inspection.execution.events.filter(
        number__gt=min(visits, default=0), visit__in=visits, kind__in=_KINDS
    )
    ended = {visit: (kind, at) for visit, kind, at in endings.values_list("visit", "kind", "at")}
    steps = []
    for entry in entries:
        assert entry.state is not None
        kind, at = ended.get(entry.number, ("", None))
        took = (at - entry.at).total_seconds() * 1e6 if at else None
        state = inspection.flow.states[entry.state]
        steps.append(Step(entry.number, state, entry.strand, entry.at, *_ENDINGS.get(kind, _UNDER_WAY), took))
    return steps


def story_of(inspection: Inspection, visit: int) -> dict[str, Any]:
    """All that one visit recorded. After very many retries, the earliest are left out."""
    rows = inspection.execution.events.filter(number__gte=visit, visit=visit)
    latest = reversed(rows.filter(number__gt=visit).reverse()[:MOST_EVENTS_OF_A_STEP])
    events: list[HistoryEvent] = inspection.events([*rows.filter(number=visit), *latest])
    children = inspection.execution.children.filter(parent_visit=visit)
    return {"events": events, "children": children.values_list("status").order_by().annotate(Count("pk"))}
