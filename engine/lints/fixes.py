"""Cures that several checks offer."""

from typing import Any

from msgspec.structs import replace

from engine.language import model as m
from engine.language.printer import print_declaration, quote
from engine.lints.findings import Edit, Fix
from engine.lints.study.rules import Studied


def changed(node: m.Declaration, **fields: Any) -> Edit:
    return Edit(node.line, node.source, print_declaration(replace(node, **fields)))


def deletion(title: str, *nodes: m.Declaration) -> Fix:
    return Fix(title, tuple([Edit(node.line, node.source, "") for node in nodes]))


def reordering(first: Studied, second: Studied) -> Fix | None:
    """Makes `first` fire before `second`. A rule of a group is not moved, since that changes who wins."""
    for moved, priority in ((second, first.rule.priority - 1), (first, second.rule.priority + 1)):
        if isinstance(moved.node, m.Table) or moved.rule.group is None:
            title = f"Give {quote(moved.node.name)} priority {priority}"
            return Fix(title, (changed(moved.node, priority=priority),))
    return None


def narrowed_update(rule: Studied, name: str, members: list[str]) -> Fix | None:
    """Puts an Update of these members, or nothing, in place of each Update or Assert of the whole fact."""
    if not isinstance(rule.node, m.Rule):
        return None
    narrow = [m.Access(name, member) for member in members]
    actions: list[m.Action] = []
    for action in rule.node.actions:
        if isinstance(action, m.Control) and action.verb in ("Update", "Assert", "Reassert"):
            kept = tuple(
                [each for each in action.targets if not (isinstance(each, m.Name) and each.name == name)]
            )
            if kept != action.targets:
                actions += [replace(action, targets=kept)] if kept else []
                actions += [replace(action, verb="Update", targets=tuple(narrow))] if narrow else []
                continue
        actions.append(action)
    listed = ", ".join(f"{name}.{member}" for member in members)
    title = f"Update only {listed}" if members else f"Do not update {name}"
    return Fix(title, (changed(rule.node, actions=tuple(actions)),)) if actions else None


def conjuncts_of(node: m.Rule) -> tuple[m.Expression, ...]:
    condition = node.condition
    return (
        condition.operands if isinstance(condition, m.Logic) and condition.operator == "AND" else (condition,)
    )


def all_of(tests: list[m.Expression]) -> m.Expression:
    return tests[0] if len(tests) == 1 else m.Logic("AND", tuple(tests))
