"""Brings a rule's facts into scope."""

from engine.language import model as m
from engine.language import program as p
from engine.language.bindings import Mentions
from engine.language.expressions import ExpressionChecker
from engine.language.problems import refuse
from engine.language.words import MAX_BINDINGS


def bind_facts(node: m.Rule, checker: ExpressionChecker) -> list[p.Expression]:
    """Returns the tests that tie nested facts to their parents."""
    mentions = Mentions(node, checker.names.types)
    bindings = [*node.bindings, *mentions.bindings()]
    if len(bindings) > MAX_BINDINGS:
        raise refuse(bindings[MAX_BINDINGS], f"A rule may bind {MAX_BINDINGS} facts.", code="limit")
    for binding in bindings:
        if binding.name in checker.scope.names:
            raise refuse(binding, f"{binding.name} is listed twice. Give each fact an alias of its own.")
        checker.scope.add(binding.name, checker.binding_type(binding))
    checker.report.refusals += mentions.lopsided()
    with checker.report:
        return checker.scope.tie_bindings(bindings)
    return []
