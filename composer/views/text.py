"""The whole draft as one text."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from composer.access import Request, draft_changed, ruleset_view, wants_fragment
from composer.forms import UploadForm
from composer.microsoft import services as importing
from composer.models import Ruleset
from composer.services import drafts
from composer.services.errors import Conflict, Refused
from composer.services.formats import format_of
from composer.views.common import attachment, posted_revision, refusal_as_toast


@ruleset_view()
def edit(request: Request, ruleset: Ruleset) -> HttpResponse:
    if request.method != "POST":
        return _page(request, ruleset, text=drafts.text_of(ruleset))
    text = request.POST.get("text", "")
    revision = posted_revision(request)
    try:
        drafts.replace(ruleset, text, request.user, revision)
    except Conflict as conflict:
        return _page(request, ruleset, text=text, revision=revision, unsaved=True, conflict=conflict)
    except Refused as refusal:
        return _page(request, ruleset, text=text, revision=revision, unsaved=True, refusal=refusal)
    messages.success(request, "Saved the draft.")
    return draft_changed(_page(request, ruleset, text=text))


@ruleset_view()
def problems(request: Request, ruleset: Ruleset) -> HttpResponse:
    return render(
        request, "composer/problems.html", {"ruleset": ruleset, "problems": drafts.problems(ruleset)}
    )


@require_POST
@ruleset_view()
def upload(request: Request, ruleset: Ruleset) -> HttpResponse:
    """Opens the file in the editor, with what saving it would change."""
    form = UploadForm(request.POST, request.FILES)
    with refusal_as_toast(request):
        if not form.is_valid():
            raise Refused(form.errors["file"][0])
        text, file, report = form.cleaned_data["file"], request.FILES["file"], None
        if importing.is_brl(text):
            imported = importing.converted((str(file), text), ruleset)
            text, report = imported.text, imported.report
        changes = format_of(ruleset).compare(drafts.text_of(ruleset), text)
        return _page(request, ruleset, text=text, unsaved=True, upload=file, changes=changes, report=report)
    return redirect(ruleset.url("text"))


@ruleset_view()
def download(request: Request, ruleset: Ruleset) -> HttpResponse:
    return attachment(ruleset.slug + ruleset.suffix, drafts.text_of(ruleset))


def _page(request: Request, ruleset: Ruleset, **context: Any) -> HttpResponse:
    whole = "flows/text.html" if ruleset.is_flow else "composer/text.html"
    template = "composer/text.html#outcome" if wants_fragment(request) else whole
    return render(
        request, template, {"ruleset": ruleset, "tab": "text", "revision": ruleset.revision, **context}
    )
