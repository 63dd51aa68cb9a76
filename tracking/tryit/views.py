from datetime import datetime
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from composer.access import Can, Request, ruleset_view
from composer.explorer.given import FactFilesField, PastedFactsField
from composer.models import Ruleset
from composer.services.errors import Refused
from engine.errors import InputError, RulesError
from engine.facts.files import Input
from tracking.execution import execute
from tracking.needs import needs_of
from tracking.tryit.inputs import answers_of, as_text, inputs_of
from tracking.tryit.samples import samples_for
from tracking.tryit.sheet import Sheet
from tracking.views.outcome import outcome_context

PANEL = "tracking/tryit/panel.html"


class GivenForm(forms.Form):
    """The field that is read has the name of the chosen mode."""

    paste = PastedFactsField(
        label="JSON or XML",
        rows=10,
        help_text='JSON names its types, as in {"Order": {"Total": 10}}. XML may be several documents.',
        error_messages={"required": "Paste some facts first."},
    )
    upload = FactFilesField(
        label="JSON or XML files", error_messages={"required": "Choose one or more files first."}
    )
    use_required_attribute = False


@ruleset_view()
def page(request: Request, ruleset: Ruleset) -> HttpResponse:
    return render(request, "tracking/tryit/page.html", {"ruleset": ruleset})


@ruleset_view(post=Can.RUN)
def panel(request: Request, ruleset: Ruleset) -> HttpResponse:
    """A POST draws the form again with what it holds, and with `run` also runs the draft."""
    sheet = Sheet(needs_of(ruleset), request.POST.dict())
    context: dict[str, Any] = {"ruleset": ruleset, "sheet": sheet}
    if request.method != "POST":
        return render(
            request, PANEL, context | {"given": GivenForm(auto_id="try-%s"), "samples": samples_for(ruleset)}
        )
    if "run" in request.POST:
        context |= {"ran": True, **_run(request, ruleset, sheet)}
    return render(request, f"{PANEL}#answer", context)


def _run(request: Request, ruleset: Ruleset, sheet: Sheet) -> dict[str, Any]:
    mode = request.POST.get("mode")
    try:
        inputs = _given(request, mode) if mode in GivenForm.base_fields else inputs_of(sheet)
        functions, now = answers_of(sheet), sheet.clock and sheet.clock.value()
        if sheet.has_errors:
            raise InputError("Correct the marked fields, then run again.")
        execution = execute(
            ruleset,
            inputs,
            caller=request.user.get_username(),
            version=ruleset.live if request.POST["run"] == "live" else None,
            functions=functions,
            now=now if isinstance(now, datetime) else None,
        )
    except (InputError, Refused) as error:
        return {"refusal": error}
    except RulesError as error:
        return {"problems": error.problems}
    return outcome_context(request, execution) | {"as_text": as_text(inputs) if mode == "form" else ""}


def _given(request: Request, mode: str) -> list[Input]:
    form = GivenForm(request.POST, request.FILES)
    form.fields = {mode: form.fields[mode]}
    if not form.is_valid():
        raise InputError(form.errors[mode][0])
    inputs: list[Input] = form.cleaned_data[mode]
    return inputs
