from operator import attrgetter

from django.http import HttpResponse
from django.shortcuts import render

from composer.access import Request, ruleset_view
from composer.models import Ruleset
from composer.services import compiled
from composer.views.common import paged
from tracking.charts import chart
from tracking.figures import figures
from tracking.views.shared import number

PERIODS = {1: "Today", 7: "7 days", 30: "30 days", 90: "90 days"}
RULES_PER_PAGE = 25
LISTED = 50


@ruleset_view()
def dashboard(request: Request, ruleset: Ruleset) -> HttpResponse:
    days = number(request, "days")
    days = days if days is not None and days in PERIODS else 7
    with_drafts = request.GET.get("runs") != "published"
    found = figures(ruleset, days, with_drafts)
    fired = {rule.name for rule in found.rules}
    never = [name for name in _enabled_rules(ruleset) if name not in fired]
    again = sorted(
        (rule for rule in found.rules if rule.refirings), key=attrgetter("refirings"), reverse=True
    )
    context = {
        "ruleset": ruleset,
        "periods": PERIODS,
        "days": days,
        "with_drafts": with_drafts,
        "figures": found,
        "middle": found.slots[len(found.slots) // 2],
        "when": "H:i" if days == 1 else "j M",
        "volume": chart(found.slots, attrgetter("runs")),
        "errors": chart(found.slots, attrgetter("errors")),
        "latency": chart(found.slots, attrgetter("median"), attrgetter("slowest")),
        "page": paged(request, found.rules, RULES_PER_PAGE),
        "never": never[:LISTED],
        "more_never": never[LISTED:],
        "again": again[:LISTED],
        "more_again": len(again[LISTED:]),
    }
    return render(request, "tracking/dashboard.html", context)


def _enabled_rules(ruleset: Ruleset) -> list[str]:
    """Of the live version or, until there is one, of the draft."""
    if ruleset.live:
        return [rule.name for rule in compiled.ruleset_of(ruleset.live.source).program.rules if rule.enabled]
    return list(ruleset.rules.filter(enabled=True).values_list("name", flat=True))
