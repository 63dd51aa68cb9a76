"""What counts as a changed decision, with no database."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from engine.backtest.cases import CaseFile, Recorded, file_reader, recorded_case
from engine.backtest.contest import Contest
from engine.backtest.tally import Tally
from engine.ruleset import Ruleset
from engine.tracing.events import Level
from engine.tracing.packing import pack
from engine.tracing.recording import record

NOW = datetime(2030, 1, 1, tzinfo=UTC)
RULES = """
FACT Line
  Price: decimal
  Net: decimal
FACT Fee
  Amount: decimal
ACTION Notify(decimal)
FUNCTION Rate(decimal): decimal
RULE "Net" IF Line.Price > 0 THEN Line.Net = Line.Price * 0.1
RULE "Small fee" PRIORITY 2 IF Line.Price > 10 THEN Assert new Fee(Amount = 1); Notify(1)
RULE "Large fee" PRIORITY 1 IF Line.Price > 10 THEN Assert new Fee(Amount = 5); Notify(5)
"""
ORDERS = [{"Line": [{"Price": 1}, {"Price": 2}]}, {"Line": {"Price": 20}}, {"Line": {"Price": 30}}]


def tally_of(old, new, *, live=RULES, host=None, inputs=ORDERS, recorded_with=()):
    assert old in live
    rulesets = Ruleset.parse(live), Ruleset.parse(live.replace(old, new))
    made = [record(rulesets[0].with_host(recorded_with), [each], Level.OUTCOME, NOW) for each in inputs]
    contest, tallies = Contest(*rulesets, host or {}, None), []
    for trusted in (True, False):
        tallies.append(whole := Tally())
        for number, each in enumerate(made):
            whole.add(contest.run(recorded_case, [Recorded(number, pack(each.recording), trusted)])[0])
    assert tallies[0] == tallies[1], "trusting the recorded result made a difference"
    return tallies[0]


def changes(tally):
    return {key: each.changed for key, each in tally.outputs.items() if each.changed}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("PRIORITY 2", "PRIORITY 0"),
        ('"Net"', '"Renamed"'),
        ("* 0.1", "* 0.100"),
        ("Notify(5)", "Notify(5.0)"),
    ],
)
def test_order_names_and_spelling_change_no_decision(old, new):
    tally = tally_of(old, new)
    assert (tally.same, tally.changed) == (3, 0)


def test_totals_are_exact_and_over_all_cases():
    tally = tally_of("Line.Price * 0.1", "Line.Price * If(Line.Price = 2, 0.11, 0.1)")
    net = tally.outputs["number:Line.Net"]
    assert (net.changed, net.live_total, net.draft_total) == (1, Decimal("5.3"), Decimal("5.32"))
    assert (net.bands, tally.changed_by) == ({8: 1}, {"Net": 1})


def test_a_fact_and_a_call_that_go_are_laid_to_their_rule():
    tally = tally_of("1 IF Line.Price > 10", "1 IF Line.Price > 25")
    assert changes(tally) == {"facts:Fee": 1, "number:Fee.Amount": 1, "call:Notify": 1}
    fees = tally.outputs["number:Fee.Amount"]
    assert (fees.live_total, fees.draft_total, tally.changed_by) == (12, 7, {"Large fee": 1})
    assert (tally.fired_live["Large fee"], tally.fired_draft["Large fee"]) == (2, 1)


def test_a_retraction_is_a_change():
    tally = tally_of('RULE "Net"', 'RULE "Drop" PRIORITY -1 IF Line.Price = 2 THEN Retract(Line)\nRULE "Net"')
    assert (changes(tally), tally.changed_by) == ({"facts:Line": 1, "number:Line.Net": 1}, {"Drop": 1})


def test_a_case_that_fails_on_one_side_changes_and_is_in_no_total():
    tally = tally_of(
        "Line.Price * 0.1", "Line.Price * 0.1 + 0 / (Line.Price - 20)", inputs=[*ORDERS, {"X": 1}]
    )
    assert (tally.changed, tally.newly_failing, tally.always_failing, tally.first_failure[0]) == (1, 1, 1, 3)
    net = tally.outputs["number:Line.Net"]
    assert (net.live_total, net.draft_total, tally.changed_by) == (Decimal("3.3"), Decimal("3.3"), {"Net": 1})


def test_recorded_answers_come_first_and_the_host_fills_the_gaps():
    asking = {"live": RULES.replace("0.1", "Rate(Line.Price)"), "recorded_with": {"Rate": lambda price: 2}}
    edit = "Rate(Line.Price)", "Rate(If(Line.Price = 30, 31, Line.Price))"
    alone = tally_of(*edit, **asking)
    assert (alone.same, alone.changed, sum(alone.skipped.values())) == (2, 0, 1)
    helped = tally_of(*edit, **asking, host={"Rate": lambda price: 3, "Notify": pytest.fail})
    assert (helped.changed, helped.outputs["number:Line.Net"].draft_total) == (1, 136)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Price;Cut\n1,5;1\n20;0\nx;0\n"),
        ("Line.jsonl", '{"Price": 1.5, "Cut": 1}\n{"Price": 20, "Cut": 0}\n{'),
    ],
)
def test_each_version_reads_the_columns_that_it_declares(name, content):
    draft = RULES.replace("  Net:", "  Cut: decimal\n  Net:").replace("* 0.1", "* 0.1 - Line.Cut")
    rulesets = Ruleset.parse(RULES), Ruleset.parse(draft)
    programs = [each.program for each in rulesets]
    file = CaseFile(programs, name, content.encode())
    tally, changed = Contest(*rulesets, {}, None).run(file_reader(programs, name, file.headers, NOW), file)
    net = tally.outputs["number:Line.Net"]
    assert (len(changed), tally.always_failing, net.draft_total - net.live_total) == (1, 1, -1)
