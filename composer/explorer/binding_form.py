"""Instances, Selectivity and SideEffects of one fact type."""

from decimal import Decimal

from django import forms
from msgspec.structs import replace

from composer.explorer.fields import EditingForm
from engine.language import model as m
from engine.language.types import Kind


class BindingForm(EditingForm):
    instances = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=10**15,
        help_text="How many a run usually has. Fewer are joined earlier.",
    )
    selectivity = forms.DecimalField(
        label="Selectivity (%)",
        required=False,
        min_value=0,
        max_value=100,
        decimal_places=6,
        widget=forms.NumberInput({"step": "any"}),
        help_text="The share that pass the rules' tests. Lower is joined earlier.",
    )
    side_effects = forms.MultipleChoiceField(
        label="SideEffects",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="A ticked member is read afresh at every test; the others are cached until updated.",
    )

    def prepare(self, node: m.Fact) -> None:
        self.fact = node
        self.usual = self.draft.kind_of(node.name) is Kind.CLASS
        self.initial |= {
            "instances": node.instances,
            "selectivity": node.selectivity and Decimal(node.selectivity),
            "side_effects": [member.name for member in node.members if self._has_effects(member)],
        }
        self.choose("side_effects", [(member.name, member.name) for member in node.members])

    def edited(self) -> m.Fact:
        data = self.cleaned_data
        share = data["selectivity"]
        return replace(
            self.fact,
            instances=data["instances"],
            selectivity=None if share is None else f"{abs(share):f}",
            members=tuple(
                self._set(member, member.name in data["side_effects"]) for member in self.fact.members
            ),
        )

    def _has_effects(self, member: m.Member | m.Method) -> bool:
        return self.usual if member.side_effects is None else member.side_effects

    def _set(self, member: m.Member | m.Method, wanted: bool) -> m.Member | m.Method:
        if wanted == self._has_effects(member):
            return member
        return replace(member, side_effects=None if wanted == self.usual else wanted)
