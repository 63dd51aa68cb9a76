"""Runs a ruleset on pasted facts. A fragment, which the composer's pages embed by its address."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from composer.access import Can, Request, ruleset_view
from composer.models import Ruleset
from composer.services.errors import Refused
from engine.errors import InputError, RulesError
from engine.facts.files import Input, read_pasted
from tracking.execution import execute
from tracking.views.outcome import outcome_context


class PastedFacts(forms.Form):
    facts = forms.CharField(
        required=False,
        strip=False,
        help_text="JSON objects and XML documents, one after another.",
        widget=forms.Textarea({"class": "mono", "rows": 9, "spellcheck": "false"}),
    )

    def clean_facts(self) -> list[Input]:
        try:
            return read_pasted(self.cleaned_data["facts"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


@ruleset_view(post=Can.RUN)
def panel(request: Request, ruleset: Ruleset) -> HttpResponse:
    form = PastedFacts(request.POST if request.method == "POST" else None)
    context: dict[str, Any] = {"ruleset": ruleset, "form": form}
    if form.is_valid():
        version = ruleset.live if "live" in request.POST else None
        try:
            execution = execute(
                ruleset, form.cleaned_data["facts"], caller=request.user.get_username(), version=version
            )
        except RulesError as error:
            context["problems"] = error.problems
        except Refused as error:
            form.add_error("facts", str(error))
        else:
            context |= outcome_context(request, execution)
    return render(request, "tracking/panel.html" + ("#answer" if form.is_bound else ""), context)
