from django.http import HttpResponse

from composer.access import Request
from composer.views.common import paged
from engine.analysis.stepper import agenda_after, memory_after
from engine.tracing.events import Level
from tracking.inspection import Inspection
from tracking.views.shared import number, run_page, run_view

FACTS_PER_PAGE = 20
MATCHES_LISTED = 30


@run_view
def stepper(request: Request, inspection: Inspection) -> HttpResponse:
    history = inspection.history(Level.AGENDA)
    step = min(number(request, "step") or 0, history.steps)
    page = paged(request, memory_after(history, step), FACTS_PER_PAGE)
    context = {"history": history, "step": step, "page": page, "facts": page.object_list}
    facts = history.narrator.facts
    if step:
        firing = history.firings[step - 1]
        context |= {
            "firing": firing,
            "fired_for": facts(firing.facts),
            "text": inspection.rule_text(firing.rule),
        }
    if history.level >= Level.AGENDA:
        agenda = agenda_after(history, step)
        context["agenda"] = {
            "waiting": [
                (history.rules[rule], facts(numbers), (rule, numbers) in agenda.added)
                for rule, numbers in agenda.waiting[:MATCHES_LISTED]
            ],
            "removed": [(rule, facts(numbers)) for rule, numbers in agenda.removed[:MATCHES_LISTED]],
            "more_waiting": len(agenda.waiting[MATCHES_LISTED:]),
            "more_removed": len(agenda.removed[MATCHES_LISTED:]),
        }
    return run_page(request, inspection, "stepper", context)
