from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from composer.access import Can, Request, require, ruleset_view, wants_fragment
from composer.models import Ruleset
from engine.batch.columns import usual_headings
from engine.errors import RulesError, RulewrightError
from tracking.batches import downloads
from tracking.batches.fields import RowsField
from tracking.batches.models import KEPT
from tracking.batches.running import start, started_by
from tracking.needs import needs_of

LISTED_BATCHES = 20


class UploadForm(forms.Form):
    file = RowsField(" The command rulewright batch takes any size.")
    format = forms.ChoiceField(
        label="Give the rows back as",
        required=False,
        choices=[("", "The same format"), ("xlsx", "XLSX"), ("csv", "CSV")],
    )


@ruleset_view(post=Can.RUN)
def index(request: Request, ruleset: Ruleset) -> HttpResponseBase:
    require(request.user, Can.RUN)
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    problems = []
    if form.is_valid():
        file = form.cleaned_data["file"]
        version = ruleset.live if request.POST.get("run") == "live" else None
        format = form.cleaned_data["format"] or None
        try:
            return redirect(start(ruleset, version, request.user, file.name, file.read(), format))
        except RulesError as error:
            problems = error.problems
        except RulewrightError as error:
            form.add_error("file", str(error))
    context = {
        "form": form,
        "problems": problems,
        "headings": usual_headings(needs_of(ruleset)),
        "batches": started_by(request.user, ruleset).defer("preview", "errors")[:LISTED_BATCHES],
    }
    return _page(request, ruleset, "index.html", context)


@ruleset_view(post=Can.RUN)
def blank(request: Request, ruleset: Ruleset) -> HttpResponseBase:
    return downloads.blank_sheet(ruleset)


@ruleset_view(post=Can.RUN)
def show(request: Request, ruleset: Ruleset, pk: int) -> HttpResponseBase:
    batch = get_object_or_404(started_by(request.user, ruleset), pk=pk)
    if request.method == "POST":
        batch.delete()
        messages.success(request, f"{'Deleted' if batch.is_over else 'Cancelled'} the batch of {batch}.")
        return redirect("tracking:batches", ruleset.slug)
    return _page(request, ruleset, "batch.html" + "#state" * wants_fragment(request), {"batch": batch})


@ruleset_view(post=Can.RUN)
def output(request: Request, ruleset: Ruleset, pk: int) -> HttpResponseBase:
    batch = get_object_or_404(started_by(request.user, ruleset), pk=pk)
    if not batch.is_over:
        raise Http404
    return downloads.results(batch)


def _page(request: Request, ruleset: Ruleset, template: str, context: dict[str, Any]) -> HttpResponseBase:
    frame = {"ruleset": ruleset, "tab": "try it", "trial": "batch", "days": KEPT.days}
    return render(request, f"tracking/batches/{template}", frame | context)
