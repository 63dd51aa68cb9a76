import json

import pytest

from rulewright.cli import perform
from tests.tables.shop import TYPES, table
from tracking.execution import execute

FEES = table(
    "IF Order.Region | IF Order.Amount | THEN Order.Fee",
    "DE | < 10 | 9",
    "DE | [10..100) | 5",
    "DE | > 100 | 0",
    "FR | < Cap | 7",
)
BANDS = table("IF Order.Region | IF Line.Price | THEN Line.Band", "DE | < 5 | low", "DE | > 5 | high")


@pytest.fixture
def explain(tmp_path, capsys):
    def explain(text, *options, **order):
        (rules := tmp_path / "shop.rules").write_text(TYPES + text)
        (facts := tmp_path / "order.json").write_text(json.dumps({"Order": order}))
        assert perform(["run", str(rules), str(facts), *(options or ("--why-not", "T"))]) == 0
        return [line.strip() for line in capsys.readouterr().err.splitlines()]

    return explain


def test_the_trace_gives_the_row_and_its_cells(explain):
    fired = '1. Fired "T, row 1" for Order #1: Order.Region = "DE"; Order.Amount < 10'
    assert fired in explain(FEES, "--trace", Region="DE", Amount=3)


def test_the_trace_of_a_long_table_is_short(explain):
    long = table("IF Order.Count | THEN Order.Fee", *(f"{row} | 1" for row in range(500)))
    lines = explain(long, "--trace", Count=499)
    assert 'Tested 500 rows of the table "T"' in lines and len(lines) < 10


def test_a_table_says_which_row_matched(explain):
    assert explain(FEES, Region="DE", Amount=30) == ['Table "T"', "Row 2 matched Order #1, in firing 1."]


def test_a_row_says_which_matched_instead(explain):
    lines = explain(FEES, "--why-not", "T, row 1", Region="DE", Amount=30)
    assert lines[1:3] == [
        "Order.Amount < 10 did not hold: 30, not < 10.",
        "Row 2 matched Order #1, in firing 1.",
    ]


def test_a_row_under_the_first_match_is_told_so(explain):
    lines = explain(FEES + "| any | any | 1 |", "--why-not", "T, row 5", Region="DE", Amount=30)
    assert "only one row of this table" in lines[1] and "T, row 2" in lines[1]


@pytest.mark.parametrize(
    ("region", "amount", "closest"), [("DE", 100, [2, 3, 1]), ("US", 20, [2, 4, 1]), ("FR", 50, [4, 2, 3])]
)
def test_with_no_match_the_inputs_and_the_closest_rows_are_given(explain, region, amount, closest):
    lines = explain(FEES, Region=region, Amount=amount)
    assert lines[:2] == [
        'Table "T" did not fire.',
        f'No row matches Order #1: Order.Region is "{region}", Order.Amount is {amount}.',
    ]
    rows = [int(line.split()[1]) for line in lines if line.startswith("Row ")]
    assert sorted(rows) == sorted(closest) and rows[0] in closest[:2]


def test_a_missing_input_leads_to_the_rule_that_would_have_set_it(explain):
    lines = explain(FEES + 'RULE "Sum" IF Order.Vip THEN Order.Amount = 5', Region="DE")
    assert lines[2:4] == [
        "Amount of Order #1 had no value.",
        '"Sum" could have changed that, but did not fire either.',
    ]


def test_a_table_that_fired_still_names_the_facts_that_it_left_out(explain):
    lines = explain(BANDS, Region="DE", lines=[{"Price": 1}, {"Price": 5}])
    assert lines[1:3] == [
        "Row 1 matched Order #1, Line #1, in firing 1.",
        'No row matches Order #1, Line #2: Order.Region is "DE", Line.Price is 5.',
    ]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (FEES.replace('"T"', '"T" DISABLED'), "It is disabled."),
        (BANDS, "There was no Line in working memory."),
        (table("THEN Order.Fee"), "It has no rows."),
        (
            FEES + 'RULE "Stop" PRIORITY 1 IF true THEN Halt',
            "Row 2: It was on the agenda for Order #1, but a Halt",
        ),
        (FEES + 'RULE "Drop" PRIORITY 1 IF true THEN Retract(Order)', "removed it by retracting Order #1"),
        (table("IF Cap | THEN Cap", "> 50 | 1"), "No row matches the values: Cap is 50."),
    ],
)
def test_other_causes_are_told_as_for_a_rule(explain, text, reason):
    assert any(reason in line for line in explain(text, Region="DE", Amount=30))


def test_a_masked_input_stays_masked(make_ruleset, api_as):
    ruleset = make_ruleset(TYPES.replace("Amount: decimal", "Amount: decimal SENSITIVE") + FEES)
    run = execute(ruleset, [{"Order": {"Region": "US", "Amount": 7654}}], caller="ada").run
    answer = api_as("viewer").get(f"/api/runs/{run.pk}/why-not/", {"rule": "T"})
    assert (answer.json()["reasons"][0]["cause"], "7654" in answer.text) == ("no-row", False)
