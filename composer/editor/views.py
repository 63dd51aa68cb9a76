from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from composer.access import Can, Request, can_edit, draft_changed, ruleset_view, wants_fragment
from composer.editor import builder, completion
from composer.editor.checking import Finding, Surroundings, findings
from composer.explorer.changes import guarded
from composer.models import Rule, Ruleset
from composer.services import compiled, drafts
from composer.services.errors import Conflict, Refused
from composer.services.pieces import cut
from composer.views.common import posted_revision, refusal_as_toast
from engine.errors import RulesError
from engine.language import model as m
from engine.language.checker import diagnose
from engine.language.parser import parse_declaration
from engine.language.splitting import normalize
from engine.language.vocabulary import Vocabulary


@ruleset_view()
def edit(request: Request, ruleset: Ruleset, pk: int | None = None) -> HttpResponse:
    """Without `pk`, a new rule."""
    row = ruleset.rules.filter(pk=pk).first() if pk is not None else None
    if request.method == "POST":
        return _save(request, ruleset, pk, row)
    if pk is not None and row is None:
        raise Http404
    if row and row.is_table:
        return redirect("composer:table", ruleset.slug, row.pk)
    return _page(request, ruleset, pk, row, text=row.text if row else "", revision=row.revision if row else 0)


def _save(request: Request, ruleset: Ruleset, pk: int | None, row: Rule | None) -> HttpResponse:
    surroundings, tree = Surroundings(ruleset, pk), request.POST.get("tree", "")
    text = builder.text_of(tree, surroundings) if tree else _posted_text(request)
    revision = posted_revision(request)
    unsaved = {"text": text, "revision": revision, "unsaved": True}
    if pk is not None and row is None and "as-new" not in request.POST:
        return _page(request, ruleset, pk, row, deleted=True, **unsaved)
    try:
        if not any(piece.table is Rule for piece in cut(text)):
            raise Refused('There is no rule to save yet. As text, one starts with RULE "its name".')
        saved = (
            drafts.save(row, text, request.user, revision) if row else drafts.add(ruleset, text, request.user)
        )
    except Conflict as conflict:
        return _page(request, ruleset, pk, row, conflict=conflict, **unsaved)
    except Refused as refusal:
        return _page(request, ruleset, pk, row, refusal=refusal, **unsaved)
    is_sound = not Surroundings(ruleset, saved.pk).check(saved.text)
    advice = "" if is_sound else " The draft cannot run until its errors are corrected."
    messages.success(request, f"Saved {saved.label}.{advice}")
    # Other declarations in the text have left for rows of their own, so the editor starts afresh.
    if row and wants_fragment(request) and saved.text.strip() == text.strip():
        return draft_changed(_page(request, ruleset, pk, row, revision=saved.revision))
    address = reverse("composer:rule", args=[ruleset.slug, saved.pk])
    return HttpResponseClientRedirect(address) if request.htmx else redirect(address)


def _page(
    request: Request, ruleset: Ruleset, pk: int | None, row: Rule | None, **context: Any
) -> HttpResponse:
    template = "composer/editor/rule.html" + ("#outcome" if wants_fragment(request) else "")
    page = {"ruleset": ruleset, "tab": "rules", "pk": pk or 0, "row": row}
    page["can_edit"] = can_edit(request, ruleset)
    return render(request, template, page | context)


def _posted_text(request: Request) -> str:
    return normalize(request.POST.get("text", ""))


@require_POST
@ruleset_view(post=Can.VIEW)
def draw_builder(request: Request, ruleset: Ruleset, pk: int) -> HttpResponse:
    """`pk` is 0 for a new rule."""
    surroundings = Surroundings(ruleset, pk)
    context = builder.draw(request.POST.get("tree", ""), _posted_text(request), surroundings)
    has_names = surroundings.names.types or surroundings.names.values.members
    return render(
        request, "composer/editor/builder.html", context | {"ruleset": ruleset, "has_names": has_names}
    )


@require_POST
@ruleset_view(post=Can.VIEW)
def check(request: Request, ruleset: Ruleset, pk: int | None = None) -> HttpResponse:
    """Of one rule's text, or without `pk` of a whole ruleset's."""
    text = _posted_text(request)
    try:
        if pk is None:
            declarations = compiled.model_of(text).declarations
            names = Vocabulary(declarations)
            found = findings(text, declarations, diagnose(declarations), names)
        else:
            surroundings = Surroundings(ruleset, pk)
            names, found = surroundings.names, surroundings.check(text)
    except RulesError as too_long:
        names, found = Vocabulary([]), [Finding(too_long.problems[0].message)]
    return JsonResponse({"findings": list(map(asdict, found)), "declared": completion.declared(names)})


@require_POST
@ruleset_view()
def declare(request: Request, ruleset: Ruleset) -> HttpResponse:
    """Adds what a cure offered: a declaration, or a member of `owner`."""
    text, owner = _posted_text(request), request.POST.get("owner", "").replace("\0", "")
    with refusal_as_toast(request):
        with guarded(ruleset):
            if owner:
                _add_member(request, ruleset, owner, text)
            else:
                drafts.add(ruleset, text, request.user)
        messages.info(request, f"Added {text} to {owner or 'the draft'}.")
    return draft_changed(HttpResponse())


def _add_member(request: Request, ruleset: Ruleset, owner: str, line: str) -> None:
    added = parse_declaration(f"FACT {owner}\n{line}")
    if not isinstance(added, m.Fact):
        raise Refused(f"That is no member of {owner}. Add it under Facts.")
    drafts.add_members(ruleset, owner, added.members, request.user)
