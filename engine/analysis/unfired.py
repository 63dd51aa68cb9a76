"""The rules that did not fire, at all or for one fact, and what they would have made."""

from collections.abc import Iterable

from engine.analysis.history import History, Life
from engine.language.program import Append, Assign, Create, Program, Read, Rule, Table, Variable
from engine.language.types import FactType


def seats(rule: Rule | Table, life: Life | None) -> list[Variable]:
    """The rule's bindings that the fact could fill."""
    return [binding for binding in rule.bindings if life and binding.type in life.type.lineage]


def unfired(history: History, life: Life | None = None) -> list[Rule]:
    """A rule that could have fired for the fact counts unless it did, whatever else it fired for."""
    fired = {firing.rule for firing in history.firings}
    for_it = {firing.rule for firing in history.firings if life and life.number in firing.facts}
    return [
        rule for rule in history.program.rules if rule.name not in (for_it if seats(rule, life) else fired)
    ]


def unfired_in(history: History, life: Life | None = None) -> list[str]:
    """As written: a table counts as one, and has fired if any row has. With a fact, only those it fits."""
    titles = _titles(history.program)
    fired = {titles[firing.rule] for firing in history.firings if not life or life.number in firing.facts}
    names = (titles[rule.name] for rule in history.program.rules if not life or seats(rule, life))
    return [name for name in dict.fromkeys(names) if name not in fired]


def _titles(program: Program) -> dict[str, str]:
    tables = {row.name: table.name for table in program.tables for row in table.rules}
    return {rule.name: tables.get(rule.name, rule.name) for rule in program.rules}


def creators(rules: Iterable[Rule], kind: FactType) -> list[str]:
    return [
        rule.name
        for rule in rules
        if any(isinstance(action, Create) and kind in action.type.lineage for action in rule.actions)
    ]


def writers(rules: Iterable[Rule], members: set[tuple[FactType, str]]) -> list[str]:
    def writes(target: Read) -> bool:
        owner = target.variable.type
        return any(
            name == target.member.name and (kind in owner.lineage or owner in kind.lineage)
            for kind, name in members
        )

    return [
        rule.name
        for rule in rules
        if any(isinstance(action, Assign | Append) and writes(action.target) for action in rule.actions)
    ]


def could_have_set(history: History, life: Life, member: str) -> list[str]:
    """The rules and tables that set this member of such a fact, and did not fire for this one."""
    titles = _titles(history.program)
    setting = {titles[name] for name in writers(history.program.rules, {(life.type, member)})}
    return [name for name in unfired_in(history, life if life.number else None) if name in setting]
