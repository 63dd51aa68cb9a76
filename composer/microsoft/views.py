"""Uploading BRL, the report of an import, and the export."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from composer.access import Can, Request, can_edit, require, ruleset_view
from composer.microsoft import services
from composer.microsoft.models import Import
from composer.models import Ruleset
from composer.services import drafts
from composer.services.errors import Refused
from composer.views.common import attachment, refusal_as_toast, typed
from engine.brl.importing import MAX_BYTES


def upload(request: Request) -> HttpResponse:
    require(request.user, Can.CREATE)
    context = {}
    if request.method == "POST":
        files = request.FILES.getlist("files")
        try:
            if not files:
                raise Refused("Choose at least one file.")
            if sum(each.size or 0 for each in files) > MAX_BYTES:
                raise Refused(f"At most {MAX_BYTES // 1_000_000} MB are imported at once.")
            stored = services.import_files([(str(each), each.read()) for each in files], request.user)
        except Refused as refusal:
            context["refusal"] = refusal
        else:
            return redirect(stored[-1].ruleset.url("import-report"))
    return render(request, "composer/microsoft/upload.html", context)


@ruleset_view()
def report(request: Request, ruleset: Ruleset, pk: int | None = None) -> HttpResponse:
    imports = ruleset.imports.defer("text", "xml")
    shown = (imports if pk is None else imports.filter(pk=pk)).first()
    if shown is None:
        raise Http404
    together = Import.objects.filter(at=shown.at, by=shown.by) | ruleset.imports.all()
    context = {
        "ruleset": ruleset,
        "tab": "history",
        "shown": shown,
        "report": shown.report,
        "still_blocked": bool(shown.report.blocking and drafts.problems(ruleset)),
        "offers": services.nesting_offers(ruleset),
        "others": together.exclude(pk=shown.pk).defer("text", "xml").select_related("ruleset"),
        "editable": can_edit(request, ruleset),
    }
    return render(request, "composer/microsoft/report.html", context)


@ruleset_view()
def imported_text(request: Request, ruleset: Ruleset, pk: int) -> HttpResponse:
    record = get_object_or_404(ruleset.imports, pk=pk)
    return attachment(f"{ruleset.slug}-{record.version or 'imported'}{ruleset.suffix}", record.text)


@require_POST
@ruleset_view()
def nest(request: Request, ruleset: Ruleset) -> HttpResponse:
    with refusal_as_toast(request):
        holder = typed(request, "holder")
        services.nest(ruleset, holder, request.user)
        messages.success(request, f"Rules now combine only the facts of one {holder}.")
    return redirect(ruleset.url("import-report") if ruleset.imports.exists() else ruleset)


@ruleset_view()
def export(request: Request, ruleset: Ruleset, number: int | None = None) -> HttpResponse:
    """Says what the file would lack, before it is downloaded."""
    version = None if number is None else get_object_or_404(ruleset.versions, number=number)
    context: dict[str, object] = {
        "ruleset": ruleset,
        "version": version,
        "tab": "versions" if version else "text",
    }
    try:
        context["exported"] = exported = services.exported(ruleset, version)
    except Refused as refusal:
        context["refusal"] = refusal
    else:
        if "download" in request.GET:
            return attachment(f"{ruleset.slug}{f'-v{number}' if version else ''}.xml", exported.xml)
    return render(request, "composer/microsoft/export.html", context)
