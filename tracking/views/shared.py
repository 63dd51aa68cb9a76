"""What the pages of one run have in common."""

from collections.abc import Callable
from functools import wraps
from itertools import islice
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from composer.access import Can, Request, View, require, wants_fragment
from engine.tracing.narrator import Narrator
from tracking.inspection import Inspection
from tracking.models import Run

FACTS_SUGGESTED = 200


def run_view(view: Callable[[Request, Inspection], HttpResponseBase]) -> View:
    """Hands the view the run of its `pk`, as the user may see it."""

    @require_safe
    @wraps(view)
    def guarded(request: Request, pk: int) -> HttpResponseBase:
        require(request.user, Can.VIEW)
        run = get_object_or_404(Run.objects.select_related("ruleset__live", "source", "record"), pk=pk)
        return view(request, Inspection(run, request.user))

    return guarded


def run_page(request: Request, inspection: Inspection, name: str, context: dict[str, Any]) -> HttpResponse:
    """For htmx, only the part that is called `part`."""
    run = inspection.run
    frame = {"inspection": inspection, "run": run, "ruleset": run.ruleset, "tab": "runs", "section": name}
    return render(
        request, f"tracking/{name}.html{'#part' if wants_fragment(request) else ''}", frame | context
    )


def number(request: HttpRequest, name: str, signed: bool = False) -> int | None:
    text = request.GET.get(name, "")
    digits = text.removeprefix("-") if signed else text
    return int(text) if digits.isdecimal() and len(digits) < 19 else None


def fact_choices(narrator: Narrator, chosen: int | None) -> list[tuple[int, str]]:
    """The first facts of a run, and the one that a link chose."""
    numbers = dict.fromkeys([*islice(narrator.fact_types, FACTS_SUGGESTED), *([chosen] if chosen else [])])
    return [(each, narrator.fact(each)) for each in numbers]
