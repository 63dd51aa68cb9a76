from typing import Any

import msgspec
from django import forms
from msgspec.structs import replace

from composer.services.errors import Refused
from composer.tables.grids import Grid
from engine.language import model as m
from engine.language.words import LARGEST_SETTING, RESERVED

POLICIES = {
    "FIRST": "First: the top row that matches",
    "UNIQUE": "Unique: rows may not overlap",
    "ALL": "All: every row that matches",
}


class GridForm(forms.Form):
    """For reference data, the name is that of its fact type."""

    name = forms.CharField(max_length=200, required=False)
    policy = forms.ChoiceField(choices=POLICIES, required=False)
    priority = forms.IntegerField(min_value=-LARGEST_SETTING, max_value=LARGEST_SETTING, required=False)
    grid = forms.CharField(strip=False)

    def clean_grid(self) -> Grid:
        try:
            return msgspec.json.decode(self.cleaned_data["grid"], type=Grid)
        except msgspec.DecodeError:
            raise forms.ValidationError("The cells did not arrive whole. Reload the page.") from None

    def applied(self, node: m.Grid) -> tuple[m.Grid, Grid]:
        """The node with these settings, and the cells. With no name yet, it keeps its own."""
        if not self.is_valid():
            field, errors = next(iter(self.errors.items()))
            raise Refused(f"{field.capitalize()}: {errors[0]}")
        given = self.cleaned_data
        # A viewer's fields are disabled, and so are not sent.
        settings: dict[str, Any] = (
            {"policy": given["policy"], "priority": given["priority"] or 0} if given["policy"] else {}
        )
        node = named(node, given["name"] or node.name)
        return replace(node, **settings) if isinstance(node, m.Table) else node, given["grid"]


def named(node: m.Grid, name: str) -> m.Grid:
    if isinstance(node, m.Table):
        return replace(node, name=name)
    if not name.isidentifier() or name.upper() in RESERVED:
        raise Refused("Name the fact type in one word of letters and digits, such as Rate.")
    return replace(node, type=m.Name(name))
