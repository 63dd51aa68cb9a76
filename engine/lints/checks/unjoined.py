"""A rule names two types that belong together by a key, and no test connects them."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import combinations

from engine.language import model as m
from engine.language import program as p
from engine.language.printer import print_expression
from engine.language.types import FactType
from engine.lints.findings import Finding, Fix
from engine.lints.fixes import all_of, changed, conjuncts_of
from engine.lints.study.joins import KEY_NAMES, equalities, refers_to
from engine.lints.study.rules import Studied
from engine.lints.study.survey import Survey

type Keys = dict[tuple[FactType, FactType], tuple[str, str]]


def find(survey: Survey) -> Iterator[Finding | None]:
    # How other rules join them is the best guide, and then the members' names.
    joined: Keys = {
        (own.variable.type, other.variable.type): (own.member.name, other.member.name)
        for rule in reversed(survey.rules)
        if len(rule.rule.bindings) > 1
        for own, other in equalities(rule)
        if isinstance(other, p.Read) and own.variable.type is not other.variable.type
    }
    named_key = cache(_named_key)
    for rule in survey.rules:
        for one, other in _unconnected(rule):
            types = one.type, other.type
            key = joined.get(types) or named_key(*types) or (named_key(*types[::-1]) or ())[::-1]
            # A class of nothing but methods is a helper, with nothing to join on.
            many = all(each in survey.numerous and (each.members or not each.methods) for each in types)
            if (key or many) and not any(each.instances == 1 or _is_looked_up(rule, each) for each in types):
                message = (
                    f"Nothing in {rule.name} connects {one.name} with {other.name}, so it pairs every "
                    f"{one.type} with every {other.type}. If that is meant, list both under FOR."
                )
                fix = partial(_join, rule.node, one, other, key)
                yield survey.finding(
                    "unjoined", rule, message, members=[(each, "") for each in types], fix=fix
                )


def _unconnected(rule: Studied) -> Iterator[tuple[p.Variable, p.Variable]]:
    if len(rule.rule.bindings) < 2:
        return
    circles = {each.number: {each.number} for each in rule.rule.bindings}
    for test in rule.rule.tests:
        circle = {number for each in p.free_variables(test) for number in circles.get(each.number, {0})}
        circles |= dict.fromkeys(circle, circle)
    listed = {each.name for each in rule.node.bindings}
    for one, other in combinations(rule.rule.bindings, 2):
        if other.number not in circles[one.number] and not {one.name, other.name} <= listed:
            yield one, other


def _is_looked_up(rule: Studied, kind: FactType) -> bool:
    """A row of reference data, or a fact picked by its key, is one fact."""
    return any(
        own.variable.type is kind and (kind.rows or own.member.name.casefold() in KEY_NAMES)
        for own, _ in equalities(rule)
    )


def _named_key(one: FactType, other: FactType) -> tuple[str, str] | None:
    for own in one.members.values():
        for key in other.members.values() if refers_to(own.name, other) else ():
            if key.type == own.type and (key.name == own.name or key.name.casefold() in KEY_NAMES):
                return own.name, key.name
    return None


def _join(node: m.Rule | m.Table, one: p.Variable, other: p.Variable, key: tuple[str, ...]) -> Fix | None:
    if not key or not isinstance(node, m.Rule):
        return None
    test = m.Comparison("=", m.Access(one.name, key[0]), m.Access(other.name, key[1]))
    kept = [each for each in conjuncts_of(node) if not (isinstance(each, m.Boolean) and each.value)]
    return Fix(f"Add {print_expression(test)}", (changed(node, condition=all_of([*kept, test])),))
