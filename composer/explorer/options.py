"""LIMIT, CHAINING and REPEATS, in a form."""

from django import forms
from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect
from msgspec.structs import replace

from composer.access import Request, ruleset_view
from composer.explorer import changes
from composer.explorer.draft import Draft
from composer.explorer.pages import page
from composer.models import Ruleset
from composer.services import drafts
from composer.services.errors import Refused
from engine.language import model as m
from engine.language.printer import print_declaration


class OptionsForm(forms.Form):
    limit = forms.IntegerField(
        label="Most firings in a run",
        required=False,
        min_value=1,
        max_value=10**15,
        show_hidden_initial=True,
        help_text="It stops rules that loop. Empty allows 100,000, or 100 for each input fact if more.",
    )
    explicit = forms.BooleanField(
        label="Explicit chaining",
        required=False,
        show_hidden_initial=True,
        help_text="Other rules see an assigned member only after an Update or an Assert.",
    )
    first = forms.BooleanField(
        label="Take the first of repeated XML nodes",
        required=False,
        show_hidden_initial=True,
        help_text="Otherwise a document that repeats a member which is no list is refused.",
    )


@ruleset_view()
def run_options(request: Request, ruleset: Ruleset) -> HttpResponseBase:
    draft = Draft(ruleset)
    names = draft.vocabulary
    initial = {
        "limit": names.firing_limit,
        "explicit": names.explicit_chaining,
        "first": names.first_of_repeats,
    }
    form = OptionsForm(request.POST or None, initial=initial)
    if form.is_valid():
        limit, explicit = form.cleaned_data["limit"], form.cleaned_data["explicit"]
        try:
            # Only what this person changed is saved, so a colleague's change to another option stays.
            with changes.guarded(ruleset):
                if "limit" in form.changed_data:
                    _set(request, draft, m.Limit, limit and m.Limit(limit))
                if "explicit" in form.changed_data:
                    _set(request, draft, m.Chaining, m.Chaining() if explicit else None)
                if "first" in form.changed_data:
                    _set(request, draft, m.Repeats, m.Repeats() if form.cleaned_data["first"] else None)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, "Saved the run options.")
            return redirect(request.path)
    return page(request, draft, "options", form=form)


def _set(request: Request, draft: Draft, kind: type[m.Declaration], wanted: m.Declaration | None) -> None:
    written = next(((row, node) for row, node in draft.rows if isinstance(node, kind)), None)
    if written and wanted:
        row, node = written
        drafts.save(
            row, print_declaration(replace(wanted, above=node.above, beside=node.beside)), request.user
        )
    elif written:
        drafts.delete(written[0], request.user)
    elif wanted:
        drafts.add(draft.ruleset, print_declaration(wanted), request.user)
