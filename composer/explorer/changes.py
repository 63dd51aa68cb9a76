"""Saving, renaming and deleting what the explorer edits."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from msgspec.structs import replace

from composer.explorer.draft import Entry, Named
from composer.models import Declaration, Ruleset
from composer.services import compiled, drafts, rows
from composer.services.errors import Refused
from composer.services.pieces import joined
from engine.language import model as m
from engine.language.checker import diagnose
from engine.language.parser import parse_declaration
from engine.language.paths import prefixes_in
from engine.language.uses import find_uses, rename


@contextmanager
def guarded(ruleset: Ruleset) -> Iterator[None]:
    """All or nothing, and nothing if the declarations come out with more mistakes than they had."""
    with rows.locked(ruleset):
        before = _mistakes(ruleset)
        yield
        after = _mistakes(ruleset)
        if len(after) > len(before):
            raise Refused(next((message for message in after if message not in before), after[0]))


def save(ruleset: Ruleset, entry: Entry, node: Named, user: User, revision: int | None) -> Declaration:
    with guarded(ruleset):
        if entry.row is None:
            return drafts.add(ruleset, entry.text_with(node), user)
        renamed = not entry.is_new and node.name != entry.node.name
        edited = replace(node, name=entry.node.name) if renamed else node
        drafts.save(entry.row, entry.text_with(edited), user, revision)
        if renamed:
            _rename(ruleset, entry, node.name, user)
        return entry.row


def delete(entry: Entry, user: User, revision: int | None) -> None:
    assert entry.row is not None
    if entry.owner:
        drafts.save(entry.row, entry.text_with(None), user, revision)
    else:
        drafts.delete(entry.row, user, revision)


def users_of(ruleset: Ruleset, entry: Entry) -> list[Declaration]:
    """The rules and other declarations that name it."""
    everything = rows.in_order(ruleset)
    declarations = [parse_declaration(row.text) for row in everything]
    if isinstance(entry.node, m.Namespace):
        found = [index for index, node in enumerate(declarations) if entry.node.name in prefixes_in(node)]
    else:
        found = [use.index for use in find_uses(declarations, *entry.target)]
    return [everything[index] for index in found if everything[index] != entry.row]


def _rename(ruleset: Ruleset, entry: Entry, name: str, user: User) -> None:
    everything = rows.in_order(ruleset)
    texts = rename([parse_declaration(row.text) for row in everything], *entry.target, name)
    text = joined(
        (texts.get(index, row.text), row.blank_lines_before) for index, row in enumerate(everything)
    )
    before = drafts.problems(ruleset)
    if len(after := compiled.problems_in(text)) > len(before):
        known = {problem.message for problem in before}
        cause = next((problem for problem in after if problem.message not in known), after[0])
        raise Refused(f"{entry.title} cannot be renamed to {name}. {cause.message}")
    drafts.replace(ruleset, text, user, note=f"Renamed {entry.title} to {name}")


def _mistakes(ruleset: Ruleset) -> list[str]:
    found = diagnose(compiled.vocabulary(ruleset).declarations)
    return [problem.message for problems in found for problem in problems]
