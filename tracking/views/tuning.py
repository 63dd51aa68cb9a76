from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render

from composer.access import Request, ruleset_view
from composer.models import FactBinding, Ruleset
from composer.services import drafts
from composer.services.errors import Refused
from engine.analysis.tuning import Measure
from engine.errors import RulesError
from tracking.measuring import cacheable_members, measure


class Hints(forms.Form):
    """The figures as they were shown, so that what is applied is what was seen."""

    instances = forms.IntegerField(min_value=1, max_value=10**12, widget=forms.HiddenInput)
    selectivity = forms.DecimalField(
        min_value=0, max_value=100, decimal_places=1, required=False, widget=forms.HiddenInput
    )


@ruleset_view()
def tuning(request: Request, ruleset: Ruleset) -> HttpResponse:
    if request.method == "POST":
        try:
            with transaction.atomic():
                changed = _cache(request, ruleset) if "cache" in request.POST else _apply(request, ruleset)
        except Refused as error:
            messages.error(request, str(error))
        else:
            messages.success(request, f"Changed {', '.join(changed) or 'nothing'} in the draft.")
        return redirect("tracking:tuning", ruleset.slug)
    measurer = measure(ruleset, request.user)
    measures = measurer.measures()
    rows = [_row(fact, measures.get(fact.name)) for fact in ruleset.facts.all()]
    context = {
        "ruleset": ruleset,
        "runs": measurer.runs,
        "rows": rows,
        "differing": any(row["differs"] for row in rows),
    }
    try:
        context["members"] = cacheable_members(ruleset)
    except RulesError:
        context["broken"] = True
    return render(request, "tracking/tuning.html", context)


def _row(fact: FactBinding, measured: Measure | None) -> dict[str, Any]:
    if measured is None:
        return {"fact": fact, "differs": False}
    # Never 0%, which would tell the planner that the rest of a join costs nothing.
    percent = None if measured.selectivity is None else max(0.1, round(100 * measured.selectivity, 1))
    figures = {"instances": measured.instances, "selectivity": percent}
    differs = measured.instances != fact.instances or percent not in (None, fact.selectivity)
    return {"fact": fact, **figures, "differs": differs, "form": Hints(initial=figures, prefix=str(fact.pk))}


def _apply(request: Request, ruleset: Ruleset) -> list[str]:
    changed = []
    for fact in ruleset.facts.all():
        form = Hints(request.POST, prefix=str(fact.pk))
        if request.POST.get("apply") in ("all", str(fact.pk)) and form.is_valid():
            percent: Decimal | None = form.cleaned_data["selectivity"]
            selectivity: dict[str, Any] = (
                {} if percent is None else {"selectivity": f"{percent.normalize():f}"}
            )
            drafts.edit(fact, request.user, instances=form.cleaned_data["instances"], **selectivity)
            changed.append(fact.name)
    return changed


def _cache(request: Request, ruleset: Ruleset) -> list[str]:
    try:
        chosen = [member for member, _ in cacheable_members(ruleset) if str(member) == request.POST["cache"]]
    except RulesError:
        chosen = []
    if not chosen:
        raise Refused("The draft has changed, and that member is no longer known to be safe to cache.")
    drafts.edit_member(chosen[0], request.user, side_effects=False)
    return [str(chosen[0])]
