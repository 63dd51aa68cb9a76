"""The list of vocabularies, who uses one, and the ones that a ruleset uses."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from composer.access import Can, Request, can_edit, require, ruleset_view
from composer.forms import NewRulesetForm, RulesFileField
from composer.microsoft import services as importing
from composer.models import Ruleset, Version
from composer.services import drafts, shared
from composer.views.common import posted_number, refusal_as_toast
from composer.views.rulesets import created
from composer.vocabularies import services
from engine.language.printer import quote
from engine.wording import counted


class NewVocabularyForm(NewRulesetForm):
    file = RulesFileField(
        label="Start from a .vocabulary file, or from Microsoft's XML",
        required=False,
        help_text="Optional. It can give the name too.",
        widget=forms.FileInput({"accept": ".vocabulary,.txt,.xml"}),
    )


def new(request: Request) -> HttpResponse:
    require(request.user, Can.CREATE)
    form = NewVocabularyForm(request.POST, request.FILES) if request.method == "POST" else NewVocabularyForm()
    if form.is_valid():
        given = form.cleaned_data
        text = given["file"] or f"VOCABULARY {quote(given['name'])}\n"
        if not importing.is_brl(text) and not shared.is_vocabulary(text):
            form.add_error(None, "This file is no vocabulary: it has no line that starts with VOCABULARY.")
        elif response := created(request, form, text):
            return response
    return render(request, "composer/vocabularies/new.html", {"form": form})


@ruleset_view()
def users(request: Request, ruleset: Ruleset) -> HttpResponse:
    if not ruleset.is_vocabulary:
        raise Http404
    context = {"ruleset": ruleset, "usages": services.usages_of(ruleset)}
    return render(request, "composer/vocabularies/users.html", context)


@ruleset_view()
def used(request: Request, ruleset: Ruleset) -> HttpResponse:
    usages = services.usages_in(ruleset)
    offered = Ruleset.objects.filter(is_vocabulary=True, archived=False, live__isnull=False)
    context = {
        "ruleset": ruleset,
        "tab": "facts",
        "usages": usages,
        "offered": offered.exclude(name__in=[each.row.name for each in usages]).select_related("live"),
        "editable": can_edit(request, ruleset) and not ruleset.is_vocabulary,
    }
    return render(request, "composer/vocabularies/used.html", context)


@require_POST
@ruleset_view()
def use(request: Request, ruleset: Ruleset) -> HttpResponse:
    published = Version.objects.filter(ruleset__is_vocabulary=True)
    version = get_object_or_404(published, pk=posted_number(request, "version"))
    with refusal_as_toast(request):
        broken = len(services.use(ruleset, version, request.user))
        news = f"The draft now uses version {version.number} of “{version.ruleset}”."
        if broken:
            messages.warning(request, f"{news} It has {counted(broken, 'new error')} to correct.")
            return redirect(ruleset)
        messages.success(request, news)
    return redirect(ruleset.url("vocabularies"))


@require_POST
@ruleset_view()
def drop(request: Request, ruleset: Ruleset, pk: int) -> HttpResponse:
    row = get_object_or_404(ruleset.others, pk=pk, keyword="USE")
    with refusal_as_toast(request):
        drafts.delete(row, request.user)
        messages.success(request, f"The draft no longer uses “{row.name}”. History can restore it.")
    return redirect(ruleset.url("vocabularies"))
