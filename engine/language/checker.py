"""Checks every name and type of a ruleset, and makes the program that the translator reads."""

from collections.abc import Sequence

from engine.errors import Problem, RulesError
from engine.language import model as m
from engine.language import program as p
from engine.language.actions import check_action
from engine.language.expressions import ExpressionChecker, conjuncts
from engine.language.names import Names
from engine.language.parser import parse
from engine.language.printer import quote
from engine.language.problems import Report, refuse
from engine.language.rule_scope import bind_facts
from engine.language.tables.checking import check_table, refuse_overlaps
from engine.language.types import Scalar
from engine.language.vocabulary import Vocabulary


def check_text(text: str) -> p.Program:
    return check(parse(text))


def check(ruleset: m.Ruleset) -> p.Program:
    """Raises RulesError with every problem."""
    program, problems = examine(ruleset.declarations)
    if any(problems):
        raise RulesError([problem for found in problems for problem in found])
    return program


def diagnose(declarations: Sequence[m.Declaration]) -> list[list[Problem]]:
    """The problems of each declaration. A rule needs no other rule but its namesake and its group's first."""
    return examine(declarations)[1]


def examine(declarations: Sequence[m.Declaration]) -> tuple[p.Program, list[list[Problem]]]:
    """The program, which is whole only if no declaration has a problem, and the problems of each."""
    vocabulary = Vocabulary(declarations)
    rules: list[p.Rule] = []
    tables: list[p.Table] = []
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
            _claim_names(node, [node.name], rule_names, report)
        elif isinstance(node, m.Table):
            with report:
                tables.append(table := check_table(node, vocabulary, report))
                rules += table.rules
                _claim_names(node, [node.name, *(row.name for row in table.rules)], rule_names, report)
                if table.rules and table.policy != "ALL":
                    _check_group(node, table.rules[0], groups.setdefault(table.name, table.rules[0]))
                if table.policy == "UNIQUE":
                    refuse_overlaps(node, table, report)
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
        tuple(tables),
        vocabulary.first_of_repeats,
    )
    return program, problems


def check_rule(node: m.Rule, names: Names, report: Report) -> p.Rule:
    """What has a mistake is noted in the report and left out."""
    checker = ExpressionChecker(names, node.source, report)
    tests = bind_facts(node, checker)
    with report:
        tests += conjuncts(checker.typed(node.condition, Scalar.BOOLEAN, "IF"))
    variables = tuple(checker.scope.names.values())
    named = frozenset(checker.mentioned.intersection(variables))
    actions: list[p.Action] = []
    for action in node.actions:
        with report:
            actions += check_action(checker, action)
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
        m.name_line(node),
    )


def _claim_names(node: m.Rule | m.Table, names: list[str], taken: set[str], report: Report) -> None:
    if clash := next(filter(taken.__contains__, names), None):
        report.refusals.append(
            refuse(node, f"Another rule is already called {quote(clash)}.", code="duplicate")
        )
    taken.update(names)


def _check_group(node: m.Rule | m.Table, rule: p.Rule, first: p.Rule) -> None:
    own, expected = (sorted([each.type.name for each in of.bindings]) for of in (rule, first))
    if own != expected:
        message = (
            f"The rules of a GROUP must bind the same types, but this one binds {', '.join(own) or 'none'} "
            f"and {quote(first.name)} binds {', '.join(expected) or 'none'}. List the missing ones under FOR."
        )
        raise refuse(node, message, code="group")
