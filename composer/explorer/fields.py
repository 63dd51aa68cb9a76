import re
from typing import Any

from django import forms
from django.http import QueryDict

from composer.explorer.draft import Draft, Entry, Named
from composer.explorer.literals import TYPES
from composer.services.errors import Conflict
from engine.language.lexer import WORD
from engine.language.model import ANY_PARENT
from engine.language.words import RESERVED

CODE = {"autocomplete": "off", "spellcheck": "false", "autocapitalize": "none"}
TYPE_CHOICES = [(name, name) for name in TYPES]
_TYPE_FIELDS = {"type", "value", "parameters", "result", "kind", "parent", "bases", "choices", "is_range"}


def name_fault(name: str, *, member: bool = False) -> str | None:
    if not re.fullmatch(WORD, name) or not name.isidentifier():
        return "A name has only letters, digits and _, and starts with a letter, as in UnitPrice."
    if not member and name.upper() in (*RESERVED, ANY_PARENT):
        return f"{name} is a word of the rule language. Choose another name."
    return None


class NameField(forms.CharField):
    def __init__(self, *, member: bool = False, **options: Any) -> None:
        super().__init__(max_length=200, widget=forms.TextInput(CODE), **options)
        self.member = member

    def validate(self, value: str) -> None:
        super().validate(value)
        if value and (fault := name_fault(value, member=self.member)):
            raise forms.ValidationError(fault)


def code_field(*, required: bool = False, **options: Any) -> forms.CharField:
    return forms.CharField(max_length=10_000, widget=forms.TextInput(CODE), required=required, **options)


class EditingForm(forms.Form):
    """Turns an entry into its edited self."""

    revision = forms.IntegerField(required=False, widget=forms.HiddenInput)
    conflict: Conflict | None = None
    initial: dict[str, Any]

    def __init__(self, draft: Draft, entry: Entry, data: QueryDict | None = None) -> None:
        super().__init__(data, auto_id=f"{'new' if entry.is_new else 'edit'}-{type(self).__name__}-%s")
        self.draft, self.entry = draft, entry
        self.initial = {"revision": entry.row.revision} if entry.row and not entry.is_new else {}
        self.prepare(entry.node)

    def prepare(self, node: Any) -> None:
        """Sets the choices and the initial values."""

    def edited(self) -> Named:
        raise NotImplementedError

    @property
    def may_break_rules(self) -> bool:
        """Checking thousands of rules takes a while, so it is done only then."""
        return not self.entry.is_new and not _TYPE_FIELDS.isdisjoint(self.changed_data)

    def choose(self, name: str, choices: list[tuple[str, str]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices

    def meet(self, conflict: Conflict) -> None:
        """Shows the colleague's change, and lets the next save go through."""
        assert isinstance(self.data, QueryDict)
        self.conflict, self.data = conflict, self.data.copy()
        self.data["revision"] = str(conflict.revision)
