from datetime import UTC, date, datetime
from decimal import Decimal
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook, load_workbook

from engine.errors import InputError
from engine.facts.convert import Unfit
from engine.facts.sheets.reading import Sheet, folded
from engine.facts.sheets.writing import write_sheet

CLEAN = "Region,Unit price\nKöln,1.5\nOslo,2\n"


def read(data, expected=()):
    sheet = Sheet(BytesIO(data), "rates", expected)
    return [
        list(map(folded, sheet.header)),
        *([sheet.with_points(cell) for cell in row.cells] for row in sheet),
    ]


def workbook(*rows, change=lambda sheet: None):
    book, stream = Workbook(), BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(stream)
    return stream.getvalue()


def repacked(data, change):
    stream = BytesIO()
    with ZipFile(BytesIO(data)) as old, ZipFile(stream, "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if "worksheets/" in name else old.read(name))
    return stream.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "Region;Unit price\nKöln;1,5\nOslo;2".encode(),
        "sep=;\nRegion;Unit price\nKöln;1,5\nOslo;2".encode(),
        ("Rates for 2030\n\n" + CLEAN).encode(),
        "Rates, by region;\n;\nRegion;Unit price\nKöln;1,5\n;\nOslo;2\n\n".encode(),
        ' REGION , unit_price ,\nKöln , "1.5",\nOslo,2,\n'.encode(),
        ",Region,Unit price\n,Köln,1.5\n,Oslo,2\n".encode(),
        workbook(
            ["Rates"], [], [None, "Region", "Unit\nprice"], [None, "Köln", 1.5], [], [None, "Oslo", 2.0]
        ),
    ],
)
def test_files_as_people_save_them_give_the_same_rows(data):
    assert read(data) == [["region", "unitprice"], ["Köln", "1.5"], ["Oslo", "2"]]


def test_expected_headings_tell_a_header_from_a_title():
    assert read(b"Countries\ncode\nDE\n", ["Code"]) == [["code"], ["DE"]]


def test_rows_keep_their_numbers_and_a_stray_cell_spoils_only_its_own():
    rows = list(Sheet(BytesIO(b"a,b\n\n1\n1,2,3\n4,5\n"), "x"))
    assert [(row.number, row.cells, bool(row.fault)) for row in rows] == [
        (3, ["1", ""], False),
        (4, ["1", "2"], True),
        (5, ["4", "5"], False),
    ]


def test_between_semicolons_a_comma_is_the_decimal_mark_and_a_lone_point_is_not_guessed():
    sheet = Sheet(BytesIO(b"a;b\n"), "x")
    cells = ["1.234,5", "1,234", "[0,5..1,5)", "1, 2", "0.125"]
    assert list(map(sheet.with_points, cells)) == ["1234.5", "1.234", "[0.5..1.5)", "1, 2", "0.125"]
    with pytest.raises(Unfit, match="could be 1234 or 1,234"):
        sheet.with_points("1.234")


def test_a_workbook_gives_what_its_cells_show():
    def pad(sheet):
        sheet["D2"].number_format = "00000"

    data = workbook(
        list("abcdef"), [0.1 + 0.2, date(2030, 1, 2), True, 1067, "=1+1", "=Order.Total"], change=pad
    )
    data = repacked(
        data,
        lambda xml: xml.replace(b"<f>1+1</f><v></v>", b"<f>1+1</f><v>2</v>").replace(
            b"<f>1+1</f><v/>", b"<f>1+1</f><v>2</v>"
        ),
    )
    assert read(data)[1] == ["0.3", "2030-01-02", "true", "01067", "2", "=Order.Total"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\n,\n", "empty"),
        (CLEAN.encode("latin-1"), "not UTF-8"),
        (b'a,b\n1,"2\n3,4\n', "row 2: a quotation mark"),
        (b"a,b\n1," + b"x" * 200_000, "row 2: a cell is too long"),
        (b"\xd0\xcf\x11\xe0", "old or password-protected"),
        (b"%PDF-1.7 \x00\x01", "neither CSV nor XLSX"),
        (workbook(["a"])[:900], "not a readable XLSX"),
        (repacked(workbook(["a"]), lambda xml: xml[:-20]), "not a readable XLSX"),
        (repacked(workbook(["a"]), lambda xml: xml + b" " * 20_000_000), "would unpack to 19 MB"),
        (
            repacked(workbook(["a"]), lambda xml: xml.replace(b'<row r="1"', b'<row r="99999999999"')),
            "more than 1,048,576 rows",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, message):
    with pytest.raises(InputError, match=f"rates: .*{message}"):
        read(data)


RISKY = ["=1+1", "@SUM(A1)", "+x", "-2+3", "'=quoted", "-5", "-", "#N/A"]


def written(format, *rows):
    stream = BytesIO()
    with write_sheet(stream, format) as add:
        for row in rows:
            add(row)
    return stream.getvalue()


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_what_is_written_reads_back_the_same(format):
    values = [
        *RISKY,
        Decimal("0.12345678901234567890"),
        7,
        None,
        True,
        date(2030, 1, 2),
        datetime(2030, 1, 2, tzinfo=UTC),
    ]
    rest = ["0.12345678901234567890", "7", "", "true", "2030-01-02", "2030-01-02T00:00:00+00:00"]
    assert read(written(format, [f"c{n}" for n in range(len(values))], values))[1] == RISKY + rest


def test_a_spreadsheet_finds_no_formula_in_what_is_written():
    assert written("csv", RISKY[:4]).decode("utf-8-sig") == "'=1+1,'@SUM(A1),'+x,'-2+3\r\n"
    sheet = load_workbook(BytesIO(written("xlsx", RISKY, RISKY))).active
    assert {cell.data_type for row in sheet for cell in row} == {"s"}
