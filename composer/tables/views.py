"""The list of tables and reference data, and the page that edits one."""

from typing import Any

import msgspec
from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from composer.access import Can, Request, can_edit, draft_changed, ruleset_view, wants_fragment
from composer.models import Declaration, Ruleset
from composer.services import compiled, drafts
from composer.services.errors import Conflict, Refused
from composer.tables import exchange, grids
from composer.tables.analysis import CellError, TableAnalysis, analyse
from composer.tables.forms import POLICIES, GridForm
from composer.tables.headings import Headings
from composer.tables.stored import GridKind, route_of, stored
from composer.views.common import posted_revision, refusal_as_toast, typed
from engine.errors import InputError
from engine.facts.sheets.writing import Format
from engine.language import model as m
from engine.language.vocabulary import Vocabulary
from engine.regions.coverage import MOST_KEPT

LISTED_ERRORS = 20


@ruleset_view()
def index(request: Request, ruleset: Ruleset) -> HttpResponse:
    tables, data = (
        [(row, drafts.node_of(row)) for row in stored(ruleset, kind)] for kind in (m.Table, m.Data)
    )
    context = {"ruleset": ruleset, "tables": tables, "data": data, "can_edit": can_edit(request, ruleset)}
    return render(request, "composer/tables/index.html", context)


@ruleset_view()
def edit(request: Request, ruleset: Ruleset, kind: GridKind, pk: int = 0) -> HttpResponse:
    """`pk` is 0 for a new one."""
    if request.method == "POST":
        return _save(request, ruleset, kind, pk)
    row = get_object_or_404(stored(ruleset, kind), pk=pk) if pk else None
    with refusal_as_toast(request):
        return _page(request, ruleset, pk, _node(kind, row), revision=row.revision if row else 0)
    return redirect("composer:text", ruleset.slug)


def _node(kind: GridKind, row: Declaration | None) -> m.Grid:
    return grids.stored_node(row) if row else grids.blank(kind)


def _page(request: Request, ruleset: Ruleset, pk: int, node: m.Grid, **context: Any) -> HttpResponse:
    route = "table" if isinstance(node, m.Table) else "data"
    context |= {"ruleset": ruleset, "tab": "tables", "pk": pk, "node": node, "route": route}
    if wants_fragment(request):
        return render(request, "composer/tables/grid.html#outcome", context)
    names = Vocabulary(
        [each for each in compiled.vocabulary(ruleset).declarations if not isinstance(each, m.Data)]
    )
    context |= {
        "grid": request.POST.get("grid") or msgspec.json.encode(grids.grid_of(node)).decode(),
        "suggestions": Headings(node, (), names).suggestions,
        "types": list(names.types),
        "policies": POLICIES,
        "can_edit": can_edit(request, ruleset),
    }
    return render(request, "composer/tables/grid.html", context)


def _save(request: Request, ruleset: Ruleset, kind: GridKind, pk: int) -> HttpResponse:
    """One that somebody deleted meanwhile is saved as a new one."""
    row, node = stored(ruleset, kind).filter(pk=pk).first(), _node(kind, None)
    revision = posted_revision(request)
    try:
        node = grids.filled(*GridForm(request.POST).applied(_node(kind, row)))
        if not typed(request, "name"):
            raise Refused("Give it a name first.")
        saved = grids.save(ruleset, row, node, request.user, revision)
    except Conflict as conflict:
        return _page(request, ruleset, pk, node, revision=revision, conflict=conflict, text=node.source)
    except Refused as refusal:
        return _page(request, ruleset, pk, node, revision=revision, refusal=refusal)
    messages.success(request, f"Saved {saved.label}.")
    if row and wants_fragment(request):
        return draft_changed(_page(request, ruleset, pk, node, revision=saved.revision))
    response = redirect(f"composer:{route_of(saved)}", ruleset.slug, saved.pk)
    return HttpResponseClientRedirect(response["Location"]) if request.htmx else response


@require_POST
@ruleset_view(post=Can.VIEW)
def check(request: Request, ruleset: Ruleset, kind: GridKind, pk: int) -> HttpResponse:
    row = stored(ruleset, kind).filter(pk=pk).first()
    context: dict[str, Any] = {"can_edit": can_edit(request, ruleset), "is_table": kind is m.Table}
    try:
        node, grid = GridForm(request.POST).applied(_node(kind, row))
        if not any(grid.header) and not grid.rows:
            return render(request, "composer/tables/analysis.html#blank", context)
        node = grids.filled(node, grid)
        analysis = analyse(node, grids.surroundings(ruleset, node, row))
        context |= {"node": node, "new_fact": grids.missing_fact(ruleset, node)}
    except Refused as refusal:
        analysis = TableAnalysis([CellError(str(refusal))])
    context |= {
        "analysis": analysis,
        "marks": msgspec.json.encode(analysis).decode(),
        "most": MOST_KEPT,
        "errors": analysis.errors[:LISTED_ERRORS],
        "inner_gaps": [(index, gap) for index, gap in enumerate(analysis.gaps) if gap.inner],
        "outer_gaps": [(index, gap) for index, gap in enumerate(analysis.gaps) if not gap.inner],
    }
    return render(request, "composer/tables/analysis.html", context)


@require_POST
@ruleset_view()
def read_file(request: Request, ruleset: Ruleset, kind: GridKind, pk: int) -> HttpResponse:
    """Gives the page the cells of a file or of pasted text. Nothing is saved."""
    try:
        node, grid = GridForm(request.POST).applied(_node(kind, None))
        if (file := request.FILES.get("file")) is None:
            raise Refused("Choose a CSV or XLSX file.")
        headings = Headings(node, grid.header, Vocabulary(compiled.vocabulary(ruleset).declarations))
        found = exchange.imported(file.open(), str(file.name), node, headings)
    except (Refused, InputError) as error:
        return JsonResponse({"error": str(error)})
    return JsonResponse({"header": found.header, "rows": found.rows, "guessed": headings.guessed})


@ruleset_view()
def export(request: Request, ruleset: Ruleset, kind: GridKind, pk: int, format: Format) -> HttpResponse:
    row = get_object_or_404(stored(ruleset, kind), pk=pk)
    try:
        return exchange.exported(grids.stored_node(row), format)
    except (Refused, InputError) as error:
        messages.error(request, f"Nothing was exported: {error}")
    return redirect("composer:tables", ruleset.slug)


@require_POST
@ruleset_view()
def delete(request: Request, ruleset: Ruleset, kind: GridKind, pk: int) -> HttpResponse:
    row = get_object_or_404(stored(ruleset, kind), pk=pk)
    with refusal_as_toast(request):
        drafts.delete(row, request.user)
        messages.success(request, f"Deleted {row.label}. History can restore it.")
    return redirect("composer:tables", ruleset.slug)
