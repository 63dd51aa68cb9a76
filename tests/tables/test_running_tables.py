from decimal import Decimal

import pytest

from engine.errors import RulesError
from engine.language.checker import check_text
from engine.language.parser import parse, parse_declaration
from engine.language.printer import print_declaration
from engine.language.uses import rename
from tests.tables.shop import TYPES, order_after, run, table

# The member, the cell, values that it takes, and values that it does not.
CELLS = [
    ("Amount", "5", [5, "5.00"], [6, None]),
    ("Amount", "any", [5, None], []),
    ("Amount", "-", [5, None], []),
    ("Amount", "", [5, None], []),
    ("Amount", "-5", [-5], [5]),
    ("Amount", "15%", ["0.15"], [15]),
    ("Amount", "< 5", [4], [5, None]),
    ("Amount", "≥5", [5], [4]),
    ("Amount", "< 1,000,000", [999_999], [10**6]),
    ("Amount", "[1..5)", [1, "4.99"], [0, 5]),
    ("Amount", "(1.5..5]", [5], ["1.5", 6]),
    ("Amount", "1..5", [1, 5], [0, 6]),
    ("Amount", "-5..-1", [-5, -1], [0]),
    ("Amount", ">= 1 AND < 5", [1], [0, 5]),
    ("Amount", "BETWEEN 1 AND 5", [1, 5], [6]),
    ("Amount", "< 1, > 5, 3", [0, 3, 6], [1, 4]),
    ("Amount", "<> 1, 2", [3, None], [1, 2]),
    ("Amount", "null", [None], [0]),
    ("Amount", "!= null", [0], [None]),
    ("Amount", "is not null", [0], [None]),
    ("Amount", "> Cap * 2", [101], [100]),
    ("Amount", "[0..Cap)", [49], [50]),
    ("Amount", "= Min(Cap, 7)", [7], [50]),
    ("Count", "18-25", [18, 25], [17, 26]),
    ("Count", "18 to 25, 65+", [18, 65, 99], [30]),
    ("Count", "1, 2, 3", [2], [4]),
    ("Region", "New York", ["New York"], ["new york", "York"]),
    ("Region", "DE,FR, IN", ["DE", "IN"], ["US"]),
    ("Region", "1010,1020", ["1020"], ["1010,1020"]),
    ("Region", "007", ["007"], ["7"]),
    ("Region", "In progress", ["In progress"], ["x"]),
    ("Region", "Cap", ["Cap"], ["50"]),
    ("Region", "#fff", ["#fff"], ["x"]),
    ("Region", "Other (see note, below)", ["Other (see note, below)"], ["x"]),
    ("Region", '"Korea, South", "any"', ["Korea, South", "any"], ["Korea"]),
    ("Region", "!= DE, New York", ["US"], ["DE", "New York"]),
    ("Region", "IN Eu", ["FR"], ["US"]),
    ("Region", 'NOT IN ["DE"]', ["FR"], ["DE"]),
    ("Region", 'starts with "D"', ["DE"], ["FR"]),
    ("Region", 'MATCHES "^(a\\|b)$"', ["b"], ["c"]),
    ("Vip", "Yes", [True], [False, None]),
    ("Placed", "< 2024-03-01", ["2024-02-29"], ["2024-03-01"]),
    ("Placed", "[2024-01-01..31 Jan 2024]", ["2024-01-31"], ["2024-02-01"]),
    ("Tags", "gift, rush", [["rush", "x"]], [["x"], []]),
    ("Tags", "!= gift", [["x"]], [["gift"]]),
]


@pytest.mark.parametrize(("member", "cell", "taken", "left"), CELLS)
def test_a_cell_takes_just_the_values_that_it_names(member, cell, taken, left):
    text = table(f"IF Order.{member} | THEN Order.Fee", f"{cell} | 1")
    assert [value for value in taken + left if run(text, **{member: value}).fired] == taken


@pytest.mark.parametrize(
    ("column", "cell", "value"),
    [
        ("Order.Fee", "12.5%", Decimal("0.125")),
        ("Order.Fee", "1,234.50", Decimal("1234.50")),
        ("Order.Fee", "= Order.Amount * 2", 20),
        ("Order.Label", "Too young, sorry", "Too young, sorry"),
        ("Order.Label", '"=1+1"', "=1+1"),
        ("Order.Label", '= "Over by " + Order.Amount', "Over by 10"),
        ("Order.Label", "", None),
        ("Order.Reasons", "a, b", ["a", "b"]),
        ("Append(Order.Reasons)", "a, b", ["a, b"]),
    ],
)
def test_a_then_cell_is_a_value_unless_it_starts_with_an_equals_sign(column, cell, value):
    member = column.removesuffix(")").partition(".")[2]
    assert order_after(table(f"THEN {column} | NOTE", f"{cell} | why"), Amount=10).get(member) == value


BANDS = ("IF Order.Amount | THEN Append(Order.Reasons)", "> 1 | a", "> 2 | b", "> 9 | c")


def test_first_fires_one_row_and_all_fires_every_row_that_matches():
    assert run(table(*BANDS), Amount=5).fired == ["T, row 1"]
    assert order_after(table(*BANDS, heading='"T" ALL'), Amount=5)["Reasons"] == ["a", "b"]
    assert run(table(*BANDS, heading='"T" DISABLED'), Amount=5).fired == []


def test_unique_refuses_rows_that_overlap_and_gives_an_input_for_both():
    with pytest.raises(RulesError, match=r"Rows 1 and 2 both match Order\.Amount = 9"):
        check_text(TYPES + table(*BANDS, heading='"T" UNIQUE'))
    apart = table("IF Order.Amount | THEN Order.Fee", "< Cap | 1", ">= Cap | 2", heading='"T" UNIQUE')
    assert order_after(apart, Amount=50)["Fee"] == 2


@pytest.mark.parametrize("chaining", ["", "CHAINING EXPLICIT\n"])
def test_tables_chain_with_rules_and_with_each_other(chaining):
    text = (
        f'{chaining}RULE "R" IF Order.Fee = 7 THEN Append(Order.Reasons, "dear")\n'
        + table("IF Order.Label | THEN Order.Fee", "big | 7", heading='"Fee"')
        + table("IF Order.Amount | THEN Order.Label", "> 9 | big", heading='"Size"')
    )
    assert run(text, Amount=10).fired == ["Size, row 1", "Fee, row 1", "R"]


def test_a_table_decides_for_each_nested_fact_with_its_own_parent():
    text = table("IF Order.Vip | IF Line.Price | THEN Line.Band", "true | > 5 | high", "any | any | low")
    lines = order_after(text, Vip=True, lines=[{"Price": 9}, {"Price": 1}])["lines"]
    assert [line["Band"] for line in lines] == ["high", "low"]


def test_a_column_may_be_any_expression():
    text = table("IF SUM(Line.Price FOR Line) | IF Order.Count > 1 | THEN Order.Fee", ">= 10 | true | 1")
    assert order_after(text, Count=2, lines=[{"Price": 9}, {"Price": 1}])["Fee"] == 1


@pytest.mark.parametrize(
    ("rows", "marked", "message"),
    [
        (["IF Order.Amont | THEN Order.Fee"], "IF Order.Amont", "Did you mean Amount"),
        (["Amount | THEN Order.Fee"], "Amount", "heading is IF"),
        (["IF Order | THEN Order.Fee"], "IF Order", "tests a value"),
        (["IF Order.Amount | THEN Eu"], "THEN Eu", "is a constant"),
        (["IF Order.Amount"], "| IF Order.Amount |", "needs a THEN column"),
        (["IF Order.Amount | THEN Order.Fee", "ten | 1"], "ten", "Expected a number"),
        (["IF Order.Amount | THEN Order.Fee", "1,5 | 1"], "1,5", "one number or several"),
        (["IF Order.Amount | THEN Order.Fee", "< 1,000 | 1"], "< 1,000", "ambiguous"),
        (["IF Order.Amount | THEN Order.Fee", "[1, 5] | 1"], "[1, 5]", "Write a range as"),
        (["IF Order.Amount | THEN Order.Fee", "[1..5 | 1"], "[1..5", "End the range"),
        (["IF Order.Amount | THEN Order.Fee", "1 | Cap * 2"], "Cap * 2", "A formula starts with ="),
        (["IF Order.Amount | THEN Order.Fee", "1 | 2 | 3"], "| 1 | 2 | 3 |", "this row has 3"),
        (["IF Order.Placed | THEN Order.Fee", "01/02/2024 | 1"], "01/02/2024", "ambiguous"),
        (["IF Order.Region | THEN Order.Fee", "<none> | 1"], "<none>", "angle brackets"),
        (["IF Order.Vip | THEN Order.Fee", "> 1 | 1"], "> 1", "does not apply"),
        (["IF Order.Region | THEN Order.Fee", '["DE", "FR"] | 1'], '["DE", "FR"]', "Write a list as"),
    ],
)
def test_a_mistake_is_marked_at_its_cell(rows, marked, message):
    with pytest.raises(RulesError, match=message) as caught:
        check_text(TYPES + table(*rows))
    [problem] = caught.value.problems
    assert problem.source_line[problem.column - 1 :][: problem.length] == marked


def test_a_row_cannot_share_its_name_with_a_rule():
    with pytest.raises(RulesError, match="already called"):
        check_text(TYPES + 'RULE "T, row 2" IF true THEN Halt\n' + table(*BANDS))


def test_printing_lines_up_the_cells_and_keeps_comments_and_bars():
    text = '# Top\ntable "T" all priority 2\r\n|IF Order.Region|NOTE\n|---|---|\n  # Why\n|a\\|b||\n  # End'
    printed = print_declaration(parse_declaration(text))
    assert printed.split("\n") == [
        "# Top",
        'TABLE "T" ALL PRIORITY 2',
        "  | IF Order.Region | NOTE |",
        "  # Why",
        "  | a\\|b            |      |",
        "# End",
    ]
    assert print_declaration(parse_declaration(printed)) == printed


def test_renaming_reaches_headings_and_formulas_but_not_texts():
    def fees(name):
        return table(
            f"IF {name} | IF Order.Region | THEN Order.Fee",
            f"[0..{name}) | Cap | = {name} * 2",
            f"BETWEEN 1 AND {name} | Cap | 1",
        ).rstrip()

    declarations = parse(TYPES + fees("Cap")).declarations
    assert rename(declarations, "Cap", None, "Ceiling1")[len(declarations) - 1] == fees("Ceiling1")
    assert "THEN Order.Charge" in rename(declarations, "Order", "Fee", "Charge")[len(declarations) - 1]
