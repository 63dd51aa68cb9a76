"""A rule fires once for each of many facts that its actions ignore, where EXISTS was probably meant."""

from collections.abc import Iterator
from functools import partial

from engine.language import model as m
from engine.language import program as p
from engine.language.types import ancestry
from engine.lints.findings import Finding, Fix
from engine.lints.fixes import all_of, changed, conjuncts_of
from engine.lints.study.joins import equalities, refers_to
from engine.lints.study.rules import Studied
from engine.lints.study.survey import Survey
from engine.regions.space import intersection


def find(survey: Survey) -> Iterator[Finding | None]:
    for rule in survey.rules:
        if not isinstance(rule.node, m.Rule) or rule.ends_its_match or _counts(rule):
            continue
        listed = {each.name for each in rule.node.bindings}
        for fact in rule.rule.bindings:
            if fact.name in listed or not _is_one_of_many(survey, rule, fact) or fact in _acted_on(rule):
                continue
            if rule.rule.actions and intersection(survey.aftermath.region(rule), rule.region):
                message = (
                    f"{rule.name} fires once for each matching {fact.type}, though its actions use none "
                    f"of them. Write EXISTS to fire once, or list {fact.type} under FOR if each should count."
                )
                yield survey.finding(
                    "fires-per-fact",
                    rule,
                    message,
                    members=[(fact.type, "")],
                    fix=partial(_exists, rule.node, fact.name),
                    severity="hint" if rule.repeatable else "warning",
                )


def _counts(rule: Studied) -> bool:
    return any(
        isinstance(value := each.value, p.Arithmetic)
        and (value.left, value.operator) == (each.target, "+")
        and isinstance(value.right, p.Constant)
        and value.right.value == 1
        for each in rule.writes
    )


def _acted_on(rule: Studied) -> set[p.Expression]:
    roots: list[p.Expression | None] = [*rule.computed, *(each.target for each in rule.writes)]
    for action in rule.rule.actions:
        roots += [getattr(action, name, None) for name in ("variable", "target", "parent")]
    return {each for each in p.walk(*filter(None, roots)) if isinstance(each, p.Variable)}


def _is_one_of_many(survey: Survey, rule: Studied, fact: p.Variable) -> bool:
    if any(fact.type in holder.lineage for each in rule.rule.bindings for holder in ancestry(each.type)):
        return False
    keys = [(own, other) for own, other in equalities(rule) if own.variable == fact]
    if fact.type.instances != 1 and any(
        isinstance(other, p.Read) and refers_to(own.member.name, other.variable.type) for own, other in keys
    ):
        return True
    # An equality with another fact or a value is taken to look up just one.
    looks_up = any(fact.type.rows or not isinstance(other, p.Constant) for _, other in keys)
    return fact.type in survey.numerous and not looks_up and not (fact.type.rows and len(rule.rule.tests) > 1)


def _exists(node: m.Rule, name: str) -> Fix | None:
    tests = conjuncts_of(node)
    inside = [
        each
        for each in tests
        if any(name in (getattr(part, "owner", ""), getattr(part, "name", "")) for part in m.walk(each))
    ]
    if not inside:
        return None
    exists = m.Aggregate("EXISTS", m.Binding(m.Name(name)), all_of(inside))
    condition = all_of([*(each for each in tests if each not in inside), exists])
    return Fix(f"Test {name} with EXISTS", (changed(node, condition=condition),))
