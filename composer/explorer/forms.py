"""A form for each kind of declaration. What was not touched stays as its author wrote it."""

from typing import Any

from django import forms
from django.forms import BoundField
from msgspec.structs import replace

from composer.explorer.draft import Named
from composer.explorer.fields import CODE, TYPE_CHOICES, EditingForm, NameField, code_field
from composer.explorer.literals import TYPES, read_literal, typed_form
from engine.facts.convert import Unfit
from engine.language import model as m
from engine.language.printer import print_expression
from engine.language.types import Kind, ListOf
from engine.wording import sentence

PATH_HELP = {
    Kind.JSON: "Its key in the JSON, or keys joined by dots, as in ship.country. Empty means its name.",
    Kind.XML: "An XPath from the fact's element, as in Address/City or @id. Empty means its name.",
    Kind.CLASS: "The attribute of the Python object. Empty means its name.",
}


class EntryForm(EditingForm):
    # The fields that stand side by side in the first row, and those folded under "More options".
    first_row: tuple[str, ...] = ("name",)
    folded: tuple[str, ...] = ("phrase", "description")

    name = NameField()
    phrase = forms.CharField(
        required=False,
        max_length=500,
        help_text="How it reads in a rule's sentence, as in: the applicant's income.",
    )
    description = forms.CharField(required=False, max_length=5000, widget=forms.Textarea({"rows": 2}))

    def prepare(self, node: Any) -> None:
        self.initial |= {"name": node.name, "description": self.entry.description}
        if isinstance(node, m.Namespace):
            del self.fields["phrase"]
        else:
            self.initial["phrase"] = node.phrase
        if not self.entry.is_new:
            self.fields["name"].help_text = "Renaming rewrites every use."

    def settings(self, node: Any) -> dict[str, Any]:
        """The node's fields as the form has them."""
        raise NotImplementedError

    def edited(self) -> Named:
        node, data = self.entry.node, self.cleaned_data
        if "description" in self.changed_data:
            lines = data["description"].splitlines()
            node = replace(node, above=tuple(f"# {line}".rstrip() for line in lines))
        if "phrase" in data:
            node = replace(node, phrase=data["phrase"])
        return replace(node, name=data["name"], **self.settings(node))

    def groups(self) -> dict[str, list[BoundField]]:
        visible = self.visible_fields()
        return {
            "first": [field for name in self.first_row for field in visible if field.name == name],
            "middle": [field for field in visible if field.name not in (*self.first_row, *self.folded)],
            "folded": [field for name in self.folded for field in visible if field.name == name],
        }

    def is_unfolded(self) -> bool:
        return not self.entry.is_new or any(
            field.errors or field.value() for field in self.groups()["folded"]
        )

    def literal(self, name: str, written: m.Expression | None) -> m.Expression | None:
        """The field as a value of the chosen type."""
        text, type = self.cleaned_data[name], self.cleaned_data.get("type")
        if not self.entry.is_new and not {name, "type"} & set(self.changed_data):
            return written
        if not text or type is None:
            return None
        try:
            return read_literal(
                text, TYPES[type], self.draft.vocabulary.constants if name == "default" else ()
            )
        except Unfit as cause:
            raise forms.ValidationError(sentence(cause)) from None


class PlacedForm(EntryForm):
    """For what has a place in the data, which is its name unless it has a path."""

    keep_place = forms.BooleanField(required=False, label="If renamed, keep its old name in the data")
    path = code_field(label="Path")

    def prepare(self, node: Any) -> None:
        super().prepare(node)
        self.initial |= {"path": node.path.value if node.path else "", "keep_place": True}
        if self.entry.is_new or self.draft.implied_path(self.entry) is None:
            del self.fields["keep_place"]

    def path_of(self, node: Any) -> m.Text | None:
        data = self.cleaned_data
        keeps_place = data.get("keep_place") and data["name"] != node.name
        path = data["path"] or (keeps_place and self.draft.implied_path(self.entry))
        return m.Text(path) if path else None


class ValueForm(EntryForm):
    first_row = ("name", "type", "default")
    folded: tuple[str, ...] = ("choices", "optional", "sensitive", *EntryForm.folded)

    type = forms.ChoiceField(choices=TYPE_CHOICES)
    default = code_field()
    choices = forms.ChoiceField(
        label="Allowed values", required=False, help_text="A constant that lists them, or gives their range."
    )
    optional = forms.BooleanField(
        required=False, help_text="Without this, an input that lacks it is refused if a rule reads it."
    )
    sensitive = forms.BooleanField(
        required=False, help_text="Masked in recorded runs for people who may not see such values."
    )

    def prepare(self, node: Any) -> None:
        super().prepare(node)
        self.initial |= {
            "type": node.type.name.lower(),
            "default": typed_form(node.default),
            "optional": node.optional,
            "sensitive": node.sensitive,
            "choices": node.choices.name if node.choices else "",
        }
        constants = self.draft.vocabulary.constants
        lists = [name for name, constant in constants.items() if isinstance(constant.type, ListOf)]
        offered = dict.fromkeys(filter(None, [*lists, self.initial["choices"]]))
        self.choose("choices", [("", "Any"), *((name, name) for name in offered)])

    def clean_default(self) -> m.Expression | None:
        return self.literal("default", getattr(self.entry.node, "default", None))

    def settings(self, node: Any) -> dict[str, Any]:
        data = self.cleaned_data
        return {
            "type": m.Name(data["type"]),
            "choices": m.Name(data["choices"]) if data["choices"] else None,
        } | {name: data[name] for name in ("default", "optional", "sensitive")}


class MemberForm(ValueForm, PlacedForm):
    folded = ("path", *ValueForm.folded)

    name = NameField(member=True)

    @property
    def kind(self) -> Kind:
        return self.draft.kind_of(self.entry.target[0])

    def prepare(self, node: Any) -> None:
        super().prepare(node)
        self.fields["path"].help_text = PATH_HELP[self.kind]

    def settings(self, node: Any) -> dict[str, Any]:
        return super().settings(node) | {"path": self.path_of(node)}


class FactForm(PlacedForm):
    first_row = ("name", "kind", "parent")
    folded = ("path", "bases", *EntryForm.folded)

    kind = forms.ChoiceField(
        label="Arrives as",
        choices=[("JSON", "JSON"), ("XML", "XML"), ("CLASS", "A Python object")],
        help_text="A type inside another, or one that extends another, arrives as that one does.",
    )
    parent = forms.ChoiceField(required=False, label="Inside", help_text="As an order's lines are inside it.")
    bases = forms.MultipleChoiceField(
        required=False,
        label="Extends",
        widget=forms.CheckboxSelectMultiple,
        help_text="It has their members too, and rules on them see its facts.",
    )

    def prepare(self, node: m.Fact) -> None:
        super().prepare(node)
        self.fields["path"].help_text = (
            "Where its facts are: a key in the parent, as in lines, or an XPath, as in Items/Item. "
            "Empty means its name."
        )
        others = [(name, name) for name in sorted(self.draft.types) if name != node.name]
        self.choose("parent", [("", "Nothing"), *others])
        self.choose("bases", others)
        self.initial |= {
            "kind": self.draft.kind_of(node.name).value,
            "parent": node.parent.name if node.parent else "",
            "bases": [base.name for base in node.bases],
        }
        if not others:
            del self.fields["parent"], self.fields["bases"]

    def clean(self) -> None:
        data = self.cleaned_data
        bases = data.get("bases") or []
        is_xml = self.draft.kind_of(bases[0]) is Kind.XML if bases else data.get("kind") == "XML"
        if data.get("path") and not (is_xml or data.get("parent")):
            self.add_error(
                "path", "Only an XML type, or one inside another, has a path. This one goes by its name."
            )

    def settings(self, node: m.Fact) -> dict[str, Any]:
        data = self.cleaned_data
        parent, chosen = data.get("parent"), data.get("bases", [])
        kept = [base.name for base in node.bases if base.name in chosen]
        kind = node.kind if "kind" not in self.changed_data and node.kind else data["kind"]
        return {
            "kind": None if kind != node.kind and (parent or chosen or kind == "JSON") else kind,
            "parent": m.Name(parent) if parent else None,
            "bases": tuple(map(m.Name, dict.fromkeys([*kept, *chosen]))),
            "path": self.path_of(node),
        }


class ConstantForm(EntryForm):
    first_row = ("name", "type")

    type = forms.ChoiceField(choices=TYPE_CHOICES)
    value = forms.CharField(
        widget=forms.Textarea({"rows": 2, **CODE}),
        help_text="As in 725, 15% or 2026-01-31. Give a list one item to a line, or with commas.",
    )
    is_range = forms.BooleanField(
        label="It is a range", required=False, help_text="Choose a list, and give its two ends, as in 18, 99."
    )

    def prepare(self, node: m.Const) -> None:
        super().prepare(node)
        self.initial["is_range"] = node.is_range
        known = self.draft.vocabulary.constants.get(node.name)
        self.initial["type"] = str(known.type) if known else "decimal"
        self.initial["value"] = "" if self.entry.is_new else typed_form(node.value)

    def clean_value(self) -> m.Expression | None:
        return self.literal("value", getattr(self.entry.node, "value", None))

    def clean(self) -> None:
        value = self.cleaned_data.get("value")
        if (
            value
            and self.cleaned_data["is_range"]
            and not (isinstance(value, m.List) and len(value.items) == 2)
        ):
            self.add_error("is_range", "A range is a list of its two ends.")

    def settings(self, node: m.Const) -> dict[str, Any]:
        value = self.cleaned_data["value"]
        if isinstance(value, m.List) and isinstance(node.value, m.List):
            # An item that stays keeps its comments.
            written = {print_expression(item): item for item in node.value.items}
            value = m.List(tuple(written.get(print_expression(item), item) for item in value.items))
        return {"value": value, "is_range": self.cleaned_data["is_range"]}


class NamespaceForm(EntryForm):
    first_row = ("name", "uri")

    name = NameField(label="Prefix")
    uri = code_field(label="Namespace", required=True)

    def prepare(self, node: m.Namespace) -> None:
        super().prepare(node)
        self.initial["uri"] = node.uri
        if not self.entry.is_new:
            self.fields["name"].disabled = True
            self.fields["name"].help_text = "Paths use it, so it stays."

    def settings(self, node: m.Namespace) -> dict[str, Any]:
        return {"uri": self.cleaned_data["uri"]}
