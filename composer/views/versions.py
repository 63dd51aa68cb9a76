"""Publishing, approving, rolling back and comparing."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from composer.access import Can, Request, require, ruleset_view
from composer.models import PublishRequest, Ruleset, Version
from composer.services import drafts, shared, versions
from composer.services.comparing import Change
from composer.services.errors import Refused
from composer.services.formats import format_of
from composer.services.pieces import digest_of
from composer.views.common import attachment, paged, posted_number, refusal_as_toast, typed

PER_PAGE = 30
CHANGES_PER_PAGE = 100


@ruleset_view()
def index(request: Request, ruleset: Ruleset) -> HttpResponse:
    page = paged(request, ruleset.versions.all(), PER_PAGE)
    context = {"ruleset": ruleset, "page": page, **_choices(ruleset, *_usual_pair(ruleset))}
    if waiting := PublishRequest.objects.filter(ruleset=ruleset).first():
        context |= {"waiting": waiting, "changes": _since_live(ruleset, waiting.source.text)}
    return render(request, "composer/versions.html", context)


@ruleset_view()
def publish(request: Request, ruleset: Ruleset) -> HttpResponse:
    """An author may ask for approval. Only a publisher may publish without it."""
    require(request.user, Can.EDIT if ruleset.requires_approval else Can.PUBLISH)
    note = typed(request, "note")
    if request.method == "POST":
        with refusal_as_toast(request):
            outcome = versions.publish(ruleset, request.user, note, request.POST.get("digest"))
            messages.success(request, versions.news_of(outcome))
            return redirect(ruleset.url("versions"))
    text = drafts.text_of(ruleset)
    context = {
        "ruleset": ruleset,
        "tab": "versions",
        "publishing": True,
        "note": note,
        "digest": digest_of(text),
        "problems": format_of(ruleset).problems_in(text),
        "changes": _since_live(ruleset, text),
    }
    return render(request, "composer/publish.html", context)


@require_POST
@ruleset_view()
def answer(request: Request, ruleset: Ruleset, pk: int) -> HttpResponse:
    with refusal_as_toast(request):
        waiting = PublishRequest.objects.filter(ruleset=ruleset, pk=pk).first()
        if not waiting:
            raise Refused(versions.ALREADY_ANSWERED)
        if waiting.requested_by != request.user:
            require(request.user, Can.PUBLISH)
        if "approve" in request.POST:
            messages.success(request, f"{versions.approve(waiting, request.user)} is live.")
        else:
            versions.decline(waiting, request.user, typed(request, "reason"))
            messages.success(request, "The request is closed. Nothing was published.")
    return redirect(ruleset.url("versions"))


@ruleset_view()
def show(request: Request, ruleset: Ruleset, number: int) -> HttpResponse:
    context = {"ruleset": ruleset, "tab": "versions", "version": _version(ruleset, number)}
    return render(request, "composer/version.html", context)


@ruleset_view()
def download(request: Request, ruleset: Ruleset, number: int) -> HttpResponse:
    return attachment(
        f"{ruleset.slug}-v{number}{ruleset.suffix}", shared.file_text(_version(ruleset, number))
    )


@require_POST
@ruleset_view(post=Can.PUBLISH)
def make_live(request: Request, ruleset: Ruleset, number: int) -> HttpResponse:
    with refusal_as_toast(request):
        versions.make_live(_version(ruleset, number), request.user)
        messages.success(request, f"Version {number} is live. The draft is as it was.")
    return redirect(ruleset.url("versions"))


@require_POST
@ruleset_view()
def copy_to_draft(request: Request, ruleset: Ruleset, number: int) -> HttpResponse:
    with refusal_as_toast(request):
        versions.copy_to_draft(_version(ruleset, number), request.user, posted_number(request, "revision"))
        messages.success(request, f"The draft is now a copy of version {number}.")
    return redirect(ruleset)


@ruleset_view()
def comparison(request: Request, ruleset: Ruleset) -> HttpResponse:
    old, new = _usual_pair(ruleset)
    old, new = request.GET.get("from", old), request.GET.get("to", new)
    changes = format_of(ruleset).compare(versions.text_named(ruleset, old), versions.text_named(ruleset, new))
    page = paged(request, changes, CHANGES_PER_PAGE)
    context = {"ruleset": ruleset, "tab": "versions", "page": page, **_choices(ruleset, old, new)}
    return render(request, "composer/compare.html", context)


def _version(ruleset: Ruleset, number: int) -> Version:
    return get_object_or_404(ruleset.versions, number=number)


def _since_live(ruleset: Ruleset, text: str) -> list[Change]:
    return format_of(ruleset).compare(ruleset.live.source.text if ruleset.live else "", text)


def _usual_pair(ruleset: Ruleset) -> tuple[str, str]:
    """What the draft would change, or failing that what the live version changed."""
    if not ruleset.live:
        return "nothing", "draft"
    live = ruleset.live.number
    return (
        (str(live), "draft") if ruleset.has_unpublished_changes or live == 1 else (str(live - 1), str(live))
    )


def _choices(ruleset: Ruleset, old: str, new: str) -> dict[str, object]:
    choices = {"draft": "Draft"}
    if PublishRequest.objects.filter(ruleset=ruleset).exists():
        choices["request"] = "Waiting for approval"
    for key, number in ruleset.versions.values_list("pk", "number"):
        choices[str(number)] = f"Version {number}" + (" (live)" if key == ruleset.live_id else "")
    choices["nothing"] = f"An empty {ruleset.noun}"
    return {
        "choices": choices,
        "old": old,
        "new": new,
        "old_name": choices.get(old),
        "new_name": choices.get(new),
    }
