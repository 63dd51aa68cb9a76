"""Forms that save a change as text, where Django's own would write a column."""

from decimal import Decimal
from typing import Any

from django import forms
from django.contrib.auth.models import User

from composer.forms import ChangesOnlyForm
from composer.models import Declaration, FactBinding, MemberBinding, Rule, Ruleset
from composer.services import drafts
from composer.services.errors import Conflict


class RowForm(ChangesOnlyForm):
    seen = forms.IntegerField(widget=forms.HiddenInput, required=False)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.instance.pk:
            self.initial["seen"] = self.declaration.revision

    @property
    def declaration(self) -> Declaration:
        row: Declaration = self.instance
        return row

    def clean(self) -> None:
        super().clean()
        row = self.declaration if self.instance.pk else None
        touched = self.has_changed() or self.cleaned_data.get("DELETE")
        if row and touched and self.cleaned_data.get("seen") != row.revision:
            conflict = Conflict(row.label, row.text, row.revision, row.updated_by, row.updated_at)
            raise forms.ValidationError(f"{conflict} Copy what you typed, and reload to see theirs.")

    def store(self, ruleset: Ruleset, user: User) -> None:
        raise NotImplementedError


class DeclarationForm(RowForm):
    text = forms.CharField(widget=forms.Textarea({"rows": 5, "class": "rule-text", "aria-label": "Text"}))

    def store(self, ruleset: Ruleset, user: User) -> None:
        changes = self.changes
        if not self.instance.pk:
            self.instance = drafts.add(ruleset, changes.pop("text"), user)
        elif "text" in changes:
            drafts.save(self.instance, changes.pop("text"), user, self.cleaned_data["seen"])
        if changes:
            drafts.edit(self.instance, user, **self.as_model_fields(changes))

    def as_model_fields(self, columns: dict[str, Any]) -> dict[str, Any]:
        return columns


class RuleForm(DeclarationForm):
    class Meta:
        model = Rule
        fields = ["text", "priority", "enabled"]
        widgets = {
            "priority": forms.NumberInput({"aria-label": "Priority"}),
            "enabled": forms.CheckboxInput({"aria-label": "Enabled"}),
        }


class FactForm(DeclarationForm):
    class Meta:
        model = FactBinding
        fields = ["text", "instances", "selectivity"]
        widgets = {
            "instances": forms.NumberInput({"aria-label": "Instances"}),
            "selectivity": forms.NumberInput({"aria-label": "Selectivity"}),
        }

    def as_model_fields(self, columns: dict[str, Any]) -> dict[str, Any]:
        if columns.get("selectivity") is None:
            return columns
        return columns | {"selectivity": f"{Decimal(str(columns['selectivity'])).normalize():f}"}


class MemberForm(RowForm):
    class Meta:
        model = MemberBinding
        fields = ["side_effects"]
        widgets = {"side_effects": forms.Select({"aria-label": "Side effects"})}

    @property
    def declaration(self) -> Declaration:
        member: MemberBinding = self.instance
        return member.fact

    def store(self, ruleset: Ruleset, user: User) -> None:
        drafts.edit_member(self.instance, user, **self.changes)
