from pathlib import Path

import pytest

from engine.errors import LoopError
from engine.language.parser import parse
from engine.lints.findings import apply_fix
from engine.lints.review import review
from engine.lints.silencing import silenced
from engine.ruleset import Ruleset
from tests.lints.cases import FOUND, SHOP, SOUND

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*/*.rules"))
ORDER = {"Id": "1", "CustomerId": "c", "Total": 200, "Tier": "gold"}


def findings_in(text):
    found = review(parse(text).declarations)
    assert not any(found.problems), [str(each) for problems in found.problems for each in problems]
    return found.findings


def on_rules(text):
    return [each for each in findings_in(text) if each.code != "unused"]


def the_finding(name):
    code, rules = FOUND[name]
    [finding] = [each for each in findings_in(SHOP + rules) if each.code == code]
    return SHOP + rules, finding


def fixed(name):
    text, finding = the_finding(name)
    return Ruleset.parse(apply_fix(text, finding.fix))


@pytest.mark.parametrize("name", FOUND)
def test_a_mistake_is_reported_on_its_rule_and_its_fix_cures_it(name):
    text, finding = the_finding(name)
    assert (finding.subject, finding.severity) == ("A", "warning")
    if finding.fix:
        assert finding.code not in [each.code for each in findings_in(apply_fix(text, finding.fix))]


@pytest.mark.parametrize("name", FOUND)
def test_a_comment_on_the_rule_silences_its_finding(name):
    text, finding = the_finding(name)
    assert finding.code not in [each.code for each in findings_in(silenced(text, finding))]


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_ruleset_gets_no_warning(name):
    assert [each.message for each in on_rules(SHOP + SOUND[name][1]) if each.severity == "warning"] == []


def test_every_finding_has_a_case_on_either_side():
    assert {code for code, _ in FOUND.values()} == {code for code, _ in SOUND.values()}


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_the_examples_are_clean(path):
    assert findings_in(path.read_text()) == []


def test_a_finding_names_its_rules_members_and_line():
    text, finding = the_finding("the better discount is lost")
    assert (finding.rules, finding.members) == (("A", "B"), ("Order.Discount",))
    assert text.split("\n")[finding.line - 1].startswith('RULE "A"')


@pytest.mark.parametrize("name", [name for name, (code, _) in FOUND.items() if code == "endless-loop"])
def test_a_rule_that_must_loop_does(name):
    with pytest.raises(LoopError):
        Ruleset.parse("LIMIT 50 FIRINGS" + SHOP + FOUND[name][1]).run({"Order": ORDER, "Alert": {}})


def test_fixes_give_the_result_that_was_meant():
    lines = [{"Quantity": 10, "Price": 3}, {"Quantity": 20, "Price": 1}]

    def order_after(name):
        return fixed(name).run({"Order": ORDER | {"lines": lines}}).facts["Order"][0]

    assert str(order_after("the better discount is lost")["Discount"]) == "0.15"
    assert order_after("a sum before its parts")["Sum"] == 50
    assert order_after("a fee for each line")["Fee"] == 5
    assert order_after("added to an amount")["Sum"] == 220
    assert order_after("a constant taken off an amount")["Sum"] == 380
    assert len(fixed("a letter that is sent twice").run({"Order": ORDER | {"Status": "new"}}).calls) == 1
    assert fixed("assigned, tested and never published").run({"Order": ORDER}).fired == ["A", "B"]


def test_a_whole_update_that_harms_nothing_is_only_a_hint():
    [finding] = on_rules(SHOP + SOUND["the update comes first"][1])
    assert (finding.code, finding.severity) == ("broad-update", "hint")


UNUSED = """
NAMESPACE po = "urn:a"
NAMESPACE old = "urn:b"
CONST Limit = 5
CONST Spare = 6
VALUE Note: text
FUNCTION Score(text): integer
ACTION Send(text)
FACT Person XML AT "/po:Person"
  Note: text
  Age: integer
FACT Child EXTENDS Person
FACT Rate
  Code: text
DATA Rate
  | Code |
  | Spare |
# Spare and Send are only spoken of here.
TABLE "T"
  | IF Person.Age | THEN Person.Note |
  | < Limit | Send |
"""


def test_unused_declarations_are_found_and_can_be_deleted():
    text = UNUSED
    assert [each.subject for each in findings_in(text)] == ["old", "Spare", "Note", "Score", "Send", "Rate"]
    while found := findings_in(text):
        text = apply_fix(text, found[0].fix)
    assert "DATA" not in text and "Child" in text


def test_nothing_is_unused_before_the_first_rule():
    assert findings_in(SHOP) == []


def test_rules_with_errors_are_left_out_and_the_others_are_still_checked():
    found = review(
        parse(SHOP + 'RULE "B" IF Order.Totl > 1 THEN Halt\n' + FOUND["an empty range"][1]).declarations
    )
    assert sum(map(len, found.problems)) == 1
    assert [each.subject for each in found.findings if each.code != "unused"] == ["A"]


@pytest.mark.parametrize(
    ("hints", "codes"),
    [
        ("INSTANCES 16 SELECTIVITY 100%", set()),
        ("INSTANCES 16", {"unjoined", "fires-per-fact"}),
        ("INSTANCES 200 SELECTIVITY 100%", {"unjoined", "fires-per-fact"}),
    ],
)
def test_the_hints_that_microsoft_gives_every_type_do_not_make_its_facts_many(hints, codes):
    text = f"""
FACT Purchase {hints}
  Amount: decimal
FACT Status {hints}
  Notes: list of text
RULE "A" IF Purchase.Amount > 9 THEN Append(Status.Notes, "large")"""
    assert {each.code for each in findings_in(text)} == codes
