"""Reads one rule. What is not understood stays in it as a call that the checker refuses."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import Literal

from engine.brl.elements import NotUnderstood, children, flag, markup, parts, tag
from engine.brl.origins import as_comments
from engine.brl.reading.actions import read_action
from engine.brl.reading.conditions import read_test
from engine.brl.reading.values import Setting, ValueReader
from engine.facts.xml_paths import Element
from engine.language import model as m
from engine.language.words import MAX_SETTING_DIGITS, NOT_UNDERSTOOD

_PRIORITY = re.compile(rf"[-+]?[0-9]{{1,{MAX_SETTING_DIGITS}}}")


class RuleReader:
    def __init__(self, setting: Setting) -> None:
        self._values = ValueReader(setting)
        self._originals: list[str] = []

    def read(self, element: Element, number: int) -> m.Rule:
        tests = [each for group in children(element, "if") for each in parts(group)]
        condition = self._group("AND", tests, element)
        self._values.testing = False
        actions: list[m.Action] = []
        for each in (each for group in children(element, "then") for each in parts(group)):
            try:
                read = read_action(self._values, each)
            except NotUnderstood as cause:
                read = [self._gap(str(cause), each)]
            actions += [one for one in read if not _retracts_type(one) or one not in actions]
        actions += [
            self._gap(f"A rule has no part <{tag(each)}>", each)
            for each in parts(element)
            if tag(each) not in ("if", "then")
        ]
        priority = element.get("priority", "0").strip()
        if not _PRIORITY.fullmatch(priority):
            actions.append(self._gap(f"The priority “{priority}” is not a whole number"))
        return m.Rule(
            element.get("name", "").strip() or f"Rule {number}",
            condition,
            tuple(actions),
            int(priority) if _PRIORITY.fullmatch(priority) else 0,
            enabled=flag(element, "active", True),
            bindings=self._listed(condition, actions),
            above=(*as_comments(element.get("description", "")), *self._originals),
        )

    def _condition(self, element: Element) -> m.Expression:
        match tag(element):
            case "and" | "or":
                return self._group("AND" if tag(element) == "and" else "OR", parts(element), element)
            case "not":
                test = self._group("AND", parts(element), element)
                if isinstance(test, m.Comparison) and test.operator == "IS NOT NULL":
                    return m.Comparison("IS NULL", test.left)
                return m.Not(test)
        try:
            return read_test(self._values, element)
        except NotUnderstood as cause:
            return self._gap(str(cause), element)

    def _group(
        self, operator: Literal["AND", "OR"], elements: list[Element], holder: Element
    ) -> m.Expression:
        tests: list[m.Expression] = []
        for test in map(self._condition, elements):
            tests += test.operands if isinstance(test, m.Logic) and test.operator == operator else [test]
        if not tests:
            return self._gap(f"<{tag(holder)}> holds no condition")
        if operator == "AND":
            tests = [test for test in tests if test != m.Boolean(True)] or tests[:1]
        return m.Logic(operator, tuple(tests)) if len(tests) > 1 else tests[0]

    def _gap(self, cause: str, original: Element | None = None) -> m.Call:
        if original is not None:
            first, _, rest = markup(original).partition("\n")
            lines = [first, *dedent(rest).splitlines()]
            self._originals += [f"# {line}".rstrip() for line in ("In the BRL file:", *lines)]
        return m.Call(NOT_UNDERSTOOD, (m.Text(cause),))

    def _listed(self, condition: m.Expression, actions: list[m.Action]) -> tuple[m.Binding, ...]:
        """Microsoft's engine needs a fact of each type that a rule names, even in one branch of an OR."""
        facts = self._values.facts
        named = dict.fromkeys(
            name for node in (condition, *actions) for name in _names(node) if name in facts
        )
        unnamed = [name for name in self._values.needed if name not in named]
        named |= dict.fromkeys(unnamed)
        aliased = {facts[name] for name in named if name != facts[name].name}
        lopsided = set(unnamed)
        for fork in (
            node for node in m.walk(condition) if isinstance(node, m.Logic) and node.operator == "OR"
        ):
            branches = [set(_names(each)) for each in fork.operands]
            lopsided |= set.union(*branches) - set.intersection(*branches)
        return tuple(
            m.Binding(m.Name(facts[name].name), None if name == facts[name].name else name)
            for name in named
            if name in lopsided or facts[name] in aliased
        )


def _retracts_type(action: m.Action) -> bool:
    return isinstance(action, m.Control) and action.verb == "RetractByType"


def _names(node: m.Node) -> Iterator[str]:
    """Of the facts that it binds, among others."""
    match node:
        case m.Access(name) | m.Name(name) | m.Call(owner=str(name)):
            yield name
        case m.Control("RetractByType"):
            return
    for part in node.arguments if isinstance(node, m.Create) else m.children(node):
        yield from _names(part)
