from io import BytesIO

import pytest
from openpyxl import Workbook

from composer.services import drafts, versions
from composer.services.comparing import Change
from composer.tables.proposing import type_of
from tests.tables.shop import REQUIRED, table
from tests.tables.test_reference_data import LOOKUP, RATES
from tracking.execution import execute

TABLES = "/api/rulesets/test/tables/"
FEES = {
    "name": "Fees",
    "header": ["IF Order.Region", "IF Order.Amount", "THEN Order.Fee", "NOTE"],
    "rows": [['"Korea, South", 007', "< 1.5", "= Order.Amount * 2", "-x"], ["any", "> 1.5", "2.50", "a|b"]],
}


@pytest.fixture
def author(api_as, make_ruleset):
    make_ruleset(REQUIRED)
    return api_as("author")


@pytest.fixture
def fees(author):
    answer = author.post(TABLES, FEES, format="json")
    assert answer.status_code == 201, answer.text
    return f"{TABLES}{answer.json()['id']}/"


def upload(author, address, data, name="fees.csv"):
    (file := BytesIO(data)).name = name
    return author.post(f"{address}import/", {"file": file}, format="multipart")


def test_a_table_is_made_read_changed_and_deleted_as_cells(author, fees):
    assert author.get(fees).json().items() >= (FEES | {"policy": "FIRST", "revision": 1}).items()
    assert author.patch(fees, {"policy": "ALL", "revision": 1}, format="json").json()["rows"] == FEES["rows"]
    assert author.patch(fees, {"rows": [], "revision": 1}, format="json").status_code == 409
    assert [each["name"] for each in author.get(TABLES).json()["results"]] == ["Fees"]
    assert author.delete(fees).status_code == 204
    assert author.get(fees).status_code == 404


def test_the_analysis_gives_gaps_with_examples_and_errors_by_cell(author, fees):
    gaps = author.get(f"{fees}analysis/").json()["gaps"]
    assert {"Order.Region": "007", "Order.Amount": 1.5} in [gap["example"] for gap in gaps]
    author.patch(fees, {"rows": [[], ["a", "b", "1"]]}, format="json")
    [error] = author.get(f"{fees}analysis/").json()["errors"]
    assert (error["row"], error["column"]) == (1, 2)


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_export_imports_as_the_same_cells(author, fees, format):
    exported = author.get(f"{fees}{format}/").content
    author.patch(fees, {"header": ["THEN Order.Label"], "rows": []}, format="json")
    assert upload(author, fees, exported, f"fees.{format}").json().items() >= FEES.items()


def test_an_import_matches_headings_and_reads_decimal_commas_only_in_numbers(author, fees):
    found = upload(author, fees, b"Fees 2030;;\n\n FEE ;order.region;Count\n1.234,5;1010,1020;< 3\n").json()
    assert found["header"] == ["THEN Order.Fee", "IF Order.Region", "IF Order.Count"]
    assert found["rows"] == [["1234.5", "1010,1020", "< 3"]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"Fee;Region\n1.234;a\n", "row 2, Fee: "),
        (b"Fee,Region\n1,a,b\n", "row 2: "),
        (b"Label,Count\na,1\n", "no heading says what the table sets"),
        (b"Region;Fee\na;1,5\nb;2\nTotal;3,5\n", "row 4: it adds up the rows above"),
        (b'Region,Fee\na,1e999999999\nb,"1,000.50"\nc,2\nTotal,"1,002.50"\n', "row 5: it adds up"),
        (b"PK\x03\x04", "not a readable"),
    ],
)
def test_a_bad_file_changes_nothing(author, fees, data, message):
    answer = upload(author, fees, data)
    assert (answer.status_code, message in answer.json()["error"]["message"]) == (400, True)
    assert author.get(fees).json()["rows"] == FEES["rows"]


def test_a_cover_sheet_is_passed_over(author, fees):
    book, stream = Workbook(), BytesIO()
    book.active.append(["Owner", "Pricing"])
    sheet = book.create_sheet()
    for row in (["Region", "Fee"], ["DE", 2.5]):
        sheet.append(row)
    book.save(stream)
    assert upload(author, fees, stream.getvalue(), "fees.xlsx").json()["rows"] == [["DE", "2.5"]]


@pytest.mark.parametrize(
    ("cells", "proposed"),
    [
        (["1", "#DIV/0!", "n/a"], "integer"),
        (["0.1", "0.2", "about 0.3"], "decimal"),
        (["2030-01-01", "2030-01-02", "soon"], "date"),
        (["1010", "1020", "SW1"], "text"),
        (["01067", "1010"], "text"),
        (["St. Gallen", "Bern", "1.5"], "text"),
    ],
)
def test_an_odd_cell_does_not_turn_a_column_of_numbers_into_texts(cells, proposed):
    assert type_of(cells) == proposed


def test_reference_data_is_frozen_with_its_version(make_ruleset, ada):
    ruleset = make_ruleset(REQUIRED + RATES + LOOKUP)
    version = versions.publish(ruleset, ada, "")
    row = ruleset.others.get(keyword="DATA")
    drafts.save(row, row.text.replace("19%", "21%"), ada)
    runs = [
        execute(ruleset, [{"Order": {"Region": "DE"}}], caller="ada", version=each)
        for each in (version, None)
    ]
    assert [str(run.result.facts["Order"][0]["Fee"]) for run in runs] == ["0.19", "0.21"]


def test_the_monitor_names_the_row_that_matched_and_says_why_another_did_not(make_ruleset, signed_in):
    bands = table(
        "IF Order.Amount | IF Rate.Region | THEN Order.Fee", "< 5 | DE | 1", ">= 5 | DE | = Rate.Vat"
    )
    run = execute(make_ruleset(REQUIRED + RATES + bands), [{"Order": {"Amount": 7}}], caller="ada").run
    timeline = signed_in.get(f"{run.get_absolute_url()}timeline/").text
    assert "T, row 2" in timeline and "Rate row 1" in timeline and "T, row 1" not in timeline
    answer = signed_in.get(f"{run.get_absolute_url()}why-not/").text
    assert "Row 2 matched Order #1, Rate row 1" in answer and "#row-2" in answer
    assert "Did not fire" not in signed_in.get(run.get_absolute_url()).text
    assert "7, not &lt; 5" in signed_in.get(f"{run.get_absolute_url()}why-not/", {"rule": "T, row 1"}).text


def test_comparing_long_tables_shows_only_the_rows_that_differ():
    before = table("IF Order.Count | THEN Order.Fee", *(f"{row} | 1" for row in range(5000)))
    after = before.replace("| 7 | 1", "| 7 | 2").replace("| 4000 | 1 |\n  ", "").replace("| 9 |", "| 9   |")
    old, new = Change("table", before, after).sides
    assert len("".join(text for text, _ in old)) < 200
    assert Change("table", "", after).text.count("\n") < 70
    assert [text for text, differs in new if differs] == ["2"]
    assert "4000" in "".join(text for text, differs in old if differs)
