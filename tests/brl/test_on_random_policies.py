"""Random BRL, against a plain reading of what Microsoft documents."""

import operator
from copy import deepcopy
from decimal import Decimal
from itertools import product
from random import Random
from typing import NamedTuple

import pytest
from lxml import etree

from tests.brl import markup as b
from tests.brl.trips import order, run, text_of

COMPARISONS = {
    "equal": operator.eq,
    "not equal": operator.ne,
    "less than": operator.lt,
    "less than or equal to": operator.le,
    "greater than": operator.gt,
    "greater than or equal to": operator.ge,
}
ARITHMETIC = {"add": operator.add, "subtract": operator.sub, "multiply": operator.mul}
ORDER, ITEM, OTHER = b.Nodes("/Order"), b.Nodes("/Order/Item"), b.Nodes("/Order/Item", instance=1)
FIELDS = {ORDER: ["A", "B", "Item/Q"], ITEM: ["Q", "R", "../A"], OTHER: ["Q", "R"]}


class Piece(NamedTuple):
    """`means` takes the element that each binding has."""

    markup: str
    means: object


class RuleMaker:
    def __init__(self, random):
        self.random, self.bound = random, {}

    def field(self):
        nodes = self.random.choice(list(FIELDS))
        self.bound[nodes] = None
        return nodes, self.random.choice(FIELDS[nodes])

    def value(self, depth=0):
        kind = self.random.randrange(4 if depth < 2 else 3)
        if kind == 0:
            number = self.random.randint(-2, 4)
            return Piece(b.term(number), lambda facts: number)
        if kind < 3:
            nodes, path = self.field()
            return Piece(nodes(path), lambda facts: int(facts[nodes].xpath(path)[0].text))
        return self.applied(b.arithmetic, ARITHMETIC, depth + 1)

    def applied(self, write, operators, depth):
        name, left, right = self.random.choice(list(operators)), self.value(depth), self.value(depth)
        return Piece(
            write(left.markup, name, right.markup),
            lambda facts: operators[name](left.means(facts), right.means(facts)),
        )

    def condition(self, depth=0):
        kind = self.random.choice(["compare"] * 3 + ["range"] + ["and", "or", "not"] * (depth < 2))
        if kind == "compare":
            return self.applied(b.compare, COMPARISONS, 1)
        if kind == "range":
            value, low, high = (self.value(2) for _ in range(3))
            markup = b.roles("range", testvalue=value.markup, rangelow=low.markup, rangehigh=high.markup)
            return Piece(markup, lambda facts: low.means(facts) <= value.means(facts) <= high.means(facts))
        tests = [self.condition(depth + 1) for _ in range(1 if kind == "not" else 2)]
        joined = {"and": all, "or": any, "not": lambda truths: not any(truths)}[kind]
        markup = b.el(kind, *(each.markup for each in tests))
        return Piece(markup, lambda facts: joined(each.means(facts) for each in tests))

    def action(self):
        (nodes, path), value = self.field(), self.value(1)
        bounded = b.arithmetic(value.markup, "remainder", 7)

        def assign(facts):
            facts[nodes].xpath(path)[0].text = str(int(Decimal(value.means(facts)) % 7))

        return Piece(nodes(path, "int", bounded), assign)


@pytest.mark.parametrize("seed", range(60))
def test_conditions_are_tested_first_and_then_each_combination_fires_by_priority(seed):
    random = Random(seed)
    items = "".join(
        f"<Item><Q>{random.randrange(4)}</Q><R>{random.randrange(4)}</R></Item>" for _ in range(2)
    )
    given = order(f"<A>{random.randrange(4)}</A><B>{random.randrange(4)}</B>{items}")
    document, rules, agenda = deepcopy(given), [], []
    for number in range(4):
        maker, priority, active = RuleMaker(random), random.randint(-1, 1), random.random() < 0.9
        condition, actions = maker.condition(), [maker.action(), maker.action()]
        markups = (each.markup for each in (condition, *actions))
        rules.append(b.rule(f"R{number}", *markups, priority=priority, active=active))
        selected = [[document] if nodes is ORDER else document.findall("Item") for nodes in maker.bound]
        combinations = (dict(zip(maker.bound, each, strict=True)) for each in product(*selected))
        agenda += [
            (priority, f"R{number}", actions, facts)
            for facts in combinations
            if active and condition.means(facts)
        ]
    agenda.sort(key=lambda entry: -entry[0])
    for _, _, actions, facts in agenda:
        for action in actions:
            action.means(facts)

    result = run(b.policy(list(FIELDS), *rules), given)

    assert result.fired == [name for _, name, _, _ in agenda]
    assert result.documents == [etree.tostring(document, encoding="unicode")]


HELPER, ROWS = b.Objects("Helper"), b.Rows("Customers")
SAMPLES = {"string": "1", "int": 1, "decimal": Decimal("1.5"), "boolean": True}


def loose_value(random, of, depth=0):
    """BRL gives no type for a class's members. Each name here has one, but `Find` may return anything."""
    name = of.capitalize()
    choices = [
        lambda: SAMPLES[of],
        lambda: ORDER(name, of),
        lambda: ROWS(name, of),
        lambda: HELPER(f"get_{name}"),
        lambda: HELPER(f"Make{name}", loose_value(random, "string", depth + 1)),
        lambda: HELPER("Find", "key"),
    ]
    if of != "boolean" and depth < 2:
        choices.append(lambda: b.arithmetic(loose_value(random, of, 2), "add", loose_value(random, of, 2)))
    return random.choice(choices if depth < 3 else choices[:1])()


def loose_rule(random, name):
    def test():
        of = random.choice(list(SAMPLES))
        operators = list(COMPARISONS)[: 6 if of in ("int", "decimal") else 2]
        return b.compare(loose_value(random, of), random.choice(operators), loose_value(random, of))

    def action():
        of = random.choice(list(SAMPLES))
        value = loose_value(random, of)
        return random.choice(
            [
                HELPER("Store", "key", value),
                HELPER(f"set_{of.capitalize()}", value),
                ORDER(of.capitalize(), of, value),
            ]
        )

    return b.rule(name, b.el(random.choice(["and", "or"]), test(), test()), action(), action())


@pytest.mark.parametrize("seed", range(60))
def test_types_that_only_their_uses_tell_never_block_a_rule(seed):
    random = Random(seed)
    rules = [loose_rule(random, f"R{number}") for number in range(random.randint(1, 8))]
    assert text_of(b.policy([HELPER, ORDER, ROWS], *rules)).count("\nRULE ") == len(rules)
