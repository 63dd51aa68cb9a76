"""Checks every name and type of a ruleset, and makes the program that the translator reads."""

from collections.abc import Sequence

from engine.errors import Problem, RulesError
from engine.language import model as m
from engine.language import program as p
from engine.language.actions import check_action
from engine.language.bindings import Mentions
from engine.language.expressions import ExpressionChecker, conjuncts
from engine.language.names import Names
from engine.language.parser import parse
from engine.language.printer import quote
from engine.language.problems import Report, refuse
from engine.language.types import Scalar
from engine.language.vocabulary import Vocabulary
from engine.language.words import MAX_BINDINGS


def check_text(text: str) -> p.Program:
    return check(parse(text))


def check(ruleset: m.Ruleset) -> p.Program:
    """Raises RulesError with every problem."""
    program, problems = _examine(ruleset.declarations)
    if any(problems):
        raise RulesError([problem for found in problems for problem in found])
    return program


def diagnose(declarations: Sequence[m.Declaration]) -> list[list[Problem]]:
    """The problems of each declaration. A rule needs no other rule but its namesake and its group's first."""
    return _examine(declarations)[1]


def _examine(declarations: Sequence[m.Declaration]) -> tuple[p.Program, list[list[Problem]]]:
    vocabulary = Vocabulary(declarations)
    rules: list[p.Rule] = []
    rule_names: set[str] = set()
    groups: dict[str, p.Rule] = {}
    problems = []
    for node in declarations:
        report = vocabulary.reports.get(id(node)) or Report()
        if isinstance(node, m.Rule):
            with report:
                rules.append(rule := check_rule(node, vocabulary, report))
                if rule.group is not None:
                    _check_group(node, rule, groups.setdefault(rule.group, rule))
            if node.name in rule_names:
                message = f"Another rule is already called {quote(node.name)}."
                report.refusals.append(refuse(node, message, code="duplicate"))
            rule_names.add(node.name)
        if isinstance(node, m.Broken):
            problems.append([node.problem])
        else:
            problems.append(report.problems(node.source, node.line) if report.refusals else [])
    program = p.Program(
        vocabulary.title,
        vocabulary.firing_limit,
        vocabulary.explicit_chaining,
        vocabulary.namespaces,
        vocabulary.values,
        vocabulary.types,
        vocabulary.functions,
        vocabulary.actions,
        tuple(rules),
    )
    return program, problems


def check_rule(node: m.Rule, names: Names, report: Report) -> p.Rule:
    """What has a mistake is noted in the report and left out."""
    checker = ExpressionChecker(names, node.source, report)
    mentions = Mentions(node, names.types)
    bindings = [*node.bindings, *mentions.bindings()]
    if len(bindings) > MAX_BINDINGS:
        raise refuse(bindings[MAX_BINDINGS], f"A rule may bind {MAX_BINDINGS} facts.", code="limit")
    for binding in bindings:
        if binding.name in checker.scope.names:
            raise refuse(binding, f"{binding.name} is listed twice. Give each fact an alias of its own.")
        checker.scope.add(binding.name, checker.binding_type(binding))
    report.refusals += mentions.lopsided()
    tests: list[p.Expression] = []
    with report:
        tests += checker.scope.tie_bindings(bindings)
    with report:
        tests += conjuncts(checker.typed(node.condition, Scalar.BOOLEAN, "IF"))
    variables = tuple(checker.scope.names.values())
    named = frozenset(checker.mentioned.intersection(variables))
    actions: list[p.Action] = []
    for action in node.actions:
        with report:
            actions += check_action(checker, action)
    line = node.line + node.source.count("\n", 0, node.start)
    return p.Rule(
        node.name,
        node.priority,
        node.newest_first,
        node.group,
        node.enabled,
        variables,
        tuple(tests),
        named,
        tuple(actions),
        line,
    )


def _check_group(node: m.Rule, rule: p.Rule, first: p.Rule) -> None:
    own, expected = (sorted([each.type.name for each in of.bindings]) for of in (rule, first))
    if own != expected:
        message = (
            f"The rules of a GROUP must bind the same types, but this one binds {', '.join(own) or 'none'} "
            f"and {quote(first.name)} binds {', '.join(expected) or 'none'}. List the missing ones under FOR."
        )
        raise refuse(node, message, code="group")
