"""Expressions for the naive matcher, worked out afresh every time they are asked for."""

import operator
import re
from dataclasses import dataclass, field, replace
from decimal import Context, Decimal
from functools import reduce

from engine.language import program as p
from engine.language.types import FactType

ROUNDED = Context(prec=28)
EXACT = Context(prec=1000)
ARITHMETIC = {
    "+": ROUNDED.add,
    "-": ROUNDED.subtract,
    "*": ROUNDED.multiply,
    "/": ROUNDED.divide,
    "MOD": ROUNDED.remainder,
}
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "BETWEEN": lambda value, ends: None if None in ends else ends[0] <= value <= ends[1],
    "CONTAINS": operator.contains,
    "STARTS WITH": str.startswith,
    "ENDS WITH": str.endswith,
    "MATCHES": lambda text, pattern: re.search(pattern, text) is not None,
}


class ActionFailed(Exception):
    pass


@dataclass(eq=False)
class Fact:
    number: int
    type: FactType
    current: dict
    published: dict
    parent: Fact | None = None
    given: bool = False
    alive: bool = True
    children: list = field(default_factory=list)
    left_with_it: list = field(default_factory=list)

    def is_a(self, fact_type):
        return fact_type in self.type.lineage


@dataclass
class Scope:
    facts: list
    functions: dict
    bound: dict
    # Actions see assignments that are not published yet.
    in_action: bool = False
    # In an action null is an error, except inside a WHERE.
    strict: bool = False

    def value(self, node):
        match node:
            case p.Constant():
                return node.value
            case p.Variable():
                return self.bound[node.number]
            case p.Read():
                fact = self.value(node.variable)
                fresh = self.in_action or node.member.side_effects
                return (fact.current if fresh else fact.published)[node.member.name]
            case p.Ancestor():
                return reduce(lambda fact, _: fact.parent, range(node.levels), self.value(node.variable))
            case p.Position():
                fact = self.value(node.variable)
                return [other for other in fact.parent.children if other.type is fact.type].index(fact) + 1
            case p.Items():
                return self.values(node.items)
            case p.Arithmetic():
                return self.answer(arithmetic(node, *self.values((node.left, node.right))))
            case p.Builtin():
                arguments = self.values(node.arguments)
                return self.answer(None if None in arguments else node.function(*arguments))
            case p.HostCall():
                return self.functions[node.signature.name](*self.values(node.arguments))
            case p.Choice():
                return self.value(node.then if self.value(node.test) else node.otherwise)
            case p.Coalesce():
                return next((value for value in map(self.value, node.options) if value is not None), None)
            case p.Compare():
                truth = compare(node.operator, *self.values((node.left, node.right)))
                return negation(truth) if node.negated else truth
            case p.Not():
                return negation(self.value(node.operand))
            case p.Logic():
                truths, decisive = self.values(node.operands), node.operator == "OR"
                return decisive if decisive in truths else None if None in truths else not decisive
            case p.Range():
                return self.over(node)
        raise NotImplementedError(node)

    def values(self, nodes):
        return tuple(self.value(node) for node in nodes)

    def holds(self, tests):
        return all(self.value(test) is True for test in tests)

    def answer(self, value):
        if value is None and self.strict:
            raise ActionFailed
        return value

    def over(self, node):
        scopes = [
            replace(self, bound=self.bound | {node.variable.number: fact}, strict=False)
            for fact in self.facts
            if fact.alive and fact.is_a(node.variable.type)
        ]
        scopes = [scope for scope in scopes if scope.holds(node.where)]
        match node.function:
            case "EXISTS":
                return bool(scopes)
            case "COUNT":
                return len(scopes)
            case "ALL":
                return all(scope.holds([node.value]) for scope in scopes)
        values = [replace(scope, strict=self.strict).value(node.value) for scope in scopes]
        values = [value for value in values if value is not None]
        if node.function in ("MIN", "MAX"):
            return (min if node.function == "MIN" else max)(values, default=None)
        total = reduce(EXACT.add, values, Decimal(0))
        if node.function == "SUM":
            return typed(ROUNDED.plus(total), node.type)
        return ROUNDED.divide(total, len(values)) if values else None


def typed(number, type):
    return int(number) if type == "integer" else number


def arithmetic(node, left, right):
    if left is None or right is None or (node.operator in ("/", "MOD") and right == 0):
        return None
    return typed(ARITHMETIC[node.operator](left, right), node.type)


def compare(how, left, right):
    if how == "IS NULL":
        return left is None
    if left is None or right is None:
        return False if how in ("=", "IN") else None
    if how == "=":
        return left == right
    if how == "IN":
        return left in right
    return COMPARISONS[how](left, right)


def negation(truth):
    return None if truth is None else not truth
