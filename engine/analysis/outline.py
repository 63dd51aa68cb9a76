"""The compiled network as nodes and links, for drawing: types, tests on one fact, joins and rules."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from engine.analysis.feeds import Feeds
from engine.language.footprints import is_tie, ranged_types
from engine.language.program import Program, Rule, Variable
from engine.language.types import FactType
from engine.tracing.phrases import describe
from engine.translator.network import Network
from engine.translator.plans import Mode, RulePlan
from engine.translator.terms import Term


class Node(Struct, eq=False):
    kind: Literal["type", "test", "join", "rule"]
    title: str
    lines: list[str] = []
    # How many rules have this very test.
    sharers: int = 0


class Graph(Struct):
    nodes: list[Node] = []
    # From, to and what passes along the link.
    links: dict[tuple[Node, Node], str] = {}


class Outline:
    def __init__(self, program: Program) -> None:
        self._feeds = Feeds(program)
        self._plans = {plan.rule: plan for plan in Network(program, Mode()).plans}
        self._sharers = Counter(
            identity for plan in self._plans.values() for identity in set(map(_identity, plan.tests))
        )
        # The enabled ones, in firing order.
        self.rules = list(self._plans)

    def join_order(self, rule: Rule) -> list[str]:
        join = self._plans[rule].driver.join
        return [each.name for each in (join.seed, *(step.variable for step in join.steps)) if each.number]

    def fed_by(self, rule: Rule) -> dict[str, str]:
        """The names of the rules that this one feeds, each with what it is through."""
        return {other.name: ", ".join(through) for other, through in self._feeds.fed_by(rule).items()}

    def neighbours(self, rule: Rule) -> list[Rule]:
        return list({**self._feeds.feeding(rule), **self._feeds.fed_by(rule)}.keys() - {rule})

    def feeding(self, rules: Sequence[Rule]) -> Graph:
        nodes = {rule: _rule_node(rule) for rule in rules}
        links = {
            (nodes[rule], nodes[other]): ", ".join(through)
            for rule in rules
            for other, through in self._feeds.fed_by(rule).items()
            if other in nodes
        }
        return Graph(list(nodes.values()), links)

    def network(self, rules: Sequence[Rule]) -> Graph:
        builder = _Builder(self._sharers)
        for rule in rules:
            builder.add(self._plans[rule])
        return builder.graph


@lru_cache(maxsize=2)
def outline_of(program: Program) -> Outline:
    return Outline(program)


def _identity(test: Term) -> Hashable:
    return test.signature(), tuple(variable.type for variable in test.variables.values())


def _rule_node(rule: Rule) -> Node:
    notes = [f"priority {rule.priority}"] if rule.priority else []
    notes += [f'group "{rule.group}"'] if rule.group else []
    return Node("rule", rule.name, [", ".join(notes)] if notes else [])


class _Builder:
    def __init__(self, sharers: Counter[Hashable]) -> None:
        self.graph = Graph()
        self._sharers = sharers
        self._known: dict[Hashable, Node] = {}

    def add(self, plan: RulePlan) -> None:
        join = plan.driver.join
        ends = self._entering(join.seed, join.seed_tests)
        for number, step in enumerate(join.steps, 1):
            own = [test for test in step.tests if test.variables.keys() <= {0, step.variable.number}]
            between = [test for test in step.tests if test not in own]
            how = "by index" if step.joined else "every pair"
            node = self._new(
                Node("join", f"Join {number}: {step.variable.name}, {how}", [*map(_worded, between)])
            )
            ranged = [self._type(kind) for test in between for kind in ranged_types([test.node])]
            self._link([*ends, *self._entering(step.variable, own), *ranged], node)
            ends = [node]
        self._link(ends, self._new(_rule_node(plan.rule)))

    def _entering(self, variable: Variable, tests: Sequence[Term]) -> list[Node]:
        """The nodes from which a binding's facts go on: its tests, or with none its type."""
        source = self._type(variable.type)
        nodes = []
        for test in tests:
            identity = _identity(test)
            if identity not in self._known:
                self._known[identity] = self._new(
                    Node("test", _worded(test), sharers=self._sharers[identity])
                )
            nodes.append(self._known[identity])
            kinds = {each.type for each in test.variables.values()} | ranged_types([test.node])
            self._link([source, *map(self._type, sorted(kinds, key=repr))], nodes[-1])
        return nodes or [source]

    def _type(self, kind: FactType) -> Node:
        if kind not in self._known:
            hints = [f"{kind.instances:,} instances"] if kind.instances else []
            hints += [f"selectivity {kind.selectivity:.1%}"] if kind.selectivity is not None else []
            self._known[kind] = self._new(Node("type", kind.name or "Values", hints))
        return self._known[kind]

    def _new(self, node: Node) -> Node:
        self.graph.nodes.append(node)
        return node

    def _link(self, sources: Sequence[Node], target: Node) -> None:
        self.graph.links.update({(source, target): "" for source in sources})


def _worded(test: Term) -> str:
    return "nested together" if is_tie(test.node) else " ".join(describe(test.node).split())
