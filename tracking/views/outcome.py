"""A run in short: for its own page, and for the card that follows a run from an editor."""

from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from composer.access import Request
from engine.analysis.history import History
from engine.analysis.needs import Needs
from engine.analysis.stepper import FactChange, overall_changes
from engine.analysis.unfired import unfired_in
from engine.language.types import FactType
from engine.tracing.events import Called, Level
from tracking.execution import Execution
from tracking.inspection import Inspection
from tracking.models import Outcome

LISTED = 12

# It walks every rule, and someone at Try it runs the same ones again and again.
_needs_in = lru_cache(4)(Needs)


def summary(inspection: Inspection, history: History) -> dict[str, Any]:
    """Where the history is not that of the whole run, only what it can vouch for."""
    whole = history.complete and history.level > Level.OUTCOME
    narrator, unfired = history.narrator, unfired_in(history) if whole else []
    calls = [event for event in history.events if type(event) is Called]
    shown_calls: list[Any] = [inspection.mask.event(call, narrator.fact_types) for call in calls[:LISTED]]
    return {
        "changes": overall_changes(history) if whole else [],
        "firings": [(firing, narrator.facts(firing.facts)) for firing in history.firings[:LISTED]],
        "more_firings": max(0, inspection.run.firings - min(LISTED, history.steps)),
        "unfired": unfired[:LISTED],
        "more_unfired": len(unfired[LISTED:]),
        "calls": [narrator.call(call.action, call.arguments) for call in shown_calls],
        "more_calls": len(calls[LISTED:]),
    }


def outcome_context(request: Request, execution: Execution) -> dict[str, Any]:
    """For tracking/outcome.html."""
    run = execution.run
    inspection = Inspection(run, request.user)
    history = inspection.history()
    context = summary(inspection, history)
    needs = _needs_in(history.program)
    outputs = (
        _outputs_of(fact, history.lives[fact.number].type, needs) for fact in context["changes"][:LISTED]
    )
    return context | {
        "run": run,
        "inspection": inspection,
        "facts": [fact for fact in outputs if fact.members or fact.fate != "unchanged"],
        # A refusal quotes only what this very person has just sent.
        "error": str(execution.error) if run.outcome == Outcome.REFUSED else inspection.error,
    }


def _outputs_of(fact: FactChange, kind: FactType, needs: Needs) -> FactChange:
    """Without the members that only repeat the input."""
    if fact.fate == "added":
        return fact
    members = [
        each for each in fact.members if each.changed or needs.is_output(kind, kind.members[each.name])
    ]
    return replace(fact, members=members)
