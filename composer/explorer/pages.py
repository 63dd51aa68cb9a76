"""What the explorer's pages show."""

from collections import defaultdict
from collections.abc import Container, Iterator
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from msgspec.structs import replace

from composer.access import Request, can_edit
from composer.explorer.draft import Draft, Entry
from composer.explorer.paths import readable
from composer.explorer.sections import BY_KEYWORD, SECTIONS
from composer.models import Declaration, FactBinding
from composer.services import shared
from engine.language import model as m
from engine.language.printer import print_expression
from engine.language.sharing import shared_by

DEEPEST_INDENT = 3


def page(request: Request, draft: Draft, template: str, **context: Any) -> HttpResponse:
    frame = {
        "ruleset": draft.ruleset,
        "tab": "facts",
        "tree": list(_tree(draft)),
        "sections": [(section, len(draft.entries(section.keyword))) for section in SECTIONS],
        "broken": draft.broken,
        "can_edit": can_edit(request, draft.ruleset),
    }
    return render(request, f"composer/explorer/{template}.html", frame | context)


def home_of(draft: Draft, row: Declaration) -> str:
    """The page that shows a declaration."""
    slug, keyword = draft.ruleset.slug, getattr(row, "keyword", "RULE")
    if isinstance(row, FactBinding):
        return reverse("composer:fact-type", args=[slug, row.pk])
    if keyword in BY_KEYWORD:
        return reverse("composer:facts-section", args=[slug, BY_KEYWORD[keyword].slug])
    return (
        reverse("composer:rule", args=[slug, row.pk])
        if keyword == "RULE"
        else reverse("composer:text", args=[slug])
    )


def line(entry: Entry) -> dict[str, Any]:
    """An entry as a line of a list."""
    node, row = entry.node, entry.row
    assert row is not None
    uses = reverse("composer:fact-uses", args=[row.ruleset.slug, row.pk, *filter(None, entry.target)])
    shown: dict[str, Any] = {"entry": entry, "name": node.name, "uses": uses}
    if isinstance(node, m.Function | m.Method):
        takes = ", ".join(parameter.name for parameter in node.parameters)
        shown["type"] = f"({takes})" + (f": {node.result.name}" if node.result else "")
    elif isinstance(node, m.Const) and node.is_range and isinstance(node.value, m.List):
        shown["value"] = f"from {' to '.join(map(print_expression, node.value.items))}"
    elif isinstance(node, m.Const):
        shown["value"] = print_expression(node.value)
    elif isinstance(node, m.Namespace):
        shown["value"] = node.uri
    elif isinstance(node, m.Member | m.Value):
        shown |= {"type": node.type.name, "default": node.default and print_expression(node.default)}
    if isinstance(node, m.Member | m.Fact) and node.path:
        shown["path"] = readable(node.path.value)
    return shown


def relatives(draft: Draft, fact: m.Fact) -> dict[str, Any]:
    def having(names: Container[str]) -> list[Entry]:
        return [entry for entry in draft.entries("FACT") if entry.node.name in names]

    types = draft.vocabulary.types
    own = types.get(fact.name)
    inherited = {base.name for base in own.lineage - {own}} if own else set()
    related = {
        "Inside": having([fact.parent.name] if fact.parent else []),
        "Holds": having({name for name, other in types.items() if own and other.parent is own}),
        "Extends": having([base.name for base in fact.bases]),
        "Extended by": having({name for name, other in types.items() if own in other.bases}),
    }
    lent = [(base, base.members) for base in having(inherited)] + list(_shared_members(draft, fact))
    return {
        "related": {relation: entries for relation, entries in related.items() if entries},
        "inherited": [(base, list(map(line, members))) for base, members in lent if members],
    }


def _shared_members(draft: Draft, fact: m.Fact) -> Iterator[tuple[Entry, list[Entry]]]:
    """Each vocabulary that declares the type too, with the members that the draft does not repeat."""
    row, own = draft.types[fact.name].row, {each.name for each in fact.members}
    for use in (node for _, node in draft.rows if isinstance(node, m.Use)):
        for twin in shared_by(replace(use, found=shared.library(use))):
            if isinstance(twin, m.Fact) and twin.name == fact.name:
                members = [Entry(each, row, fact) for each in twin.members if each.name not in own]
                yield Entry(replace(twin, name=use.name)), members


def _tree(draft: Draft) -> Iterator[tuple[Entry, int]]:
    """The fact types, each nested one under its parent, with how far it is indented."""
    inside = defaultdict(list)
    for entry in draft.entries("FACT"):
        known = draft.vocabulary.types.get(entry.node.name)
        is_own = known and draft.types[entry.node.name].row is entry.row
        inside[known.parent.name if known and known.parent and is_own else ""].append(entry)
    waiting = [(entry, 0) for entry in reversed(inside.pop("", []))]
    while waiting:
        entry, depth = waiting.pop()
        yield entry, min(depth, DEEPEST_INDENT)
        waiting += [(inner, depth + 1) for inner in reversed(inside.pop(entry.node.name, []))]
    yield from ((entry, 0) for entries in inside.values() for entry in entries)
