from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django_htmx.http import HttpResponseClientRefresh

from composer.access import Can, Request, ruleset_view, wants_fragment
from composer.models import Ruleset
from composer.views.common import paged, refusal_as_toast, typed
from engine.errors import RulesError, RulewrightError
from tracking.backtests import running
from tracking.backtests.charts import Figure, share, size
from tracking.backtests.closeup import Closeup
from tracking.backtests.models import Backtest
from tracking.backtests.report import Report
from tracking.batches.fields import RowsField
from tracking.batches.models import KEPT
from tracking.models import Run
from tracking.views.shared import number

LISTED = 20
MOST_FIGURES = 24
MOST_RULES = 50
CASES_PER_PAGE = 20
DIFFERENCES_PER_PAGE = 20


class RunsForm(forms.Form):
    runs = forms.IntegerField(
        label="How many of the latest runs",
        initial=running.USUAL_RUNS,
        min_value=1,
        max_value=running.MOST_RUNS,
    )
    without_trials = forms.BooleanField(label="Leave out trial runs of drafts", required=False)


class FileForm(forms.Form):
    file = RowsField()


@ruleset_view(post=Can.RUN)
def index(request: Request, ruleset: Ruleset) -> HttpResponseBase:
    of_runs = RunsForm(request.POST if "runs" in request.POST else None)
    uploading = request.method == "POST" and not of_runs.is_bound
    of_file = FileForm(request.POST, request.FILES) if uploading else FileForm()
    problems = []
    try:
        if of_runs.is_valid():
            given = of_runs.cleaned_data
            return redirect(
                running.start_on_runs(ruleset, request.user, given["runs"], not given["without_trials"])
            )
        if of_file.is_valid():
            file = of_file.cleaned_data["file"]
            return redirect(running.start_on_file(ruleset, request.user, file.name, file.read()))
    except RulesError as error:
        problems = error.problems
    except RulewrightError as error:
        (of_runs if of_runs.is_bound else of_file).add_error(None, str(error))
    context = {"of_runs": of_runs, "of_file": of_file, "problems": problems}
    return _page(request, ruleset, "index.html", context | {"backtests": _all(ruleset)[:LISTED]})


@ruleset_view()
def offer(request: Request, ruleset: Ruleset) -> HttpResponse:
    """For the pages that publish: what a backtest of that very text found, or a button to start one."""
    digest = typed(request, "digest") or ruleset.digest
    found = _all(ruleset).filter(draft__digest=digest, live=ruleset.live_id)
    context = {
        "backtest": found.filter(state__in=[*Backtest.UNDER_WAY, Backtest.State.DONE]).first(),
        "is_draft": digest == ruleset.digest,
        "runs": Run.objects.filter(ruleset=ruleset)[: running.USUAL_RUNS].count(),
    }
    return _page(request, ruleset, "parts.html#offer", context)


@ruleset_view(post=Can.RUN)
def show(request: Request, ruleset: Ruleset, pk: int) -> HttpResponseBase:
    backtest = get_object_or_404(_all(ruleset), pk=pk)
    may_end = running.may_end(backtest, request.user)
    if request.method == "POST":
        if not may_end:
            raise PermissionDenied
        if "delete" not in request.POST:
            running.cancel(backtest)
            return redirect(backtest)
        backtest.delete()
        messages.success(request, "Deleted the backtest.")
        return redirect("tracking:backtests", ruleset.slug)
    context: dict[str, Any] = {"backtest": backtest, "tally": backtest.tally, "may_end": may_end}
    if not backtest.is_over:
        return _page(request, ruleset, "backtest.html" + "#progress" * wants_fragment(request), context)
    if wants_fragment(request):
        return HttpResponseClientRefresh()
    return _page(
        request, ruleset, "backtest.html", context | _findings(request, Report(backtest, request.user))
    )


@ruleset_view()
def case(request: Request, ruleset: Ruleset, pk: int, case_pk: int) -> HttpResponseBase:
    backtest = get_object_or_404(_all(ruleset), pk=pk)
    report, changed = Report(backtest, request.user), get_object_or_404(backtest.cases, pk=case_pk)
    with refusal_as_toast(request):
        closeup, others = Closeup(report, changed), report.cases(typed(request, "only"))
        page = paged(request, list(enumerate(closeup.differences)), DIFFERENCES_PER_PAGE)
        chosen = next((entry for entry in page if entry[0] == number(request, "why")), next(iter(page), None))
        context = {
            "backtest": backtest,
            "report": report,
            "case": changed,
            "closeup": closeup,
            "page": page,
            "rows": [(index, report.worded(difference)) for index, difference in page],
            "chosen": chosen and chosen[0],
            "subject": chosen and report.worded(chosen[1]),
            "accounts": chosen and closeup.accounts(chosen[1]),
            "previous": others.filter(pk__lt=changed.pk).last(),
            "next": others.filter(pk__gt=changed.pk).first(),
        }
        return _page(request, ruleset, "case.html", context)
    return redirect(backtest)


def _findings(request: Request, report: Report) -> dict[str, Any]:
    tally, outputs, rules, only = report.tally, report.outputs, report.rules, typed(request, "only")
    page = paged(request, report.cases(only), CASES_PER_PAGE)
    return {
        "report": report,
        "share": share(tally.changed, tally.compared),
        "changed_size": size(tally.changed, tally.compared),
        "failing_size": size(tally.newly_failing, tally.compared),
        "figures": [Figure(output) for output in outputs[:MOST_FIGURES]],
        "more_outputs": [output for output in outputs[MOST_FIGURES:] if output.changed],
        "rules": [(rule, size(rule.changed, tally.changed)) for rule in rules[:MOST_RULES]],
        "more_rules": len(rules[MOST_RULES:]),
        "only": only.partition(":")[2],
        "page": page,
        "cases": [(case, told := report.first_differences(case), case.how_many - len(told)) for case in page],
    }


def _all(ruleset: Ruleset) -> QuerySet[Backtest]:
    related = Backtest.objects.select_related("ruleset__live", "live", "draft", "owner")
    return related.filter(ruleset=ruleset).defer("draft__text", "draft__vocabularies")


def _page(request: Request, ruleset: Ruleset, template: str, context: dict[str, Any]) -> HttpResponse:
    frame = {"ruleset": ruleset, "tab": "try it", "trial": "backtest", "days": KEPT.days}
    return render(request, f"tracking/backtests/{template}", frame | context)
