"""What people type or paste is understood, or refused with its cause. It is never silently something else."""

import re

import pytest
from lxml import etree

from engine.facts.files import read_pasted
from engine.language.tables.literals import read_literal, write_literal
from engine.language.types import Scalar
from rulewright import InputError, RulesError, Ruleset

CUSTOMER = "FACT Customer\n  Tier: text OPTIONAL\n  Größe: integer OPTIONAL\n  Fee: integer\n"
SALE = '<sale Code="7"><head><TOTAL unit="7">7</TOTAL></head><Lines><LINE/><LINE/></Lines></sale>'


def run_on_xml(declarations, actions, document=SALE):
    rules = f'VALUE Seen: integer\n{declarations}\nRULE "Look" IF true THEN {actions}'
    return Ruleset.parse(rules).run(etree.fromstring(document))


@pytest.mark.parametrize("key", ["größe", "GRÖSSE", " Größe\u00a0", "Gro\u0308ße"])
def test_a_key_is_its_member_however_it_is_spelt_and_keeps_its_spelling(key):
    ruleset = Ruleset.parse(CUSTOMER + 'RULE "Grow" IF Customer.Größe = 1 THEN Customer.Größe = 2')
    assert ruleset.run({" customer": {key: 1}}).facts == {"Customer": [{key: 2}]}


def test_a_sensitive_value_is_masked_under_any_spelling_of_its_key(api, api_as, make_ruleset):
    make_ruleset(
        'VALUE PinCode: text SENSITIVE\nFACT Card\n  CardNumber: text SENSITIVE\nRULE "R" IF true THEN Halt'
    )
    api.post("/api/rulesets/test/publish/")
    api.post("/api/rulesets/test/runs/", {"pin code": "hush", "Card": {" card number": "hush"}})
    viewer = api_as("viewer")
    shown = viewer.get(f"/api/runs/{viewer.get('/api/runs/').json()['results'][0]['id']}/").text
    assert "card number" in shown
    assert "hush" not in shown


@pytest.mark.parametrize("root", ["", 'AT "/Sale"', 'AT "Sale"'])
@pytest.mark.parametrize("path", ["@code", "Head/Total", "Head/Total/@Unit", "Head/Total/text()"])
def test_a_plain_xml_path_finds_another_letter_case_to_read_and_to_assign(root, path):
    result = run_on_xml(
        f'FACT Sale XML {root}\n  N: integer AT "{path}" DEFAULT 0', "Seen = Sale.N; Sale.N = 8"
    )
    assert result.values == {"Seen": 7}
    assert result.documents[0].count("8") == 1
    assert result.documents[0].replace("8", "7") == SALE


@pytest.mark.parametrize("line", ['IN Sale AT "lines/line"', 'XML AT "/Sale/lines/line"'])
def test_a_type_finds_its_elements_in_another_letter_case(line):
    assert run_on_xml(f"FACT Sale XML\nFACT Line {line}", "Seen = COUNT(Line)").values == {"Seen": 2}


def test_a_member_does_not_take_the_element_of_another():
    declarations = 'FACT Sale XML\n  A: integer AT "id" DEFAULT 0\n  B: integer AT "ID"'
    assert run_on_xml(declarations, "Seen = Sale.A", "<Sale><ID>5</ID></Sale>").values == {"Seen": 0}


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("count(Lines/Line)", "LINE"),
        ("head/TOTAL[@Unit = 7]", "unit"),
        ("//Total", "TOTAL"),
        ("/sale/Head/TOTAL", "head"),
    ],
)
def test_an_xpath_that_would_miss_a_name_by_its_case_says_so(path, found):
    with pytest.raises(InputError, match=f'The document has "{found}" where an XPath'):
        run_on_xml(f'FACT Sale XML\n  N: integer AT "{path}" DEFAULT 0', "Seen = Sale.N")


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("Customer.Tier = “gold”", "left double quotation mark"),
        ('Customer.Tier = "gold”', "right double quotation mark"),
        ("Customer.Tier = \u2018gold\u2019", "left single quotation mark"),
        ("Customer.Größe\u200b > 1", "zero width space"),
        ("Customer.Größe > 1,000", "without commas"),
        ("Max(Customer.Größe, 2,000) > 1", "without commas"),
        ("Customer.Größe IN [1,000, 2,050]", "without commas"),
    ],
)
def test_a_pasted_rule_is_refused_with_the_cause(condition, cause):
    with pytest.raises(RulesError, match=cause):
        Ruleset.parse(f'{CUSTOMER}RULE "Pasted" IF {condition} THEN Halt')


@pytest.mark.parametrize("cell", ["“gold”", "„gold“", "\u2018gold\u2019", "silver, “gold”", "!= “gold”"])
def test_curly_quotes_in_a_cell_are_not_taken_for_part_of_the_text(cell):
    with pytest.raises(RulesError, match="curly quotes"):
        Ruleset.parse(f'{CUSTOMER}TABLE "Fees"\n  | IF Customer.Tier | THEN Customer.Fee |\n  | {cell} | 1 |')


@pytest.mark.parametrize("text", ["“gold”", "O\u2019Brien", "the “gold” tier"])
def test_a_cell_can_still_hold_curly_quotes(text):
    assert read_literal(write_literal(text), Scalar.TEXT) == text


@pytest.mark.parametrize(
    ("text", "cause"), [("{“a”: 1}", "curly"), ("{\"a\": 'b'}", "single quote"), ('{"a":\u00a01}', "U+00A0")]
)
def test_pasted_json_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read_pasted(text)


def test_a_row_of_totals_is_not_one_more_fact(rulewright):
    rules, rows = "FACT Sale\n  Name: text\n  Amount: decimal", "Name,Amount\na,1.5\nb,2\n"
    status, _, errors = rulewright("run", "r", "sales.csv", r=rules, **{"sales.csv": rows + "Total,3.50"})
    assert (status, errors.partition(", so")[0]) == (1, "sales.csv: row 4: it adds up the rows above")
    assert rulewright("run", "r", "sales.csv", **{"sales.csv": rows + "Total,9"})[0] == 0
