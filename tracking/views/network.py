from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from composer.access import Request, ruleset_view
from composer.models import Ruleset
from composer.services import compiled
from composer.views.common import paged
from engine.analysis.outline import outline_of
from engine.errors import RulesError
from tracking.drawing import in_arcs, in_columns

RULES_PER_PAGE = 16


@ruleset_view()
def network(request: Request, ruleset: Ruleset) -> HttpResponse:
    """All rules page by page, those found by name, or one with its neighbours."""
    live = ruleset.live if request.GET.get("of") == "live" else None
    context: dict[str, Any] = {"ruleset": ruleset, "live": live}
    try:
        outline = outline_of(
            (
                compiled.ruleset_of(live.source) if live else compiled.ruleset_of(compiled.snapshot(ruleset))
            ).program
        )
    except RulesError as error:
        return render(request, "tracking/network.html", context | {"problems": error.problems})
    wanted = request.GET.get("q", "").casefold()
    rules = [rule for rule in outline.rules if wanted in rule.name.casefold()]
    if focus := next((rule for rule in outline.rules if rule.name == request.GET.get("rule")), None):
        near = {focus, *outline.neighbours(focus)}
        rules = [rule for rule in outline.rules if rule in near]
    page = paged(request, rules, RULES_PER_PAGE - bool(focus))
    shown = [rule for rule in rules if rule is focus or rule in page.object_list]
    context |= {
        "page": page,
        "focus": focus,
        "network": in_columns(outline.network(shown)),
        "feeding": in_arcs(outline.feeding(shown)),
        "rows": [(rule.name, outline.join_order(rule), list(outline.fed_by(rule).items())) for rule in shown],
    }
    return render(request, "tracking/network.html", context)
