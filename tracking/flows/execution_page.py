"""One execution, live: its path, its steps and its globals, and answering or stopping it."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe
from msgspec import structs

from composer.access import Can, Request, require, wants_fragment
from composer.flows.drawing import drawing_of
from composer.views.common import refusal_as_toast, typed
from engine.errors import RulewrightError
from engine.flows.data import read_json
from engine.flows.failure import Code, Error
from engine.flows.position import Kind, Outcome
from engine.wording import capitalised
from tracking.flows import control
from tracking.flows.inspection import Inspection
from tracking.flows.models import Execution
from tracking.flows.steps import steps_of, story_of, trail_of
from tracking.flows.timeline import timeline_of
from tracking.views.shared import number

STEPS_PER_PAGE = 30
KEYS_PER_PAGE = 20
WRITES_OF_EACH_KEY = 5
WRITES_OF_ONE_KEY = 50
CALLBACKS_SHOWN = 10


@require_safe
def show(request: Request, pk: int) -> HttpResponse:
    execution = _execution(request, pk, Can.VIEW)
    # A distributed Map's children move on without a word in their parent's history.
    news = (
        execution.event_count
        + execution.children.filter(map_state__isnull=False).aggregate(sum=Sum("event_count", default=0))[
            "sum"
        ]
    )
    if wants_fragment(request) and number(request, "seen") == news:
        return HttpResponse(status=204)
    inspection = Inspection(execution, request.user)
    context = {
        "execution": execution,
        "inspection": inspection,
        "ruleset": execution.flow,
        "tab": "executions",
        "news": news,
        "callbacks": inspection.callbacks(CALLBACKS_SHOWN),
        "drawing": drawing_of(inspection.flow),
        "trail": trail_of(execution),
        **_steps(request, inspection),
        **_globals(request, inspection),
    }
    return render(request, "flows/execution.html" + ("#live" if wants_fragment(request) else ""), context)


@require_POST
def stop(request: Request, pk: int) -> HttpResponse:
    execution = _execution(request, pk, Can.RUN)
    with refusal_as_toast(request):
        control.stop(execution, request.user.get_username(), typed(request, "reason"))
        messages.success(request, "Stopped the execution.")
    return redirect(execution)


@require_POST
def answer(request: Request, pk: int) -> HttpResponse:
    """A refusal is only a toast, so that what was typed stays on the page."""
    execution = _execution(request, pk, Can.RUN)
    try:
        outcome = structs.replace(_reported(request), by=request.user.get_username())
        control.answer(execution, typed(request, "token"), outcome)
    except RulewrightError as refusal:
        messages.error(request, f"Nothing was sent. {capitalised(str(refusal))}")
    else:
        messages.success(request, "Sent the answer.")
    return (
        HttpResponse(headers={"HX-Trigger": "answered"}) if wants_fragment(request) else redirect(execution)
    )


def _reported(request: Request) -> Outcome:
    if "choice" in request.POST:
        return control.success({"answer": request.POST["choice"], "comment": typed(request, "comment")})
    if "fail" in request.POST:
        return Outcome(error=Error.of(typed(request, "code") or Code.FAILED, typed(request, "detail")))
    return control.success(read_json(typed(request, "output") or "{}"))


def _execution(request: Request, pk: int, permission: Can) -> Execution:
    require(request.user, permission)
    return get_object_or_404(Execution.objects.select_related("flow__live", "version"), pk=pk)


def _steps(request: Request, inspection: Inspection) -> dict[str, Any]:
    """The page that holds the chosen step. With none chosen, the latest is open."""
    entries = inspection.execution.events.filter(kind=Kind.ENTERED.value).defer("details")
    state, chosen = number(request, "state"), number(request, "step")
    if (
        only := inspection.flow.states[state]
        if state is not None and state < len(inspection.flow.states)
        else None
    ):
        entries = entries.filter(state=state)
    pages = Paginator(entries, STEPS_PER_PAGE)
    holding = chosen and entries.filter(number__lt=chosen).count() // STEPS_PER_PAGE + 1
    page = pages.get_page(request.GET.get("page") or holding or pages.num_pages)
    steps = steps_of(inspection, list(page))
    opened = next((step for step in steps if step.number == chosen), steps[-1] if steps else None)
    story = story_of(inspection, opened.number) if opened else None
    return {"page": page, "steps": steps, "only": only, "opened": opened, "story": story}


def _globals(request: Request, inspection: Inspection) -> dict[str, Any]:
    keys = inspection.execution.globals.values_list("key", flat=True)
    if (key := request.GET.get("key", "").replace("\0", "")) and keys.filter(key=key).exists():
        skipped = min(number(request, "skip") or 0, inspection.execution.event_count)
        lives = timeline_of(inspection, [key], WRITES_OF_ONE_KEY, skipped)
        return {"lives": lives, "one_key": True, "earlier": skipped + WRITES_OF_ONE_KEY}
    page = Paginator(keys, KEYS_PER_PAGE).get_page(request.GET.get("keys"))
    return {"lives": timeline_of(inspection, list(page), WRITES_OF_EACH_KEY), "keys": page, "earlier": 0}
