from decimal import Decimal
from xml.etree.ElementTree import parse

import pytest

from engine.testing.model import Expectations, SavedTest
from engine.testing.reading import read_tests
from engine.testing.writing import tests_text as text_of
from tests.browsing import EXAMPLES

RULES = """
FACT Line
  Price: decimal
  Net: decimal
VALUE Due: date
FUNCTION Rate(decimal): decimal
ACTION Notify(text, decimal)
RULE "Net" IF Line.Price > 0 THEN Line.Net = Line.Price / Rate(Line.Price)
RULE "Dear" IF Line.Net > 100 THEN Notify("dear", Line.Net); Due = Today()
"""


@pytest.fixture
def judge(rulewright):
    def judge(expect, *options, facts="[{Price: 10}, {Price: 400}]", rate=2):
        test = f"name: <One>, now: 2030-01-31, facts: {{Line: {facts}}}, expect: {expect}"
        text = f"tests: {{{test}, answers: {{function: Rate, returns: {rate}}}}}"
        return rulewright("test", "a.rules", *options, **{"a.rules": RULES, "a.tests.yaml": text})

    return judge


def test_the_examples_pass_and_make_every_rule_fire(rulewright):
    status, output, _ = rulewright("test", str(EXAMPLES), "--min-coverage", "100")
    assert (status, output.count("passed")) == (0, 5)


@pytest.mark.parametrize(
    "expect",
    [
        "{values: {'Line[2].Net': 200.0, COUNT(Line): 2, Due: 2030-01-31}}",
        "{fired: [Net, Dear], calls: 'Notify(\"dear\", 200)'}",
        "{calls: [Notify]}",
    ],
)
def test_what_holds_passes(judge, expect):
    assert judge(expect) == (0, "a.rules: 1 passed\n  2 of 2 rules fired\n", "")


@pytest.mark.parametrize(
    ("expect", "message"),
    [
        ("{values: {'Line[1].Net': 6}}", "Line[1].Net is 5, not 6."),
        ("{values: {Line.Net: 5}}", "The run left 2 Line facts. Say which, as in Line[1].Net."),
        ("{values: {Line.Nett: 5}}", "Did you mean Net?"),
        ("{not_fired: Dear}", '"Dear" fired, but should not.'),
        ("{not_fired: Deer}", "There is no such rule or table."),
        ("{calls: []}", 'Notify("dear", 200) was called, but is not expected.'),
        ("{calls: [Notify, Notify]}", "Notify was not called."),
        ("{error: zero}", "The run ended well"),
    ],
)
def test_what_does_not_hold_fails_and_says_so_in_junit_too(judge, expect, message):
    status, output, _ = judge(expect, "--junit", "out/junit.xml")
    assert status == 1
    assert message in output
    case = parse("out/junit.xml").find("testsuite[@failures='1']/testcase[@name='<One>']")
    assert message in case.find("failure").get("message")


def test_a_run_that_fails_passes_only_if_that_is_expected(judge):
    assert [judge(expect, rate=0)[0] for expect in ("{}", "{error: zero}", "{error: other}")] == [1, 0, 1]


def test_too_little_coverage_fails(judge):
    status, output, _ = judge("{}", "--min-coverage", "80", facts="{Price: 1}")
    assert status == 1
    assert "never: Dear\n  Coverage is 50%" in output


def test_a_mistyped_key_is_an_error_and_not_a_weaker_test(judge):
    status, _, errors = judge("{value: {Due: 1}}", "--junit", "junit.xml")
    assert status == 1
    assert "a.tests.yaml" in errors
    assert "Did you mean values?" in errors
    assert parse("junit.xml").getroot().get("errors") == "1"


def test_a_folder_with_no_tests_is_an_error(rulewright):
    assert rulewright("test")[0] == 1


def test_rows_of_tables_are_covered_one_by_one(rulewright):
    rules = 'VALUE N: integer\nVALUE M: integer\nTABLE "T" FIRST\n| IF N | THEN M |\n| 1 | 2 |\n| any | 3 |\n'
    tests = "tests: {name: a, facts: {N: 1}, expect: {fired: [T, 'T, row 1']}}"
    assert rulewright("test", **{"t.rules": rules, "t.tests.yaml": tests})[:2] == (
        0,
        "t.rules: 1 passed\n  1 of 2 table rows fired\n    never: T, row 2\n",
    )


@pytest.mark.parametrize(
    "value",
    [
        *(
            "",
            " a ",
            "no",
            "null",
            "True",
            "007",
            "1e3",
            "a: b",
            "a\n b\n\n",
            "a\r\nb",
            "\0\x85é😀",
            "<<",
            "a\n...\n",
        ),
        *(Decimal("0.1000000000000000000000001"), 10**30, None, [], {"<<": {"1": True}}),
    ],
)
def test_any_value_reads_back_as_it_was_written(value):
    tests = [SavedTest(name=name, expect=Expectations(values={"A": value})) for name in "ab"]
    assert read_tests(text_of(tests)) == tests
