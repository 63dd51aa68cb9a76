"""The list of runs: of all rulesets, or of one."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from django import forms
from django.db.models import Max
from django.http import HttpResponse
from django.shortcuts import render

from composer.access import Can, Request, require, ruleset_view, wants_fragment
from composer.models import Ruleset
from tracking.models import Outcome, Run
from tracking.search import ANY_ERROR, DRAFT, Criteria, cursor_after, find_runs, position_of
from tracking.views.shared import number

RUNS_PER_PAGE = 50
RULES_SUGGESTED = 500


class MomentField(forms.DateTimeField):
    widget = forms.DateTimeInput({"type": "datetime-local"})

    def validate(self, value: datetime | None) -> None:
        # Near the ends of the calendar, a change of time zone would overflow.
        if value and not 1 < value.year < 9999:
            raise forms.ValidationError(self.error_messages["invalid"])


class Filters(forms.Form):
    ruleset = forms.ModelChoiceField(
        Ruleset.objects.filter(is_vocabulary=False), to_field_name="slug", required=False, empty_label="All"
    )
    version = forms.ChoiceField(required=False, choices=[("", "All")])
    outcome = forms.ChoiceField(
        required=False, choices=[("", "All"), *Outcome.choices, (ANY_ERROR, "Failed or refused")]
    )
    rule = forms.CharField(label="Rule fired", required=False, widget=forms.TextInput({"list": "rule-names"}))
    correlation_id = forms.CharField(required=False)
    since = MomentField(label="From", required=False)
    until = MomentField(label="Before", required=False)

    def __init__(self, data: Any, fixed: Ruleset | None) -> None:
        super().__init__(data)
        self.chosen = fixed or self._chosen()
        if fixed:
            del self.fields["ruleset"]
        if not self.chosen:
            del self.fields["version"]
            return
        numbers = self.chosen.versions.values_list("number", flat=True)
        choices = [("", "All"), (DRAFT, "Draft"), *((each, f"Version {each}") for each in numbers)]
        self.fields["version"] = forms.ChoiceField(required=False, choices=choices)

    def _chosen(self) -> Ruleset | None:
        try:
            chosen: Ruleset | None = self.fields["ruleset"].clean(self.data.get("ruleset"))
        except forms.ValidationError:
            return None
        return chosen

    def criteria(self) -> Criteria:
        return replace(Criteria(**self.cleaned_data), ruleset=self.chosen)


def all_runs(request: Request) -> HttpResponse:
    require(request.user, Can.VIEW)
    return _runs(request, None)


@ruleset_view()
def ruleset_runs(request: Request, ruleset: Ruleset) -> HttpResponse:
    return _runs(request, ruleset)


def _runs(request: Request, ruleset: Ruleset | None) -> HttpResponse:
    newest = Run.objects.aggregate(Max("pk"))["pk__max"] or 0
    if wants_fragment(request) and number(request, "seen") == newest:
        return HttpResponse(status=204)
    form = Filters(request.GET, ruleset)
    after = _cursor(request)
    runs = find_runs(form.criteria(), RUNS_PER_PAGE + 1, after) if form.is_valid() else []
    context = {
        "frame": "composer/ruleset_frame.html" if ruleset else "base.html",
        "ruleset": ruleset,
        "tab": "runs",
        "form": form,
        "rule_names": form.chosen and form.chosen.rules.values_list("name", flat=True)[:RULES_SUGGESTED],
        "runs": runs[:RUNS_PER_PAGE],
        "newest": newest,
        "first_page": not after,
        "live": not after and form.is_valid() and "paused" not in request.GET,
    }
    if len(runs) > RUNS_PER_PAGE:
        time, last = cursor_after(runs[RUNS_PER_PAGE - 1])
        context["older"] = {"at": time, "run": last}
    return render(request, "tracking/runs.html" + ("#part" if wants_fragment(request) else ""), context)


def _cursor(request: Request) -> tuple[datetime, int] | None:
    time, run = number(request, "at"), number(request, "run")
    if time is None or run is None:
        return None
    return position_of(time, run)
