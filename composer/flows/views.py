"""A new flow, and the editor's live check."""

from itertools import accumulate

from django import forms
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from composer.access import Can, Request, require, ruleset_view
from composer.flows.compiled import examined
from composer.flows.drawing import drawing_of
from composer.flows.findings import findings_of
from composer.flows.text import STARTER, name_in
from composer.forms import NewRulesetForm, RulesFileField
from composer.models import Flow
from composer.services import rulesets
from composer.services.errors import Refused
from engine.errors import Problem
from engine.facts.files import dump_json
from engine.language.splitting import normalize


class NewFlowForm(NewRulesetForm):
    file = RulesFileField(
        label="Start from a YAML or JSON file",
        required=False,
        help_text="Optional. A CloudFlow definition runs as it is, and can give the name too.",
        widget=forms.FileInput({"accept": ".yaml,.yml,.json"}),
    )


def new(request: Request) -> HttpResponse:
    require(request.user, Can.CREATE)
    form = NewFlowForm(request.POST, request.FILES) if request.method == "POST" else NewFlowForm()
    if form.is_valid():
        given = form.cleaned_data
        name = given["name"] or name_in(given["file"])
        text = given["file"] or STARTER.format(name=dump_json(name))
        try:
            return redirect(
                rulesets.create(name, text, request.user, description=given["description"], is_flow=True)
            )
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return render(request, "flows/new.html", {"form": form})


@require_POST
@ruleset_view(post=Can.VIEW)
def check(request: Request, ruleset: Flow) -> HttpResponse:
    """With a mistake there is no drawing, and the editor keeps the last one."""
    text = normalize(request.POST.get("text", ""))
    flow, errors = examined(text)
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def finding(problem: Problem) -> dict[str, object]:
        start = min(line_starts[min(problem.line, len(line_starts)) - 1] + problem.column - 1, len(text))
        span = {"start": start, "end": min(start + problem.length, len(text))}
        cures = [{**span, "label": f"Use {problem.suggestion}", "text": problem.suggestion}]
        severity = "warning" if flow else "error"
        return {
            **span,
            "message": problem.message,
            "severity": severity,
            "cures": cures * bool(problem.suggestion),
        }

    declared = flow and {
        "states": list({state.name: None for state in flow.states}),
        "globals": list({key: None for state in flow.states for key in state.writes}),
    }
    drawing = flow and render_to_string(
        "flows/drawing.html", {"drawing": drawing_of(flow), "editing": True, "trail": None}
    )
    return JsonResponse(
        {
            "findings": [finding(each) for each in (findings_of(flow) if flow else errors)],
            "drawing": drawing,
            "declared": declared,
        }
    )
