from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from engine.language import program as p
from engine.language.checker import check_text
from engine.language.types import Kind
from engine.ruleset import Ruleset
from tests.language.shop import rule


def checked(*parts, **named):
    return check_text(rule(*parts, **named)).rules[0]


def ties(checked_rule):
    def spelt(fact):
        return fact.name if isinstance(fact, p.Variable) else fact.variable.name + "^" * fact.levels

    nodes = p.walk(*checked_rule.tests)
    return {f"{spelt(n.left)}={spelt(n.right)}" for n in nodes if isinstance(n, p.Compare) and not n.text}


def test_bindings_follow_the_list_then_first_mention():
    found = checked("Order.Rush AND EXISTS(Note)", "RetractByType(Part); Line.Qty = 1", "FOR c: Claim")
    assert [(each.number, each.name) for each in found.bindings] == [(1, "c"), (2, "Order"), (3, "Line")]
    assert [each.name for each in found.named] == ["Order"]


@pytest.mark.parametrize(
    ("heading", "condition", "expected"),
    [
        ("FOR l: Line, o: Order", "true", {"l^=o"}),
        ("FOR a: Line, b: Line", "true", {"b^=a^"}),
        ("FOR p: Part, o: Order", "true", {"p^^=o"}),
        ("FOR p: Part, n: Note, l: Line", "true", {"p^=l", "l^=n^"}),
        ("FOR a: Order, b: Order, l: Line IN b", "true", {"l^=b"}),
        ("FOR o: Order, l: Line IN ANY, p: Part", "true", {"p^=l"}),
        ("FOR a: Line IN ANY, b: Line", "true", set()),
        ("FOR l: Line IN Order", "true", {"l^=Order"}),
        ("", "Line.Qty > AVG(Line.Qty FOR Line)", {"Line^=Line^"}),
        ("", "EXISTS(Order WHERE EXISTS(Line))", {"Line^=Order"}),
        ("", "EXISTS(Line) AND EXISTS(Note)", set()),
        ("FOR a: Line, b: Line", "EXISTS(Note)", {"b^=a^", "Note^=a^"}),
    ],
)
def test_nested_facts_are_tied_to_the_parent_in_scope(heading, condition, expected):
    assert ties(checked(condition, heading=heading)) == expected


def test_a_tie_does_not_name_the_parent():
    assert not checked("EXISTS(Line IN o)", heading="FOR o: Order").named


@pytest.mark.parametrize(
    "text",
    [
        rule("Out > 1 OR Claim.Total > 1", heading="FOR Claim"),
        rule("Out > 1 OR Claim.Total > 1", "Retract Claim"),
        rule("Claim.Total < 0 OR Claim.Total > 1"),
    ],
    ids=["listed", "named in an action", "in every branch"],
)
def test_an_or_may_name_a_type_that_the_rule_needs_anyway(text):
    assert [each.name for each in check_text(text).rules[0].bindings] == ["Claim"]


@pytest.mark.parametrize(
    ("condition", "value"),
    [
        ('Order.Placed = "2030-01-02"', date(2030, 1, 2)),
        ('Order.Paid > "2030-01-02"', datetime(2030, 1, 2, tzinfo=UTC)),
        ('Order.Placed IN ["2030-01-02"]', (date(2030, 1, 2),)),
        ('Order.Days CONTAINS "2030-01-02"', date(2030, 1, 2)),
        ('Order.Placed BETWEEN "2030-01-02" AND "2030-01-03"', (date(2030, 1, 2), date(2030, 1, 3))),
        ("Order.Total > -12.5%", Decimal("-0.125")),
        ("Order.Status IN Eu", ("DE", "FR")),
        (r'Order.Status MATCHES "\d\""', r'\d"'),
    ],
)
def test_literals_take_the_type_that_is_wanted(condition, value):
    assert checked(condition).tests[0].right.value == value


def test_declarations_come_in_any_order_and_pass_on_kind_and_members():
    program = check_text(
        "FACT Sub EXTENDS Base\n  Key: text DEFAULT Late\nFACT Inner IN Sub\n"
        "FACT Base CLASS\n  Key: text SENSITIVE\n  N: integer CACHED\n"
        'CONST Late = Early + "b"\nCONST Early = "a"'
    )
    key, number = program.types["Sub"].members.values()
    assert program.types["Inner"].kind is Kind.CLASS
    assert (key.default, key.sensitive, key.side_effects, number.side_effects) == ("ab", True, True, False)


def test_names_may_use_any_script_or_be_keywords():
    text = (
        "FACT ग्राहक\n  Default: integer DEFAULT 1\n  Mod: integer\n  In: integer\n  Not: integer\n"
        "VALUE Count: integer\nVALUE Mod: integer\nVALUE Clear: integer\n"
        'RULE "r" IF ग्राहक.Default = 1 THEN Count = 1\nMod = 5\nMOD 3\nClear = Count + Mod'
    )
    assert Ruleset.parse(text).run({"ग्राहक": {}}).values == {"Count": 1, "Mod": 2, "Clear": 3}


def result_of(expression, type):
    text = (
        f'VALUE N: integer\nVALUE D: date OPTIONAL\nVALUE R: {type}\nRULE "r" IF N = 1 THEN R = {expression}'
    )
    return Ruleset.parse(text).run({"N": 1}).values.get("R")


@pytest.mark.parametrize(
    ("expression", "type", "expected"),
    [
        ('N + 2 + "a" + N + 2', "text", "3a12"),
        ('N - 2 + "a"', "text", "-1a"),
        ("2 + 3 * -N MOD 2", "integer", 1),
        ("Round(N / 3, 2)", "decimal", Decimal("0.33")),
        ("Max(N, 1.5, 0)", "decimal", Decimal("1.5")),
        ("Sum([N, 2])", "integer", 3),
        ('Text(N, 2) + Join(Split("a,b", ","), "-")', "text", "1.00a-b"),
        ('Year(If(N = 1, "2030-01-02", D))', "integer", 2030),
        ('Day(Coalesce(D, AddMonths("2030-01-31", N)))', "integer", 28),
        ('HoursBetween("2030-01-01", "2030-01-02T01:00+01:00")', "integer", 24),
        ("D", "datetime", None),
        ("Sum([N, If(N = 1, null, 5)])", "integer", 1),
        ('Length([D, "2030-01-02"])', "integer", 1),
        ('"abc" NOT CONTAINS Text(N) AND N NOT BETWEEN 2 AND 3', "boolean", True),
        pytest.param(" + ".join(["N"] * 4000), "integer", 4000, id="long sum"),
        pytest.param(" AND ".join(["N > 0"] * 2000), "boolean", True, id="long AND"),
        pytest.param(" OR ".join(f"N = {n}" for n in range(2000)), "boolean", True, id="long OR"),
        pytest.param(f"N IN {list(range(20000))}", "boolean", True, id="long list"),
        pytest.param("Abs(" * 50 + "N" + ")" * 50, "integer", 1, id="deepest calls"),
        pytest.param("If(N = 0, 0, " * 48 + "N" + ")" * 48, "integer", 1, id="deepest choices"),
        pytest.param("(N + " * 50 + "N" + ")" * 50, "integer", 51, id="deepest sums"),
        pytest.param("NOT (" * 48 + "N = 1" + ")" * 48, "boolean", True, id="deepest negations"),
    ],
)
def test_an_expression_gives_its_value(expression, type, expected):
    assert result_of(expression, type) == expected


def test_a_list_of_dates_that_is_not_constant_serves_as_datetimes():
    assert result_of('Now() IN [D, Today(), "2000-01-01"] AND N = 2', "boolean") is False


def test_a_declared_function_hides_the_built_in_of_its_name():
    text = 'FUNCTION Power(text): text\nVALUE R: text\nRULE "r" IF true THEN R = Power("a")'
    assert Ruleset.parse(text, functions={"Power": str.upper}).run({}).values == {"R": "A"}
