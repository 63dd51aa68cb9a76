"""The lists of executions, and the form that starts one."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect, render

from composer.access import Can, Request, require, ruleset_view, wants_fragment
from composer.models import Flow
from composer.views.common import paged, typed
from engine.errors import InputError, RulewrightError
from engine.facts.files import dump_json
from engine.flows.data import read_json
from engine.flows.position import Status
from tracking.flows import control
from tracking.flows.inspection import Inspection
from tracking.flows.models import LONGEST_NAME
from tracking.flows.search import find_executions
from tracking.flows.veil import Veil
from tracking.views.shared import number

PER_PAGE = 50


class JsonField(forms.CharField):
    widget = forms.Textarea({"rows": 8, "class": "mono", "spellcheck": "false"})

    def clean(self, value: Any) -> Any:
        try:
            return read_json(super().clean(value) or "{}")
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


class StartForm(forms.Form):
    input = JsonField(required=False, help_text="JSON. The first state gets it as $Input.")
    name = forms.CharField(
        required=False, max_length=LONGEST_NAME, help_text="Optional, such as an order's number."
    )


def index(request: Request) -> HttpResponse:
    require(request.user, Can.VIEW)
    return _listed(request, "", {"frame": "base.html"})


@ruleset_view(post=Can.RUN)
def of_flow(request: Request, ruleset: Flow) -> HttpResponse:
    form = StartForm(request.POST) if request.method == "POST" else StartForm()
    if form.is_valid():
        given = form.cleaned_data
        try:
            return redirect(
                control.start(ruleset, given["input"], request.user.get_username(), given["name"])[0]
            )
        except RulewrightError as refusal:
            form.add_error(None, str(refusal))
    if not (form.is_bound or wants_fragment(request)):
        form.initial["input"] = _likely_input(request, ruleset)
    context = {"frame": "composer/ruleset_frame.html", "ruleset": ruleset, "form": form}
    return _listed(request, ruleset.slug, context)


def _likely_input(request: Request, flow: Flow) -> str:
    """That of the person's own last execution, or else an example's sample."""
    if last := flow.executions.filter(parent=None, started_by=request.user.get_username()).first():
        return dump_json(Inspection(last, request.user, Veil()).input, indent=2)
    sample = next(settings.EXAMPLES.glob(f"*/{flow.slug}.input.json"), None)
    return sample.read_text(encoding="utf-8") if sample else "{}"


def _listed(request: Request, flow: str, context: dict[str, Any]) -> HttpResponse:
    status = next((each.value for each in Status if each == request.GET.get("status")), "")
    name, parent = typed(request, "q") if request.method == "GET" else "", number(request, "parent")
    waiting = "waiting" in request.GET
    context |= {
        "page": paged(request, find_executions(flow, status, name, parent, waiting), PER_PAGE),
        "waiting": waiting,
        "statuses": list(Status),
        "status": status,
        "search": name,
        "parent": parent,
        "tab": "executions",
    }
    return render(request, "flows/executions.html" + ("#found" if wants_fragment(request) else ""), context)
