from typing import Any

from django.http import Http404, HttpResponse

from composer.access import Request
from engine.analysis import why as reasons_for
from engine.analysis import why_not as reasons_against
from engine.analysis.stepper import overall_changes
from engine.tracing.events import Level
from tracking.inspection import Inspection
from tracking.views.shared import number, paged, run_page, run_view

FACTS_PER_PAGE = 20
RULES_PER_PAGE = 30


@run_view
def why(request: Request, inspection: Inspection) -> HttpResponse:
    """With no fact named, offers the facts to choose from."""
    history = inspection.history()
    fact, member, step = (
        number(request, "fact", signed=True),
        request.GET.get("member", ""),
        number(request, "step"),
    )
    context: dict[str, Any] = {"history": history}
    if fact is None or (fact not in history.lives and not history.complete):
        page = paged(request, overall_changes(history), FACTS_PER_PAGE)
        return run_page(request, inspection, "why", context | {"page": page, "facts": page.object_list})
    if fact not in history.lives or ((member or not fact) and member not in history.lives[fact].type.members):
        raise Http404
    answer = reasons_for.why(
        history, inspection.probe, fact, member, None if step is None else min(step, history.steps)
    )
    chain = [
        (link, history.narrator.facts(link.facts), inspection.rule_text(link.rule)) for link in answer.chain
    ]
    overwritten = [
        (write, history.firings[write.step - 1].rule if write.step else "") for write in answer.overwritten
    ]
    return run_page(
        request, inspection, "why", context | {"answer": answer, "chain": chain, "overwritten": overwritten}
    )


@run_view
def why_not(request: Request, inspection: Inspection) -> HttpResponse:
    history = inspection.history(Level.AGENDA)
    fired = {firing.rule for firing in history.firings}
    wanted = request.GET.get("q", "").casefold()
    unfired = [name for name in history.rules if name not in fired]
    page = paged(request, [name for name in unfired if wanted in name.casefold()], RULES_PER_PAGE)
    name = request.GET.get("rule") or next(iter(page), None)
    context = {
        "history": history,
        "page": page,
        "unfired": len(unfired),
        "searchable": len(unfired) > RULES_PER_PAGE,
    }
    if name is not None and name not in history.rules:
        raise Http404
    if name is not None and history.level > Level.OUTCOME:
        answer = reasons_against.why_not(history, inspection.probe, name, inspection.run.failed)
        context |= {
            "answer": answer,
            "text": inspection.rule_text(name),
            "editable": inspection.draft_rule(name),
        }
    return run_page(request, inspection, "why_not", context)
