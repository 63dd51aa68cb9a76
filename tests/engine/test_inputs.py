from copy import deepcopy
from datetime import UTC, datetime
from decimal import Decimal
from types import MappingProxyType

import pytest
from lxml import etree

from rulewright import InputError, Ruleset

ORDERS = Ruleset.parse("""
VALUE Rate: decimal DEFAULT 2
FACT Order
  Country: text AT "ship.country"
  Zone: text AT "route.zone"
  Total: decimal
FACT Line IN Order AT "lines"
  Qty: integer
  Net: decimal
FACT Paper XML
RULE "Net" PRIORITY 1 IF Line.Qty > 0 THEN Line.Net = Line.Qty * Rate
RULE "Total" IF Order.Country = "DE" THEN Order.Total = SUM(Line.Net FOR Line); Order.Zone = "EU"
""")


def order(**more):
    return {"ship": {"country": "DE"}, "lines": [{"Qty": 2}]} | more


def test_the_callers_mappings_are_left_unchanged():
    given = {"Order": [order(route={}, extra=[{"kept": 1}])]}
    before = deepcopy(given)
    result = ORDERS.run(given)
    assert given == before
    assert result.facts["Order"] == [
        order(route={"zone": "EU"}, extra=[{"kept": 1}], lines=[{"Qty": 2, "Net": 4}], Total=4)
    ]


def test_keys_in_another_letter_case_count_and_keep_their_spelling():
    given = {"SHIP": {"Country": "DE"}, "Lines": {"qty": "3", "NET": None}, "total": 0}
    result = ORDERS.run({"order": MappingProxyType(given), "RATE": 0.1})
    assert result.values == {"RATE": 0.1}
    assert result.facts["Order"] == [
        given
        | {"Lines": {"qty": "3", "NET": Decimal("0.3")}, "total": Decimal("0.3"), "route": {"zone": "EU"}}
    ]


def test_members_that_differ_only_in_case_keep_their_own_keys():
    ruleset = Ruleset.parse(
        'FACT T\n  id: integer\n  ID: integer\nRULE "r" IF T.ID IS NULL THEN T.ID = T.id + 1'
    )
    assert ruleset.run({"T": {"id": 1}}).facts == {"T": [{"id": 1, "ID": 2}]}


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (
            [{"Order": [order(), order(lines=[{"Qty": 1}, {"Qty": 1.5}])]}],
            "Order #2, lines #2, Qty: expected a whole",
        ),
        ([{"Order": order(lines=[{"Qyt": 1}])}], 'Qty: it is missing.*Is "Qyt" meant to be "Qty"'),
        ([{"Order": order(lines=[{"qty": 1, "QTY": 2}])}], 'both "qty" and "QTY" could be meant'),
        ([{"Order": order(lines=[3])}], "Order #1, lines #1: expected an object"),
        ([{"Order": order(ship="DE")}], 'Country: expected an object at "ship"'),
        ([{"Order": "DE"}], "Order #1: expected an object"),
        ([{"Ordr": {}}], "Did you mean Order"),
        ([{"Line": {}}], "Line is nested"),
        ([{"Paper": {}}], "Paper is an XML type"),
        ([{"Rate": "high"}], "Rate: expected a number"),
        ([{"Rate": float("nan")}], "Rate: expected a number"),
        ([{"Rate": 1}, {"rate": 2}], "Rate is given twice"),
        ([{"rate": 1, "Rate": 2}], "Rate is given twice"),
        (['{"Order": {}}'], "An input is a mapping"),
        ([etree.fromstring("<Papre/>")], "No fact type selects anything.*Papre"),
    ],
)
def test_bad_input_says_where(inputs, message):
    with pytest.raises(InputError, match=message):
        ORDERS.run(*inputs)


def test_a_mapping_that_holds_itself_is_refused():
    given = order()
    given["again"] = given
    with pytest.raises(InputError, match="holds itself"):
        ORDERS.run({"Order": given})


def test_results_share_nothing_between_runs():
    ruleset = Ruleset.parse('FACT T\n  Tags: list of text DEFAULT ["a"]')
    first = ruleset.run({"T": {}})
    first.values["x"] = 1
    first.facts["T"][0]["Tags"].append("b")
    second = ruleset.run({"T": {}})
    assert (second.values, second.facts) == ({}, {"T": [{"Tags": ["a"]}]})


@pytest.mark.parametrize(
    "amount", [0.1, 0.3, 0.1 + 0.2, 0.29999999999999993, Decimal("0.29999999999999999999"), 1]
)
@pytest.mark.parametrize("end", ["0.3", "0.30000000000000000001"])
def test_a_float_is_compared_as_it_is_written(amount, end):
    ruleset = Ruleset.parse(f'FACT T\n  A: decimal\nRULE "in" IF T.A > 0.1 AND T.A < {end} THEN Halt')
    assert ruleset.run({"T": {"A": amount}}).halted == (Decimal("0.1") < Decimal(str(amount)) < Decimal(end))


def test_the_caller_can_set_the_clock():
    ruleset = Ruleset.parse('VALUE D: date\nVALUE T: datetime\nRULE "r" IF true THEN D = Today(); T = Now()')
    assert ruleset.run(now="2026-03-01T23:30:00-05:00").values == {
        "D": "2026-03-01",
        "T": "2026-03-01T23:30:00-05:00",
    }
    assert datetime.now(UTC) <= datetime.fromisoformat(ruleset.run().values["T"]) <= datetime.now(UTC)


ITEMS = """
FACT Order XML
FACT Item IN Order AT "Item"
  Qty: integer DEFAULT 1
  Place: integer AT "@place"
FACT Gift EXTENDS Item IN Order AT "Item[@gift]"
RULE "Number" IF Item.Qty > 0 AND Item.Place IS NULL THEN Item.Place = Item.Qty
"""


def test_an_element_that_a_subtype_selects_too_is_one_fact_and_the_tree_is_left_unchanged():
    text = '<Order><Item><Qty>2</Qty></Item><Item gift="y"/><Item><qty>1<!-- -->0</qty></Item></Order>'
    tree = etree.fromstring(text)
    result = Ruleset.parse(ITEMS).run(tree)
    assert etree.tostring(tree).decode() == text
    assert etree.fromstring(result.documents[0]).xpath("Item/@place") == ["2", "1", "10"]
    assert len(result.fired) == 3


def test_a_bad_xml_value_says_where():
    with pytest.raises(InputError, match=r"Item at /Order/Item\[2\], Qty: expected a whole number"):
        Ruleset.parse(ITEMS).run(
            etree.fromstring("<Order><Item><Qty>1</Qty></Item><Item><Qty>x</Qty></Item></Order>")
        )


@pytest.mark.parametrize(
    ("caching", "fired"), [("SIDE EFFECTS", ["Double", "Large"]), ("CACHED", ["Double"])]
)
def test_a_computed_xpath_is_fresh_only_with_side_effects(caching, fired):
    ruleset = Ruleset.parse(f"""
FACT Order XML
  A: integer
  Sum: integer AT "A + B" {caching}
VALUE Done: boolean DEFAULT false
RULE "Double" IF NOT Done THEN Order.A = Order.A * 2; Done = true
RULE "Large" IF Done AND Order.Sum > 5 THEN Halt
""")
    assert ruleset.run(etree.fromstring("<Order><A>3</A><B>1</B></Order>")).fired == fired
