from collections.abc import Iterator
from typing import Any

from django.http import HttpResponse

from composer.access import Request
from composer.views.common import paged
from engine.language.program import Program
from engine.tracing.events import (
    KINDS,
    Appended,
    Assigned,
    Event,
    Fired,
    Level,
    Omitted,
    Tested,
    Trace,
    facts_of,
)
from engine.tracing.narrator import Narrator
from tracking.inspection import Inspection
from tracking.views.shared import fact_choices, number, run_page, run_view

EVENTS_PER_PAGE = 200

# For each kind of event: its label, its tone, and the lowest level that records it.
LOOKS = {
    "fire": ("Firing", "accent", Level.FIRINGS),
    "values": ("Values", "", Level.FIRINGS),
    "assert": ("Assert", "good", Level.FIRINGS),
    "update": ("Update", "warn", Level.FIRINGS),
    "retract": ("Retract", "bad", Level.FIRINGS),
    "assign": ("Assignment", "warn", Level.FIRINGS),
    "append": ("Append", "warn", Level.FIRINGS),
    "action": ("Action", "good", Level.FIRINGS),
    "function": ("Function", "", Level.FIRINGS),
    "test": ("Test", "", Level.EVERYTHING),
    "agenda-add": ("On agenda", "", Level.AGENDA),
    "agenda-remove": ("Off agenda", "bad", Level.AGENDA),
}


def chosen_level(request: Request, inspection: Inspection) -> Level | None:
    """None for the events as recorded."""
    detail = {"firings": Level.FIRINGS, "everything": Level.EVERYTHING}.get(request.GET.get("detail", ""))
    needed = LOOKS.get(request.GET.get("kind", ""), LOOKS["fire"])[2]
    return max(needed, detail or needed) if detail or needed > inspection.run.level else None


@run_view
def timeline(request: Request, inspection: Inspection) -> HttpResponse:
    trace = inspection.trace(chosen_level(request, inspection))
    narrator = Narrator(inspection.program, trace.fact_types())
    kind, rule, fact = (
        request.GET.get("kind", ""),
        request.GET.get("rule", ""),
        number(request, "fact", signed=True),
    )
    page = paged(request, list(_matching(trace, kind, rule, fact)), EVENTS_PER_PAGE)
    context = {
        "page": page,
        "rows": [_row(event, step, narrator) for event, step in page],
        "kinds": [(name, label) for name, (label, _, _) in LOOKS.items()],
        "rules": _rules_offered(inspection.program, trace, rule),
        "facts": fact_choices(narrator, fact),
        "fact": fact,
        "has_gap": trace.gap is not None,
    }
    return run_page(request, inspection, "timeline", context)


def _rules_offered(program: Program, trace: Trace, chosen: str) -> list[str]:
    """Of a table's rows, which may be thousands, only those that fired."""
    rows = {row.name for table in program.tables for row in table.rules} - {chosen}
    idle = rows - {event.rule for event in trace.events if type(event) is Fired}
    return [rule.name for rule in program.rules if rule.name not in idle]


def _matching(trace: Trace, kind: str, rule: str, fact: int | None) -> Iterator[tuple[Event, int | None]]:
    """Each event with its step, unknown just after a gap. What a firing does belongs to its rule."""
    step: int | None = 0
    firing = ""
    for event in trace.events:
        if type(event) is Fired:
            step, firing = event.step, event.rule
        if type(event) is Omitted:
            step, firing = None, ""
            yield event, step
        elif (
            (not kind or KINDS[type(event)] == kind)
            and (not rule or getattr(event, "rule", firing) == rule)
            and (fact is None or fact in facts_of(event))
        ):
            yield event, step


def _row(event: Event, step: int | None, narrator: Narrator) -> dict[str, Any]:
    kind = KINDS[type(event)]
    label, tone, _ = LOOKS.get(kind, ("Gap", "warn", None))
    return {
        "kind": kind,
        "label": label,
        "tone": "good" if isinstance(event, Tested) and event.result else tone,
        "step": step,
        "sentence": narrator.sentence(event),
        "assigned": event if isinstance(event, Assigned | Appended) else None,
    }
