import csv
import json
from datetime import datetime
from io import BytesIO, StringIO
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook

from engine.batch import batch
from tests.browsing import EXAMPLES

SHOP = """VALUE Vip: boolean DEFAULT false
VALUE Verdict: text
FACT Order
  Total: decimal
  Placed: date OPTIONAL
  Country: text AT "ship.country" DEFAULT "DE"
  Tags: list of text OPTIONAL
  Share: decimal
RULE "Gift" PRIORITY 1 IF Order.Tags CONTAINS "gift, big" THEN Order.Total = Order.Total + 5
RULE "Share" IF Order.Country = "DE" THEN Order.Share = 100 / Order.Total
RULE "Vip" IF Vip THEN Verdict = "=vip"
"""
PEOPLE = "FACT Buyer\n  Name: text\n  Age: integer\nFACT Seller\n  Name: text\n  Rating: integer\n"


@pytest.fixture
def run_batch(rulewright):
    """Gives the exit status, the rows as dicts, and standard error."""

    def run_batch(rules, rows, *more, name="rows.csv", **files):
        status, out, err = rulewright(
            "batch", "r", name, *more, r=rules, **{name.split("=")[-1]: rows}, **files
        )
        return status, list(csv.DictReader(StringIO(out.removeprefix("\ufeff")))), err

    return run_batch


def test_the_loan_example_decides_each_applicant_alone(run_batch):
    folder = EXAMPLES / "loan"
    status, rows, err = run_batch(
        (folder / "loan.rules").read_bytes(), (folder / "applicants.csv").read_bytes()
    )
    assert status == 0
    assert [(row["Branch"], row["Approved"], row["New CreditRating.Value"]) for row in rows] == [
        *(("North", "true", "750"), ("North", "false", ""), ("South", "true", "750"))
    ]
    assert rows[0]["Rules fired"] == "Evaluate income; Evaluate credit rating"
    assert rows[0]["Actions"] == "SendApprovalLetter(Applicant A)"
    assert 'Passed through unread: "Branch"' in err


def test_a_row_keeps_its_cells_and_gains_what_the_rules_assigned(run_batch):
    _, rows, _ = run_batch(SHOP, 'order_total,ship.country,TAGS,Vip\n15.00,,"a, ""gift, big""",yes\n')
    assert rows == [
        {
            **{"order_total": "15.00", "ship.country": "", "TAGS": 'a, "gift, big"', "Vip": "yes"},
            **{
                "Verdict": "'=vip",
                "Total": "20.00",
                "Share": "5",
                "Rules fired": "Gift; Share; Vip",
                "Error": "",
            },
        }
    ]


def test_a_bad_row_is_reported_with_its_number_and_stops_nothing(run_batch):
    rules = SHOP + 'VALUE Id: text\nRULE "Id" IF Id = "x" THEN Halt'
    status, rows, err = run_batch(rules, "Total,Id\nlots,a\n\n0,b\n4,\n5,c,stray\n50,d\n")
    assert status == 1
    assert [row["Share"] for row in rows] == ["", "", "", "", "2"]
    assert rows[4]["Total after"] == "50"
    assert err.splitlines() == [
        *(f"rows.csv: row {number}: {row['Error']}" for number, row in zip((2, 4, 5, 6), rows, strict=False)),
        "5 rows, 4 with an error",
    ]
    for row, words in zip(
        rows, ('Total: expected a number, but got "lots"', '"Share"', "empty", "stray"), strict=False
    ):
        assert words in row["Error"]


def test_the_rows_before_an_unreadable_one_are_kept(run_batch):
    status, rows, err = run_batch(SHOP, "Total\n" + "4\n" * 60 + '"5\n6\n')
    assert (status, len(rows)) == (1, 60)
    assert "row 62: a quotation mark is not closed" in err


def test_semicolons_bring_decimal_commas(run_batch):
    _, rows, _ = run_batch(SHOP, "\ufeffOrders in May\r\nTotal;Placed\r\n12,5;31.05.2026\r\n1.250;\r\n")
    assert rows[0]["Share"] == "8"
    assert "ambiguous" in rows[1]["Error"]


def test_a_workbook_comes_back_with_real_numbers_and_dates(run_batch):
    book, given = Workbook(), BytesIO()
    for row in (["Total", "Placed", "Ref"], [12.5, datetime(2026, 5, 31), "007"]):
        book.active.append(row)
    book.save(given)
    assert run_batch(SHOP, given.getvalue(), "-o", "out.xlsx", name="in.xlsx")[0] == 0
    assert list(load_workbook("out.xlsx").active.values)[1][:6] == (
        12.5,
        datetime(2026, 5, 31),
        "007",
        None,
        12.5,
        8,
    )


@pytest.mark.parametrize(
    ("rules", "rows", "name", "words"),
    [
        (PEOPLE, "Name\na", "rows.csv", '"Name" could be Buyer.Name or Seller.Name'),
        (PEOPLE, "Age,buyer age\n1,2", "rows.csv", "are both Buyer.Age"),
        (PEOPLE, "a,b\n1,2", "rows.csv", "no heading names a member"),
        (PEOPLE, "Age\n1", "Byer=rows.csv", "Did you mean Buyer?"),
        (PEOPLE + 'RULE "r" IF Buyer.Age > 1 THEN Halt', "Buyer.Name,Agee\na,1", "rows.csv", '"Agee" meant'),
        (PEOPLE, "", "rows.csv", "it is empty"),
    ],
)
def test_headings_that_would_fail_every_row_are_refused_at_once(run_batch, rules, rows, name, words):
    status, written, err = run_batch(rules, rows, name=name)
    assert (status, written) == (1, [])
    assert words in err


@pytest.mark.parametrize(
    ("name", "rows"), [("sellers.csv", "Name\na"), ("Seller=x.csv", "Name\na"), ("x.csv", "Name,Rating\na,1")]
)
def test_the_files_name_or_the_other_columns_settle_a_shared_heading(run_batch, name, rows):
    rules = PEOPLE + 'RULE "Sells" IF Seller.Name = "a" THEN Retract(Seller)'
    row = run_batch(rules, rows, name=name)[1][0]
    assert (row["Rules fired"], row["Retracted"]) == ("Sells", "Seller")


def test_a_row_can_hold_a_nested_fact_and_see_shared_ones(run_batch):
    rules = """FACT Order
FACT Line IN Order AT "lines"
  Sku: text
  Net: decimal
FACT Price
  Sku: text
  Amount: decimal
RULE "Price" IF Line.Sku = Price.Sku THEN Line.Net = Price.Amount"""
    _, rows, _ = run_batch(rules, "Line.Sku\nb\nc", "prices.csv", **{"prices.csv": "Sku,Amount\na,1\nb,2.50"})
    assert [row["Net"] for row in rows] == ["2.50", ""]


def test_json_lines_come_back_as_a_result_for_each_line(rulewright):
    lines = '{"Total": 4}\n\n{"Order": {"Total": 5}}\n{"Total": }\n'
    status, out, _ = rulewright("batch", "r", "orders.jsonl", r=SHOP, **{"orders.jsonl": lines})
    first, second, third = map(json.loads, out.splitlines())
    assert (first["facts"]["Order"][0]["Share"], second["line"], second["fired"]) == (25, 3, ["Share"])
    assert (status, third["line"]) == (1, 4)
    assert third["error"].startswith("column 11: this is not valid JSON")


def test_rows_spread_over_processes_keep_their_order(run_batch, monkeypatch):
    monkeypatch.setattr(batch, "SECONDS_BEFORE_SPREADING", 0)
    rules = (
        'VALUE N: integer\nVALUE P: integer\nFUNCTION getpid(): integer\nRULE "r" IF N > 0 THEN P = getpid()'
    )
    numbers = list(map(str, range(1, 3001)))
    options = ("--workers", "2", "--functions", "h")
    _, rows, _ = run_batch(rules, "\n".join(["N", *numbers]), *options, h="from os import getpid")
    assert [row["N"] for row in rows] == numbers
    assert rows[0]["P"] != rows[-1]["P"]


def test_a_process_that_dies_is_reported(run_batch, monkeypatch):
    monkeypatch.setattr(batch, "SECONDS_BEFORE_SPREADING", 0)
    rules = 'VALUE N: integer\nACTION _exit(integer)\nRULE "r" IF N = 2 THEN _exit(1)'
    status, _, err = run_batch(
        rules, "N\n1\n2", "--workers", "2", "--functions", "h", h="from os import _exit"
    )
    assert status == 1
    assert "A process ended while it ran the rows from number 3 on" in err


def test_the_input_is_never_written_over(run_batch):
    assert "would destroy" in run_batch(SHOP, "Total\n1", "-o", "./rows.csv")[2]
    assert Path("rows.csv").read_text() == "Total\n1"


def test_the_facts_that_every_row_sees_are_never_written_over(run_batch):
    sellers = {"x.csv": "Name,Rating\na,1"}
    assert "would destroy" in run_batch(PEOPLE, "Name,Age\nb,2", "Seller=x.csv", "-o", "x.csv", **sellers)[2]
    assert Path("x.csv").read_text() == sellers["x.csv"]


def test_a_workbook_keeps_the_rows_before_the_batch_was_stopped(run_batch):
    status, _, err = run_batch(PEOPLE, f"Name,Age\na,1\n{'b' * 40_000},2", "-o", "out.xlsx")
    assert (status, "write CSV instead" in err) == (1, True)
    assert [row[:2] for row in load_workbook("out.xlsx").active.values] == [("Name", "Age"), ("a", 1)]


@pytest.mark.parametrize(
    ("argument", "content"),
    [
        ("Buyer.csv", "Name,Age\na,1\nb,2"),
        ("Buyer=x.csv", "name;AGE\na;1\nb;2"),
        ("buyers.jsonl", '{"Name": "a", "Age": 1}\n{"Name": "b", "Age": 2}'),
        ("Buyer=x.json", '[{"Name": "a", "Age": 1}, {"Name": "b", "Age": 2}]'),
    ],
)
def test_run_takes_all_rows_as_facts_of_one_run(rulewright, argument, content):
    _, out, _ = rulewright("run", "r", argument, r=PEOPLE, **{argument.split("=")[-1]: content})
    assert json.loads(out)["facts"] == {"Buyer": [{"Name": "a", "Age": 1}, {"Name": "b", "Age": 2}]}


@pytest.mark.parametrize(
    ("content", "words"), [("Age\n1\nx", "x.csv: row 3: Age: expected"), ("Age,Rating\n1,2", "as a batch")]
)
def test_run_refuses_rows_that_it_would_misread(rulewright, content, words):
    status, _, err = rulewright("run", "r", "x.csv", r=PEOPLE, **{"x.csv": content})
    assert status == 1
    assert words in err
