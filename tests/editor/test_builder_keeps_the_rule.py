from copy import replace
from random import Random

import msgspec
import pytest

from composer.editor import tree as t
from composer.editor.reading import read_rule
from composer.editor.writing import RuleWriter
from engine.language import model as m
from engine.language.parser import parse, parse_declaration
from engine.language.printer import print_declaration
from engine.language.vocabulary import Vocabulary
from tests.language.shop import SHOP
from tests.language.test_printing import with_comments
from tests.matching.random_rulesets import random_case

NAMES = Vocabulary(parse(SHOP).declarations)


def through_the_builder(rule, names=NAMES):
    """Drawn, sent to the browser and back, and written."""
    tree = read_rule(rule)
    RuleWriter().rule(tree, names)
    tree = msgspec.json.decode(msgspec.json.encode(tree), type=t.Rule)
    return tree, print_declaration(RuleWriter().rule(tree, names))


@pytest.mark.parametrize("seed", range(60))
def test_a_random_rule_comes_back_with_its_comments(seed):
    declarations = parse(with_comments(random_case(seed).text, Random(seed))).declarations
    names = Vocabulary(declarations)
    for rule in declarations:
        if isinstance(rule, m.Rule):
            assert through_the_builder(rule, names)[1] == print_declaration(rule)


@pytest.mark.parametrize(
    "body",
    [
        'IF Order.Status IN ["a, b", " c", ""] THEN Order.Status = "007"',
        'IF Order.Status = "" OR Order.Status = "\\"" OR Order.Status = "a\\nb" THEN Order.Tags = []',
        'IF Order.Total > 1.50 AND Order.Count < 007 AND Out = -12.5% THEN Notify("1" + 1 + " and " + Out)',
        'IF Order.Paid > "2030-01-01T10:00" AND Order.Placed = "20300101" THEN Order.Placed = null',
        "IF Order.Rush = true AND NOT Order.Rush AND NOT (NOT Order.Rush) THEN Order.Rush = (Out > 1)",
        "IF Out * (Out + 1) - Out / 2 * 3 > (Out - 1) - 2 THEN Out = -Out",
        "IF Order.Status > 5 AND Lost.Member AND Order.Rush STARTS WITH 1 THEN Lost(1); Lost.Go(); X = Y",
        'IF ? > ?"1 +" AND EXISTS(?"a b": ?) THEN ? = ?; Assert new ?(?); ?(); Retract(?)',
        "IF true THEN Notify(1, 2); Assert new Claim(Order, Lost = 1, 5) IN Order",
        "IF false THEN Nothing",
    ],
)
def test_odd_and_faulty_rules_come_back_as_they_were(body):
    rule = parse_declaration(f'RULE "r" {body}')
    assert through_the_builder(rule)[1] == print_declaration(rule)


def test_what_pickers_can_say_is_shown_in_pickers():
    rule = parse_declaration(
        'RULE "r" IF Order.Total / Out < SUM(Line.Qty FOR Line) '
        'AND Order.Status IN ["a", "b"] THEN Out = Abs(1)'
    )
    tree, _ = through_the_builder(rule)
    terms = [part for part in t.parts_of(tree) if isinstance(part, t.Term) and part.formula]
    assert [(term.source, term.literal) for term in terms] == [
        *[
            (source, "")
            for source in (":calculation", "Order.Total", "Out", ":SUM", "Line.Qty", "Order.Status")
        ],
        (":literal", "a, b"),
        (":formula", ""),
    ]


def written(*tests, **fields):
    rule = t.Rule(name="r", condition=t.Group(tests=list(tests)), steps=[t.Step("Halt")])
    return print_declaration(RuleWriter().rule(replace(rule, **fields), NAMES))


@pytest.mark.parametrize(
    ("member", "operator", "typed", "expected"),
    [
        ("Total", ">", " 1,250.50 ", "Order.Total > 1250.50"),
        ("Total", ">", "15%", "Order.Total > 15%"),
        ("Total", ">", "lots", 'Order.Total > ?"lots"'),
        ("Status", "=", 'a" OR true #', 'Order.Status = "a\\" OR true #"'),
        ("Status", "IN", "DE, FR", 'Order.Status IN ["DE", "FR"]'),
        ("Tags", "CONTAINS", "vip", 'Order.Tags CONTAINS "vip"'),
        ("Placed", "<", "2030-01-02", 'Order.Placed < "2030-01-02"'),
        ("Rush", ">", "1", "Order.Rush"),
    ],
)
def test_a_typed_value_is_read_as_the_members_type(member, operator, typed, expected):
    test = t.Test(t.Term(f"Order.{member}"), operator, t.Term(t.Source.LITERAL, typed))
    assert written(test).splitlines()[1] == f"IF {expected}"


def test_an_unfinished_formula_is_kept_and_cannot_spill_into_the_rule():
    text = written(t.Test(t.Term(t.Source.FORMULA, formula="true THEN Clear #"), "is true"))
    tree, _ = through_the_builder(parse_declaration(text))
    assert (tree.condition.tests[0].left.formula, tree.steps[0].verb) == ("true THEN Clear #", "Halt")


def test_a_comment_follows_its_test_into_a_negated_group():
    test = t.Test(t.Term("Order.Rush"), "is true", beside="# why")
    assert "IF NOT Order.Rush  # why" in written(condition=t.Group("none", [test]))
