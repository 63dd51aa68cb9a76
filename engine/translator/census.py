"""Counts facts and distinct keys in a large input, for joins whose best order depends on them.

In `Supplier.country = Customer.country AND Sale.customer = Customer.id` nothing but the data says that the
first is almost a cross product.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from engine.language import program as p
from engine.language.types import FactType, Kind

# Rounded counts by type name and member name; the member "" stands for the facts themselves.
type Counts = tuple[tuple[tuple[str, str], int], ...]

# Translating again must cost less than the run that it is for.
LEAST_FACTS = 1000
FACTS_PER_RULE = 50


class Census:
    def __init__(self, rules: Sequence[p.Rule]) -> None:
        self._least = max(LEAST_FACTS, FACTS_PER_RULE * len(rules))
        self.keys: dict[FactType, dict[str, str]] = defaultdict(dict)
        for rule in rules:
            for test in rule.tests if rule.enabled and len(rule.bindings) > 2 else ():
                match test:
                    case p.Compare(p.Operator.EQUAL, p.Read() as left, p.Read() as right, False):
                        self._add(left)
                        self._add(right)

    def _add(self, read: p.Read) -> None:
        owner = read.variable.type
        if read.variable.number and owner.kind is Kind.JSON:
            self.keys[owner][read.member.name] = read.member.path or read.member.name

    def take(self, inputs: Iterable[Any]) -> Counts:
        found: dict[FactType, list[Any]] = {}
        for given in inputs:
            for owner in self.keys if type(given) is dict else ():
                if type(rows := given.get(owner.name)) is list and len(rows) > len(found.get(owner, ())):
                    found[owner] = rows
        if sum(map(len, found.values())) < self._least:
            return ()
        counts = {}
        for owner, rows in found.items():
            counts[owner.name, ""] = len(rows)
            for name, key in self.keys[owner].items():
                # Loading the facts will say what is wrong with them.
                with suppress(AttributeError, TypeError):
                    if distinct := len({row.get(key) for row in rows} - {None}):
                        counts[owner.name, name] = distinct
        # To a power of four, so that inputs of about the same shape share their code.
        return tuple((name, 4 ** (count.bit_length() // 2)) for name, count in counts.items())
