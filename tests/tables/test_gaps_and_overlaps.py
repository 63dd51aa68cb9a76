from itertools import product
from random import Random

import pytest

from engine.language.checker import check_text
from engine.language.tables.describing import cells_for, example_inputs
from engine.regions import coverage as search
from engine.regions.coverage import Coverage
from engine.ruleset import Ruleset
from tests.tables.shop import REQUIRED, table


def gaps_in(member, *cells):
    [checked] = check_text(
        REQUIRED + table(f"IF Order.{member} | THEN Order.Fee", *(f"{cell} | 1" for cell in cells))
    ).tables
    coverage = Coverage(checked)
    return [(cells_for(gap.box, coverage, checked)[0], gap.inner) for gap in coverage.gaps]


@pytest.mark.parametrize(
    ("member", "cells", "gaps"),
    [
        ("Count", ["< 18", "18..64", ">= 65"], []),
        ("Count", ["<= 17", "20..64", "> 64"], [("[18..19]", True)]),
        ("Amount", ["<= 17", ">= 18"], [("(17..18)", True)]),
        ("Amount", ["[0..5)", "> 5"], [("5", True), ("< 0", False)]),
        ("Amount", ["100", "250"], [("< 100, (100..250), > 250", False)]),
        ("Region", ["DE, FR"], [('!= "DE", "FR"', False)]),
        ("Region", ["DE", "!= DE"], []),
        ("Vip", ["true"], [("false", True)]),
        ("Placed", ["<= 2024-01-31", ">= 2024-02-02"], [("2024-02-01", True)]),
    ],
)
def test_a_gap_is_given_as_the_cell_that_would_fill_it(member, cells, gaps):
    assert gaps_in(member, *cells) == gaps


CHOICES = {
    "Region": ["any", "a", "b", "a, c", "!= a", "!= b, c"],
    "Count": ["any", "1", "< 2", ">= 2", "1..3", "0, 4", "!= 3", "3..1"],
    "Amount": ["any", "(1..2)", "<= 1", ">= 2", "[1..2]", "1"],
    "Vip": ["any", "true", "false"],
}
PROBES = {
    "Region": ["a", "b", "c", "z"],
    "Count": range(-1, 6),
    "Amount": [0, 1, "1.5", 2, 3],
    "Vip": [True, False],
}


@pytest.mark.parametrize("seed", range(40))
def test_the_analysis_agrees_with_running_every_kind_of_input(seed):
    random = Random(seed)
    members = random.sample(list(CHOICES), random.randint(1, 3))
    header = " | ".join([*(f"IF Order.{member}" for member in members), "THEN Order.Fee"])
    rows = [
        " | ".join([*(random.choice(CHOICES[each]) for each in members), "1"])
        for _ in range(random.randint(1, 5))
    ]

    def compiled(rows):
        return Ruleset.parse(REQUIRED + table(header, *rows, heading='"T" ALL'))

    def matching(ruleset, order):
        return [int(name.split()[-1]) - 1 for name in ruleset.run({"Order": order}).fired]

    def example(box):
        given = {
            name.removeprefix("Order."): value
            for name, value in example_inputs(box, coverage, checked).items()
        }
        return orders[0] | given

    ruleset = compiled(rows)
    [checked] = ruleset.program.tables
    coverage = Coverage(checked)
    orders = [
        dict(zip(members, values, strict=True)) for values in product(*(PROBES[each] for each in members))
    ]
    matches = [matching(ruleset, order) for order in orders]
    assert bool(coverage.gaps) == ([] in matches)
    assert {(each.first, each.second) for each in coverage.overlaps} == {
        (found[0], other) for found in matches for other in found[1:]
    }
    assert {*coverage.hidden, *coverage.impossible} == set(range(len(rows))) - {
        found[0] for found in matches if found
    }
    for gap in coverage.gaps:
        assert matching(ruleset, example(gap.box)) == []
    for overlap in coverage.overlaps:
        assert {overlap.first, overlap.second} <= set(matching(ruleset, example(overlap.box)))
    fillers = [" | ".join([*cells_for(gap.box, coverage, checked).values(), "1"]) for gap in coverage.gaps]
    mended = compiled(rows + fillers)
    for order, before in zip(orders, matches, strict=True):
        after = matching(mended, order)
        assert after == before if before else len(after) == 1


def test_a_tangled_table_is_given_up_on_rather_than_misjudged(monkeypatch):
    monkeypatch.setattr(search, "MOST_STEPS", 20)
    rows = [f"> {row} | < {row} | 1" for row in range(20)]
    [checked] = check_text(
        REQUIRED + table("IF Order.Count | IF Order.Amount | THEN Order.Fee", *rows)
    ).tables
    coverage = Coverage(checked)
    assert (coverage.complete, coverage.hidden) == (False, [])
