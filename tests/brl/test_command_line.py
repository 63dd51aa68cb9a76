import json

import pytest

from engine.errors import RulesError
from rulewright import Ruleset
from tests.brl import lending
from tests.brl.markup import brl
from tests.brl.trips import exported, imported

FILES = {"loan.xml": brl(lending.ruleset()), "words.xml": brl(lending.vocabulary())}
FACTS = {"facts.xml": lending.APPLICATION, "host.json": '{"Letters": {}}'}


def test_brl_is_run_and_checked_as_it_is(rulewright):
    status, output, _ = rulewright("run", "loan.xml", *FACTS, **FILES, **FACTS)
    result = json.loads(output)
    assert (status, result["fired"]) == (0, ["Approve", "Tell"])
    assert result["calls"] == [{"action": "Letters.Send", "args": ["Welcome"]}]
    assert rulewright("check", *FILES)[0] == 0


def test_convert_prints_the_newest_version_and_names_the_others(rulewright):
    both = brl(lending.ruleset(number="1.10"), lending.ruleset(number="1.9"))
    status, output, report = rulewright("convert", "both.xml", **{"both.xml": both})
    assert (status, 'RULESET "Loan approval" VERSION 1.10\n' in output) == (0, True)
    assert "The host must supply:" in report
    assert "Not printed: ruleset “Loan approval” 1.9" in report


def test_an_empty_file_is_not_converted(rulewright):
    status, output, errors = rulewright("convert", "none.xml", **{"none.xml": ""})
    assert (status, output, "none.xml: the file is empty" in errors) == (1, "", True)


def test_a_name_picks_among_rulesets(rulewright, tmp_path):
    two = {"two.xml": brl(lending.ruleset(name="First"), lending.ruleset(name="Second"))}
    assert (
        "also holds First; taking the ruleset “Second”"
        in rulewright("run", "two.xml", *FACTS, **two, **FACTS)[2]
    )
    assert Ruleset.load(tmp_path / "two.xml", name="First").program.title == "First"
    status, _, errors = rulewright("convert", "two.xml", "--name", "Third")
    assert (status, "nothing called “Third”" in errors) == (1, True)


def test_a_vocabulary_becomes_constants_sets_ranges_and_phrases():
    text = imported(FILES["words.xml"]).text
    assert {
        'CONST LeastIncome = 30000 PHRASE "the least income"',
        'CONST Statuses = ["New", "Approved", "Declined"]',
        "CONST WorkingAge = BETWEEN 18 AND 67",
        '  Status: text IN Statuses PHRASE "the loan\'s status" SETTING "mark the loan as {0}"',
        '  Send(text) PHRASE "send the letter {0}"',
    } <= set(text.splitlines())
    assert imported(exported(text).xml).text == text


def test_out_writes_a_ruleset_that_uses_its_vocabulary_and_overwrites_nothing(rulewright, tmp_path):
    assert rulewright("convert", *FILES, "--out", "new", **FILES)[0] == 0
    rules = tmp_path / "new" / "Loan-approval-1.0.rules"
    text = rules.read_text(encoding="utf-8")
    assert ('USE "Lending" VERSION 1.0' in text, "Applicant.Income >= LeastIncome" in text) == (True, True)
    assert json.loads(rulewright("run", str(rules), *FACTS, **FACTS)[1])["fired"] == ["Approve", "Tell"]
    status, xml, _ = rulewright("convert", str(rules))
    assert (status, "Applicant.Income >= LeastIncome" in imported(xml).text) == (0, True)

    rules.write_text("# Mine\n")
    status, _, errors = rulewright("convert", *FILES, "--out", "new")
    assert (status, "is there already" in errors, rules.read_text()) == (1, True, "# Mine\n")


def test_a_rule_that_was_not_understood_stops_every_way_in(rulewright, tmp_path):
    odd = {"odd.xml": brl(lending.ruleset(lending.PUZZLE))}
    status, text, report = rulewright("convert", "odd.xml", **odd, **FACTS)
    assert (status, "Not understood:\n  - Rule “Puzzle”" in report, "# <teleport/>" in text) == (
        1,
        True,
        True,
    )
    for command in (["run", "odd.xml", *FACTS], ["check", "odd.xml"], ["check", "odd.rules"]):
        status, output, errors = rulewright(*command, **{"odd.rules": text})
        assert (status, "<teleport> is unknown" in output + errors) == (1, True)
    with pytest.raises(RulesError, match="Puzzle"):
        Ruleset.load(tmp_path / "odd.xml")
