"""Giving a sample, and going through what is proposed from it."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

import msgspec
from django import forms
from django.contrib.auth.models import User
from django.forms import BoundField

from composer.explorer import changes
from composer.explorer.draft import Draft
from composer.explorer.fields import TYPE_CHOICES, NameField
from composer.explorer.given import FactFilesField, PastedFactsField
from composer.explorer.samples.proposal import Proposal, ProposedMember, ProposedType, propose
from composer.explorer.samples.reading import read_samples
from composer.services import drafts
from composer.services.errors import Refused
from composer.services.pieces import digest_of
from engine.errors import InputError
from engine.language import model as m
from engine.language.printer import print_ruleset
from engine.language.types import Kind


class SampleForm(forms.Form):
    text = PastedFactsField(label="Paste JSON, XML or an XSD", required=False, lists=True)
    uploads = FactFilesField(
        label="Or choose files",
        required=False,
        lists=True,
        help_text="Several samples show what is optional. Give a schema together with those that it imports.",
    )
    type_name = NameField(
        label="Type name",
        required=False,
        help_text="For JSON that is one fact, or a list of them. Leave it empty for JSON that names its "
        'types, as in {"Order": {…}}, and for XML.',
    )

    def __init__(self, draft: Draft, *given: Any) -> None:
        super().__init__(*given)
        self.draft = draft

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        if not (inputs := [*data["text"], *data["uploads"]]):
            raise forms.ValidationError("Paste a sample, or choose a file.")
        try:
            self.proposal = propose(read_samples(inputs, data["type_name"]), self.draft.vocabulary)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        if not self.proposal.types:
            raise forms.ValidationError(["The sample has nothing new to declare.", *self.proposal.notes])


class ReviewForm(forms.Form):
    def __init__(self, proposal: Proposal, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(data)
        self.proposal = proposal
        self.encoded = msgspec.json.encode(proposal).decode()
        self.digest = digest_of(self.encoded)
        for number, proposed in enumerate(proposal.types):
            if not proposed.declared:
                self._add_row(f"{number}", proposed.name, proposed.name, NameField())
            for index, member in enumerate(proposed.members):
                key, title = f"{number}-{index}", f"{proposed.name}.{member.name}".lstrip(".")
                self._add_row(key, member.name, title, NameField(member=bool(proposed.name)))
                type = forms.ChoiceField(choices=TYPE_CHOICES, initial=member.type)
                self._add(f"{key}-type", type, f"Type of {title}")

    @classmethod
    def accepting(cls, proposal: Proposal) -> Self:
        """Filled in as it is first shown."""
        form = cls(proposal, {name: field.initial for name, field in cls(proposal).fields.items()})
        if not form.is_valid():
            raise Refused(str(next(iter(form.errors.values()))[0]))
        return form

    def _add_row(self, key: str, name: str, title: str, name_field: NameField) -> None:
        name_field.initial = name
        self._add(f"{key}-wanted", forms.BooleanField(required=False, initial=True), f"Add {title}")
        self._add(f"{key}-name", name_field, f"Name of {title}")

    def _add(self, name: str, field: forms.Field, label: str) -> None:
        field.widget.attrs["aria-label"] = label
        self.fields[name] = field

    def _row(self, key: str) -> dict[str, BoundField]:
        return {
            part: self[f"{key}-{part}"]
            for part in ("wanted", "name", "type")
            if f"{key}-{part}" in self.fields
        }

    def cards(self) -> Iterator[dict[str, object]]:
        for number, proposed in enumerate(self.proposal.types):
            rows = [(member, self._row(f"{number}-{index}")) for index, member in enumerate(proposed.members)]
            yield {"type": proposed, "fields": self._row(f"{number}"), "rows": rows}

    def save(self, draft: Draft, user: User) -> list[str]:
        """Gives the names of the types that were added or added to."""
        data, names = self.cleaned_data, {name: name for name in draft.vocabulary.types}
        added: list[m.Declaration] = []
        touched = []
        with changes.guarded(draft.ruleset):
            for number, proposed in enumerate(self.proposal.types):
                members = tuple(
                    self._member(f"{number}-{index}", member)
                    for index, member in enumerate(proposed.members)
                    if data[f"{number}-{index}-wanted"]
                )
                if not proposed.name:
                    added += [m.Value(each.name, each.type, optional=each.optional) for each in members]
                elif proposed.declared:
                    drafts.add_members(draft.ruleset, proposed.name, members, user)
                    touched.append(proposed.name)
                elif data[f"{number}-wanted"] and (not proposed.parent or proposed.parent in names):
                    names[proposed.name] = name = data[f"{number}-name"]
                    added.append(_fact(proposed, name, names.get(proposed.parent), members))
                    touched.append(name)
            if not added and not touched:
                raise Refused("Nothing is ticked, so nothing was added.")
            added[:0] = [m.Namespace(*declared) for declared in self.proposal.namespaces.items()]
            if added:
                drafts.add(draft.ruleset, print_ruleset(m.Ruleset(tuple(added))), user)
        return touched

    def _member(self, key: str, member: ProposedMember) -> m.Member:
        name, type = self.cleaned_data[f"{key}-name"], m.Name(self.cleaned_data[f"{key}-type"])
        return m.Member(name, type, _path(member, name), optional=member.optional)


def _path(proposed: ProposedMember | ProposedType, name: str) -> m.Text | None:
    return m.Text(proposed.path) if proposed.path and (proposed.placed or name != proposed.name) else None


def _fact(proposed: ProposedType, name: str, parent: str | None, members: tuple[m.Member, ...]) -> m.Fact:
    kind: m.Kind | None = "XML" if proposed.kind is Kind.XML and not parent else None
    return m.Fact(
        name, kind, parent=m.Name(parent) if parent else None, path=_path(proposed, name), members=members
    )
