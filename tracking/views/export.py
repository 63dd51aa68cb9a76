from typing import Any

from django.http import HttpResponse
from django.utils import timezone

from composer.access import Request
from composer.views.common import attachment
from engine.facts.files import dump_json
from engine.facts.xml import document_text
from engine.tracing.events import Level
from engine.tracing.export import classic_text, event_data
from tracking.inspection import Inspection
from tracking.views.shared import run_view
from tracking.views.timeline import chosen_level


def exported(inspection: Inspection, level: Level | None) -> dict[str, Any]:
    run, trace = inspection.run, inspection.trace(level)
    return {
        "id": run.pk,
        "ruleset": run.ruleset.slug,
        "version": run.version,
        "caller": run.caller,
        "correlation_id": run.correlation_id,
        "started_at": run.started_at,
        "clock": inspection.clock,
        "microseconds": run.microseconds,
        "outcome": run.outcome,
        "masked": bool(inspection.mask),
        "inputs": [given if isinstance(given, dict) else document_text(given) for given in inspection.inputs],
        "result": inspection.result,
        "error": inspection.error or None,
        "level": trace.level.name.lower(),
        "replayed": inspection.replayed,
        "replay_error": inspection.replay_error or None,
        "events": event_data(trace),
    }


@run_view
def as_json(request: Request, inspection: Inspection) -> HttpResponse:
    document = exported(inspection, chosen_level(request, inspection))
    return attachment(f"run-{inspection.run.pk}.json", dump_json(document, indent=2), "application/json")


def as_classic_text(inspection: Inspection) -> str:
    """Two of the four kinds of event belong to the highest level, so this always asks for that."""
    run, trace = inspection.run, inspection.trace(Level.EVERYTHING)
    time = timezone.localtime(run.started_at)
    text = "".join(classic_text(inspection.program, trace, run.ruleset.name, str(run.pk), time))
    if inspection.replay_error:
        text += f"\n(Only what was recorded is here. {inspection.replay_error})\n"
    return text


@run_view
def as_text(request: Request, inspection: Inspection) -> HttpResponse:
    return attachment(f"run-{inspection.run.pk}.txt", as_classic_text(inspection))
