"""The audit log: who changed what, and when."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from composer.access import Request, ruleset_view, wants_fragment
from composer.models import AuditEntry, Ruleset
from composer.services import drafts
from composer.services.comparing import Change
from composer.services.formats import format_of
from composer.views.common import holding, paged, refusal_as_toast, typed

PER_PAGE = 50


@ruleset_view()
def index(request: Request, ruleset: Ruleset) -> HttpResponse:
    search = typed(request, "q")
    found = (
        ruleset.audit.filter(holding(search, "subject", "actor", "note"))
        .defer("before", "after")
        .annotate(has_texts=~Q(before="", after=""))
    )
    page = paged(request, found, PER_PAGE)
    template = "composer/history.html" + ("#found" if wants_fragment(request) else "")
    return render(request, template, {"ruleset": ruleset, "page": page, "search": search})


@ruleset_view()
def change(request: Request, ruleset: Ruleset, pk: int) -> HttpResponse:
    entry = get_object_or_404(ruleset.audit, pk=pk)
    whole = entry.subject in (AuditEntry.DRAFT, AuditEntry.RULESET)
    changes = (
        format_of(ruleset).compare(entry.before, entry.after)
        if whole
        else [Change(entry.subject, entry.before, entry.after)]
    )
    return render(
        request, "composer/history.html#change", {"ruleset": ruleset, "entry": entry, "changes": changes}
    )


@require_POST
@ruleset_view()
def restore(request: Request, ruleset: Ruleset, pk: int) -> HttpResponse:
    entry = get_object_or_404(ruleset.audit, pk=pk)
    with refusal_as_toast(request):
        drafts.put_back(entry, request.user)
        messages.success(request, f"Restored {entry.subject}.")
    return redirect(ruleset.url("history"))
