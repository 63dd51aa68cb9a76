"""A page lists entries and holds their forms. `?edit=Name` opens an entry's form in its place."""

from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from composer.access import Request, ruleset_view
from composer.explorer import changes, forms
from composer.explorer.binding_form import BindingForm
from composer.explorer.draft import Draft, Entry
from composer.explorer.fields import EditingForm
from composer.explorer.pages import home_of, line, page, relatives
from composer.explorer.sections import BY_SLUG, SECTIONS
from composer.explorer.signature_forms import MethodForm
from composer.models import Declaration, FactBinding, Ruleset
from composer.services import drafts
from composer.services.errors import Conflict, Refused
from composer.views.common import posted_number, refusal_as_toast
from engine.language import model as m
from engine.language.types import Kind

MOST_USES_SHOWN = 100


@ruleset_view()
def start(request: Request, ruleset: Ruleset) -> HttpResponseBase:
    draft = Draft(ruleset)
    for keyword in ("FACT", *(section.keyword for section in SECTIONS)):
        for entry in draft.entries(keyword):
            return redirect(home_of(draft, _row(entry)))
    return page(request, draft, "empty")


@ruleset_view()
def new_type(request: Request, ruleset: Ruleset) -> HttpResponseBase:
    draft = Draft(ruleset)
    form = forms.FactForm(draft, Entry(m.Fact("")), request.POST or None)
    return _submit(request, draft, form) or page(request, draft, "new_type", form=form)


@ruleset_view()
def fact_type(request: Request, ruleset: Ruleset, pk: int) -> HttpResponseBase:
    draft = Draft(ruleset)
    if any(isinstance(row, FactBinding) and row.pk == pk for row in draft.broken):
        return redirect("composer:text", ruleset.slug)
    entry = _found(each for each in draft.entries("FACT") if _row(each).pk == pk)
    fact = entry.node
    assert isinstance(fact, m.Fact)
    kind = draft.kind_of(fact.name)
    offered: dict[str, Any] = {
        "adding": (forms.MemberForm, Entry(m.Member("", m.Name("text")), entry.row, fact)),
        "binding": (BindingForm, entry),
    }
    if kind is Kind.CLASS:
        offered["adding_method"] = (MethodForm, Entry(m.Method(""), entry.row, fact))
    if "settings" in request.GET:
        offered["settings"] = (forms.FactForm, entry)
    if member := _edited(request, entry.members):
        offered["editing"] = (
            forms.MemberForm if isinstance(member.node, m.Member) else MethodForm,
            member,
        )
    lines = [line(member) for member in entry.members]
    shown = {
        "entry": entry,
        "heading": line(entry),
        "kind": kind.value,
        "lines": lines,
        **relatives(draft, fact),
    }
    return _with_forms(request, draft, "type", offered, shown)


@ruleset_view()
def section(request: Request, ruleset: Ruleset, name: str) -> HttpResponseBase:
    draft, chosen = Draft(ruleset), _found([BY_SLUG.get(name)])
    entries = draft.entries(chosen.keyword)
    offered = {"adding": (chosen.form, Entry(chosen.blank))}
    if entry := _edited(request, entries):
        offered["editing"] = (chosen.form, entry)
    return _with_forms(
        request, draft, "section", offered, {"section": chosen, "lines": list(map(line, entries))}
    )


@ruleset_view()
def uses(request: Request, ruleset: Ruleset, pk: int, name: str, member: str = "") -> HttpResponseBase:
    """Where an entry is used, and the way to delete it."""
    draft = Draft(ruleset)
    entry = _found(each for each in draft.entries() if (_row(each).pk, each.node.name) == (pk, name))
    if member:
        entry = _found(each for each in entry.members if each.node.name == member)
    home = home_of(draft, _row(entry))
    if request.method == "POST":
        with refusal_as_toast(request):
            changes.delete(entry, request.user, posted_number(request, "revision"))
            messages.success(request, f"Deleted {entry.title}. Its text stays in History.")
            return redirect(
                reverse("composer:facts", args=[ruleset.slug]) if isinstance(entry.node, m.Fact) else home
            )
        return redirect(request.get_full_path())
    found = changes.users_of(ruleset, entry)
    shown = [(row, home_of(draft, row)) for row in found[:MOST_USES_SHOWN]]
    return page(request, draft, "uses", entry=entry, home=home, count=len(found), users=shown)


def _with_forms(
    request: Request, draft: Draft, template: str, offered: dict[str, Any], shown: dict[str, Any]
) -> HttpResponseBase:
    """Of the forms that a page offers, a POST is for the one that its `form` field names."""
    posted = request.POST.get("form")
    made = {
        name: form(draft, entry, request.POST if name == posted else None)
        for name, (form, entry) in offered.items()
    }
    if posted in made and (saved := _submit(request, draft, made[posted])):
        return saved
    # The form that the person is at work in takes the keyboard, which also scrolls it into view.
    at_work = ("editing", "settings", posted, "adding" if "more" in request.GET else None)
    if form := next((made[name] for name in at_work if name in made), None):
        form.fields["name" if "name" in form.fields else "instances"].widget.attrs["autofocus"] = True
    if posted and posted not in made:
        messages.error(request, "Someone renamed or deleted that meanwhile, so your change is not saved.")
    return page(request, draft, template, **shown, **made)


def _submit(request: Request, draft: Draft, form: EditingForm) -> HttpResponse | None:
    if not form.is_valid():
        return None
    entry, node = form.entry, form.edited()
    revision = form.cleaned_data["revision"] or (entry.row.revision if entry.row else None)
    try:
        row = changes.save(draft.ruleset, entry, node, request.user, revision)
    except Conflict as conflict:
        form.meet(conflict)
        return None
    except Refused as refusal:
        form.add_error(None, str(refusal))
        return None
    messages.success(request, f"{'Added' if entry.is_new else 'Saved'} {node.name}.")
    if form.may_break_rules and (problems := drafts.problems(draft.ruleset)):
        messages.warning(request, f"The draft has a mistake to correct under Rules: {problems[0].message}")
    return redirect(home_of(draft, row) + ("?more" if entry.is_new and not isinstance(node, m.Fact) else ""))


def _edited(request: Request, entries: list[Entry]) -> Entry | None:
    return next((entry for entry in entries if entry.node.name == request.GET.get("edit")), None)


def _found[T](candidates: Iterable[T | None]) -> T:
    for candidate in candidates:
        if candidate:
            return candidate
    raise Http404


def _row(entry: Entry) -> Declaration:
    assert entry.row is not None
    return entry.row
