from collections import Counter
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from composer.access import Can, Request, require, ruleset_view
from composer.models import Ruleset
from composer.services import compiled
from composer.services.errors import Conflict, Refused
from composer.views.common import attachment, paged, posted_number, refusal_as_toast
from engine.errors import RulesError, RulewrightError
from engine.facts.files import decoded
from engine.facts.sheets.values import text_of
from engine.testing.calls import call_text
from engine.testing.judging import Check
from engine.testing.model import Expectations
from engine.testing.reading import MAX_LENGTH, SUFFIX
from engine.tracing.phrases import show
from engine.wording import counted
from tracking.models import Run
from tracking.needs import needs_of
from tracking.testing import services
from tracking.testing.forms import BLANK, SavedTestForm
from tracking.testing.models import StoredTest
from tracking.testing.results import results_of
from tracking.testing.sight import Sight, sights

PER_PAGE = 50
MOST_OFFERED = 1000
_ORDER = ["failed", "not run", "skipped", "passed"]


@ruleset_view()
def index(request: Request, ruleset: Ruleset) -> HttpResponse:
    context = _standing(request, ruleset)
    page = paged(request, context["tests"], PER_PAGE)
    return _page(request, ruleset, "index.html", context | {"page": page})


@ruleset_view()
def status(request: Request, ruleset: Ruleset) -> HttpResponse:
    """The badge that every page of the ruleset fetches after a save, or the publish page's summary."""
    part = "summary" if "summary" in request.GET else "badge"
    return _page(request, ruleset, f"parts.html#{part}", _standing(request, ruleset))


@ruleset_view()
def new(request: Request, ruleset: Ruleset) -> HttpResponseBase:
    require(request.user, Can.EDIT)
    form = SavedTestForm(needs_of(ruleset), BLANK, 0, request.POST or None)
    if form.is_valid():
        try:
            row = services.add(ruleset, form.cleaned_data["test"], request.user)
        except RulewrightError as error:
            form.add_error(None, str(error))
        else:
            with suppress(Refused):
                services.accept(ruleset, [row] * (row.test.expect == Expectations()), request.user)
            messages.success(request, "Saved the test.")
            return redirect(row)
    return _editor(request, ruleset, form, None)


@ruleset_view()
def edit(request: Request, ruleset: Ruleset, pk: int) -> HttpResponseBase:
    row = _row(ruleset, pk)
    sight = services.look_at(row, request.user)
    data = request.POST.copy() if request.POST else None
    form = SavedTestForm(needs_of(ruleset), sight.test, row.revision, data, locked=bool(sight.veil))
    if data and form.is_valid():
        try:
            services.change(row, form.cleaned_data["test"], request.user, form.cleaned_data["revision"])
        except Conflict as conflict:
            data["revision"] = str(conflict.revision)
            form.add_error(None, f"{conflict} Save again to put yours in its place.")
        except RulewrightError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "Saved the test.")
            return redirect(row)
    return _editor(request, ruleset, form, sight)


@require_POST
@ruleset_view()
def from_run(request: Request, ruleset: Ruleset) -> HttpResponseBase:
    run = get_object_or_404(Run, ruleset=ruleset, pk=posted_number(request, "run"))
    with refusal_as_toast(request):
        row = services.add_from_run(run, request.user)
        messages.info(request, "Saved as a test. It expects what this run gave.")
        return redirect(row)
    return redirect(run)


@require_POST
@ruleset_view()
def accept(request: Request, ruleset: Ruleset, pk: int | None = None) -> HttpResponseBase:
    chosen = [_row(ruleset, pk)] if pk else services.every_test(ruleset)
    with refusal_as_toast(request):
        if request.POST.get("digest") != ruleset.digest:
            raise Refused(f"{ruleset.updated_by} changed the draft meanwhile. Look over the results again.")
        messages.info(request, f"Updated {counted(services.accept(ruleset, chosen, request.user), 'test')}.")
    return redirect(chosen[0]) if pk else redirect("tracking:tests", ruleset.slug)


@require_POST
@ruleset_view()
def delete(request: Request, ruleset: Ruleset, pk: int) -> HttpResponseBase:
    row = _row(ruleset, pk)
    with refusal_as_toast(request):
        services.delete(row, request.user)
        messages.info(request, f"Deleted the test “{row}”.")
    return redirect("tracking:tests", ruleset.slug)


@require_POST
@ruleset_view(post=Can.RUN)
def trace(request: Request, ruleset: Ruleset, pk: int) -> HttpResponseBase:
    row = _row(ruleset, pk)
    try:
        return redirect(services.recorded_run(row, request.user))
    except RulewrightError as error:
        messages.error(request, str(error))
        return redirect(row)


@ruleset_view()
def file(request: Request, ruleset: Ruleset) -> HttpResponseBase:
    if request.method != "POST":
        return attachment(ruleset.slug + SUFFIX, services.exported(ruleset, request.user))
    try:
        if "file" not in request.FILES:
            raise Refused("Choose a file first.")
        text = decoded(request.FILES["file"].read(4 * MAX_LENGTH))  # type: ignore[union-attr]
        messages.info(request, f"Imported {counted(services.take_in(ruleset, text, request.user), 'test')}.")
    except RulewrightError as error:
        messages.error(request, f"Nothing was imported: {error}")
    return redirect("tracking:tests", ruleset.slug)


def _row(ruleset: Ruleset, pk: int) -> StoredTest:
    return get_object_or_404(ruleset.saved_tests, pk=pk)


def _standing(request: Request, ruleset: Ruleset) -> dict[str, Any]:
    stored = services.every_test(ruleset)
    results = results_of(ruleset, stored)
    tests = sorted(sights(request.user, ruleset, stored, results), key=lambda each: _ORDER.index(each.state))
    counts = Counter(each.state for each in tests)
    return {"tests": tests, "results": results, "counts": dict(counts), "problems": results.problems}


def _editor(request: Request, ruleset: Ruleset, form: SavedTestForm, sight: Sight | None) -> HttpResponse:
    context = {"form": form, "sheet": form.sheet, "sight": sight, "rule_names": _rule_names(ruleset)}
    if sight:
        context["checks"] = [(check, *_sides(check)) for check in sight.checks]
        context["answers"] = [
            f"{call_text({'action': each.function} | ({} if each.args is None else {'args': each.args}))}"
            f" gives {text_of(each.returns)}"
            for each in form.before.answers
            if form.locked or each.args is not None
        ]
    return _page(request, ruleset, "test.html", context)


def _sides(check: Check) -> list[str]:
    """What was expected and what happened, in words."""
    sides = (check.expected, check.actual)
    match check.kind:
        case "value":
            return list(map(show, sides))
        case "rule":
            return ["fires" if fired else "does not fire" for fired in sides]
        case "call":
            return [call_text(call) if call else "no such call" for call in sides]
    return [message or "none" for message in sides]


def _rule_names(ruleset: Ruleset) -> list[str]:
    try:
        program = compiled.ruleset_of(results_of(ruleset, []).source).program
    except RulesError:
        return []
    return [*(table.name for table in program.tables), *(rule.name for rule in program.rules)][:MOST_OFFERED]


def _page(request: Request, ruleset: Ruleset, template: str, context: dict[str, Any]) -> HttpResponse:
    frame = {"ruleset": ruleset, "tab": "try it", "trial": "saved tests"}
    return render(request, f"tracking/testing/{template}", frame | context)
