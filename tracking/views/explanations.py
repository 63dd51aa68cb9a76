from typing import Any

from django.http import Http404, HttpResponse

from composer.access import Request
from composer.views.common import paged
from engine.analysis import why as reasons_for
from engine.analysis import why_not as reasons_against
from engine.analysis.stepper import overall_changes
from engine.analysis.table_rows import subjects
from engine.analysis.unfired import seats, unfired, unfired_in
from engine.tracing.events import Level
from tracking.inspection import Inspection
from tracking.views.shared import fact_choices, number, run_page, run_view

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
    wanted, known = request.GET.get("q", "").casefold(), subjects(history.program)
    fact = number(request, "fact", signed=True) or None
    if fact and fact not in history.lives and history.complete and history.level > Level.OUTCOME:
        raise Http404
    life = history.lives.get(fact) if fact else None
    # A table that fired may still have left facts out. Its rows are listed only when they are searched for.
    idle = unfired_in(history, life)
    tables = [table.name for table in history.program.tables if not life or seats(table, life)]
    rules = [rule.name for rule in unfired(history, life) if not life or seats(rule, life)]
    found = [name for name in tables + rules if wanted in name.casefold()]
    page = paged(request, found if wanted else list(dict.fromkeys(idle + tables)), RULES_PER_PAGE)
    fact = life.number if life else None
    name = request.GET.get("rule") or next(iter(page), None)
    context = {
        "history": history,
        "page": page,
        "facts": fact_choices(history.narrator, fact),
        "fact": fact,
        "subject": history.narrator.fact(fact) if fact else "",
        "unfired": len(idle),
        "searchable": len(idle) > RULES_PER_PAGE or bool(history.program.tables),
    }
    if name is not None and name not in known:
        raise Http404
    if name is not None and history.level > Level.OUTCOME:
        answer = reasons_against.why_not(history, inspection.probe, name, inspection.run.failed, fact)
        context |= {
            "answer": answer,
            "text": inspection.table_text(answer.table, answer.rows)
            if answer.table
            else inspection.rule_text(name),
            "editable": inspection.draft_rule(answer.table or name),
        }
    return run_page(request, inspection, "why_not", context)
