import re
from collections import defaultdict
from typing import Any, NamedTuple

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from composer.access import Request, can_edit, ruleset_view
from composer.findings.services import findings_of, settle
from composer.models import Ruleset
from composer.views.common import posted_number, refusal_as_toast, typed
from engine.lints.findings import Finding

SHOWN_BY_THE_GRID = ("table-gap", "subsumed", "never-holds")


class Shown(NamedTuple):
    """`rule` is the id of the rule or table that it stands beside."""

    number: int
    finding: Finding
    rule: int | None


def listing(request: Request, ruleset: Ruleset) -> dict[str, Any]:
    """What the templates of findings need. Warnings come first."""
    found = findings_of(ruleset)
    ids = dict(ruleset.rules.filter(name__in={each.subject for each in found}).values_list("name", "pk"))
    shown = [
        Shown(number, each, None if each.code == "unused" else ids.get(each.subject))
        for number, each in enumerate(found)
    ]
    return {
        "ruleset": ruleset,
        "findings": sorted(shown, key=lambda each: each.finding.severity == "hint"),
        "warnings": sum(each.severity == "warning" for each in found),
        "hints": sum(each.severity == "hint" for each in found),
        "can_edit": can_edit(request, ruleset),
        "back": request.htmx.current_url_abs_path or request.get_full_path(),
    }


@ruleset_view()
def index(request: Request, ruleset: Ruleset) -> HttpResponse:
    return render(request, "composer/findings/index.html", listing(request, ruleset) | {"tab": "rules"})


@ruleset_view()
def beside(request: Request, ruleset: Ruleset) -> HttpResponse:
    """For the rules that a page shows. It asks afterwards, so that it never waits for a large draft."""
    context, wanted = listing(request, ruleset), request.GET.getlist("rule")
    by_rule = defaultdict(list)
    for each in context["findings"]:
        in_grid = "grid" in request.GET and each.finding.code in SHOWN_BY_THE_GRID
        if str(each.rule) in wanted and not in_grid:
            by_rule[each.rule].append(each)
    context |= {"by_rule": dict(by_rule)}
    part = "in_list" if "list" in request.GET else "of_one"
    return render(request, f"composer/findings/parts.html#{part}", context)


@require_POST
@ruleset_view()
def fix(request: Request, ruleset: Ruleset) -> HttpResponse:
    number, allow = posted_number(request, "finding"), "allow" in request.POST
    with refusal_as_toast(request):
        done = settle(ruleset, typed(request, "digest"), number, request.user, allow=allow)
        messages.success(request, f"{done}." if allow else f"Fixed: {done}.")
    back = typed(request, "back")
    # A fix may delete the rule whose page it was asked from.
    page = re.search(r"/rules/([0-9]{1,9})/", back)
    gone = page and not ruleset.rules.filter(pk=page[1]).exists()
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
    return redirect(back if is_ours and not gone else ruleset)
