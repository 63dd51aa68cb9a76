"""The list of rulesets, a new one, and one's settings."""

from copy import copy

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from composer.access import Can, Request, require, ruleset_view, wants_fragment
from composer.forms import NewRulesetForm, SettingsForm
from composer.microsoft import services as importing
from composer.models import Flow, Ruleset
from composer.services import rulesets
from composer.services.errors import Refused
from composer.views.common import holding, paged, refusal_as_toast, typed

PER_PAGE = 48


def index(request: Request, model: type[Ruleset] = Ruleset, vocabularies: bool = False) -> HttpResponse:
    if not request.user.has_perm(Can.VIEW):
        return render(request, "composer/no_role.html")
    search, archived = typed(request, "q"), "archived" in request.GET
    of_kind = model.objects.filter(is_vocabulary=vocabularies)
    found = (
        of_kind.filter(holding(search, "name", "description"), archived=archived)
        .select_related("live", "publish_request")
        .annotate(rule_count=Count("rules"))
        .order_by("name", "pk")
    )
    context = {
        "page": paged(request, found, PER_PAGE),
        "search": search,
        "archived": archived,
        "noun": "vocabulary" if vocabularies else model._meta.verbose_name,
        "plural": "vocabularies" if vocabularies else model._meta.verbose_name_plural,
        "any_archived": of_kind.filter(archived=True).exists(),
    }
    whole = "flows/index.html" if model is Flow else "composer/rulesets.html"
    whole = "composer/vocabularies/index.html" if vocabularies else whole
    return render(request, "composer/rulesets.html#found" if wants_fragment(request) else whole, context)


def new(request: Request) -> HttpResponse:
    require(request.user, Can.CREATE)
    form = NewRulesetForm(request.POST, request.FILES) if request.method == "POST" else NewRulesetForm()
    if form.is_valid() and (response := created(request, form, form.cleaned_data["file"])):
        return response
    return render(request, "composer/new.html", {"form": form})


def created(request: Request, form: NewRulesetForm, text: str) -> HttpResponse | None:
    """Leads to the new ruleset or vocabulary. A refusal becomes the form's error instead."""
    given, file_name = form.cleaned_data, str(request.FILES.get("file", ""))
    try:
        made = importing.create(
            given["name"], text, request.user, file_name, description=given["description"]
        )
    except Refused as refusal:
        form.add_error(None, str(refusal))
        return None
    messages.success(request, f"Created “{made}”.")
    return redirect(made.url("import-report") if importing.is_brl(text) else made)


@ruleset_view()
def status(request: Request, ruleset: Ruleset) -> HttpResponse:
    return render(request, "composer/ruleset_frame.html#heading", {"ruleset": ruleset})


@ruleset_view()
def settings(request: Request, ruleset: Ruleset) -> HttpResponse:
    # A copy, because a form writes to its instance even what is then refused.
    form = SettingsForm(request.POST or None, instance=copy(ruleset))
    if form.is_valid():
        try:
            rulesets.configure(ruleset, request.user, **form.changes)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, "Saved the settings.")
            return redirect(ruleset.url("settings"))
    return render(request, "composer/settings.html", {"ruleset": ruleset, "form": form})


@require_POST
@ruleset_view(post=Can.PUBLISH)
def archive(request: Request, ruleset: Ruleset) -> HttpResponse:
    with refusal_as_toast(request):
        rulesets.set_archived(ruleset, request.user, request.POST.get("archived") == "true")
        messages.success(request, f"“{ruleset}” is {'archived' if ruleset.archived else 'back in use'}.")
    return redirect(ruleset.url("settings"))
