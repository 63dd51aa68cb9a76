"""The forms of what takes parameters: an ACTION, a FUNCTION and a method."""

from typing import Any

from django import forms

from composer.explorer.fields import TYPE_CHOICES, NameField
from composer.explorer.forms import EntryForm
from engine.language import model as m

SPARE_PARAMETERS = 3


class TypeListWidget(forms.MultiWidget):
    def decompress(self, value: Any) -> list[str]:
        return list(value or ())


class ParametersField(forms.MultiValueField):
    def __init__(self, choices: list[tuple[str, str]], count: int) -> None:
        widgets = [forms.Select({"aria-label": f"Parameter {n + 1}"}, choices) for n in range(count)]
        super().__init__(
            [forms.ChoiceField(choices=choices, required=False) for _ in widgets],
            widget=TypeListWidget(widgets),
            required=False,
            label="Takes",
        )

    def compress(self, data_list: list[str]) -> tuple[m.Name, ...]:
        return tuple(m.Name(name) for name in data_list if name)


class ActionForm(EntryForm):
    def prepare(self, node: m.Function | m.Method) -> None:
        super().prepare(node)
        choices = [("", "\N{EN DASH}"), *TYPE_CHOICES, *((name, name) for name in self.draft.types)]
        self.fields["parameters"] = ParametersField(choices, len(node.parameters) + SPARE_PARAMETERS)
        self.initial["parameters"] = [
            each.name if each.name in self.draft.types else each.name.lower() for each in node.parameters
        ]
        self.initial["result"] = node.result.name.lower() if node.result else ""

    def settings(self, node: Any) -> dict[str, Any]:
        result = self.cleaned_data.get("result")
        return {"parameters": self.cleaned_data["parameters"], "result": m.Name(result) if result else None}


class FunctionForm(ActionForm):
    first_row = ("name", "result")

    result = forms.ChoiceField(label="Gives", choices=TYPE_CHOICES)


class MethodForm(FunctionForm):
    name = NameField(member=True)
    result = forms.ChoiceField(label="Gives", required=False, choices=[("", "Nothing"), *TYPE_CHOICES])
