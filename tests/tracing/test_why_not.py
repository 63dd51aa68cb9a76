import pytest

from engine.analysis.checks import NOT_KNOWN
from engine.analysis.reasons import Cause
from engine.facts.files import read_facts
from engine.tracing.events import Level
from tests.browsing import EXAMPLES
from tests.tracing.recorded import Stored

ORDER = """
FACT Order
  Total: decimal
  Status: text OPTIONAL
  Code: text OPTIONAL
  Done: boolean
"""


def only_reason(run, rule="R"):
    [reason] = run.why_not(rule).reasons
    return reason


def declined_loan():
    documents = [
        read_facts(path.read_bytes(), path.name) for path in sorted(EXAMPLES.glob("loan/declined/*"))
    ]
    return Stored((EXAMPLES / "loan/loan.rules").read_text(), *documents)


def test_a_failed_test_is_worked_through_with_its_values():
    answer = declined_loan().why_not("Evaluate income")
    assert [reason.cause for reason in answer.reasons] == [Cause.TEST_FAILED]
    assert answer.candidates[0].checks[0].working == "65000 / 225000 = 0.289, not < 0.2"


def test_a_type_with_no_fact_is_named_with_the_rule_that_could_have_made_one():
    reason = only_reason(declined_loan(), "Evaluate credit rating")
    assert (reason.cause, reason.suppliers) == (Cause.NO_FACT, ["Evaluate income"])
    assert reason.sentence == "There was no CreditRating in working memory."


def test_a_missing_value_is_named():
    reason = only_reason(Stored(ORDER + 'RULE "R" IF Order.Code = "A" THEN Halt', {"Order": {"Total": 1}}))
    assert (reason.cause, reason.sentence) == (Cause.MISSING_VALUE, "Code of Order #1 had no value.")


@pytest.mark.parametrize(
    ("action", "ending"),
    [
        ("Order.Total = 5", "removed it: after that, Order.Total > 10 did not hold: 5, not > 10."),
        ("Retract(Order)", "removed it by retracting Order #1."),
    ],
)
def test_the_firing_that_took_a_match_off_the_agenda_is_named(action, ending):
    rules = (
        f'RULE "First" IF Order.Total > 10 THEN {action}\nRULE "R" IF Order.Total > 10 THEN Order.Done = true'
    )
    reason = only_reason(Stored(ORDER + rules, {"Order": {"Total": 20}}))
    assert (reason.cause, reason.step) == (Cause.REMOVED, 1)
    assert (
        reason.sentence == f'It was on the agenda for Order #1, but firing 1, "First" for Order #1, {ending}'
    )


def test_a_value_that_was_assigned_but_never_published_is_named():
    rules = """CHAINING EXPLICIT
RULE "First" IF Order.Total > 10 THEN Order.Status = "big"
RULE "R" IF Order.Status = "big" THEN Order.Done = true"""
    reason = only_reason(Stored(ORDER + rules, {"Order": {"Total": 20}}))
    assert (reason.cause, reason.step) == (Cause.UNPUBLISHED, 1)
    assert reason.sentence.endswith("Add Update(Order.Status) to that rule.")


def test_the_rule_that_won_the_group_is_named():
    rules = 'RULE "First" GROUP "g" IF Order.Total > 1 THEN Order.Done = true\n'
    rules += 'RULE "R" GROUP "g" IF Order.Total > 2 THEN Order.Done = false'
    reason = only_reason(Stored(ORDER + rules, {"Order": {"Total": 20}}))
    assert reason.cause is Cause.GROUP
    assert 'firing 1, "First"' in reason.sentence


@pytest.mark.parametrize(
    ("action", "ending"),
    [("Halt", "a Halt ended the run"), ("Order.Total = 1 / (Order.Total - 20)", "the run failed")],
)
def test_a_match_that_was_still_waiting_says_what_ended_the_run(action, ending):
    rules = (
        f'RULE "First" IF Order.Total > 1 THEN {action}\nRULE "R" IF Order.Total > 2 THEN Order.Done = true'
    )
    reason = only_reason(Stored(ORDER + rules, {"Order": {"Total": 20}}))
    assert reason.cause is Cause.WAITING
    assert reason.sentence == f"It was on the agenda for Order #1, but {ending} before its turn."


@pytest.mark.parametrize(("heading", "cause"), [("DISABLED", Cause.DISABLED), ("", Cause.FIRED)])
def test_a_disabled_rule_and_one_that_did_fire_say_so(heading, cause):
    run = Stored(
        ORDER + f'RULE "R" {heading} IF Order.Total > 1 THEN Order.Done = true', {"Order": {"Total": 2}}
    )
    assert only_reason(run).cause is cause


def test_facts_that_were_never_there_at_once():
    rules = """FACT Invoice
  Total: decimal
RULE "Bill" IF Order.Total > 1 THEN Assert new Invoice(Order); Retract(Order)
RULE "R" IF Order.Total = Invoice.Total THEN Halt"""
    assert only_reason(Stored(ORDER + rules, {"Order": {"Total": 2}})).cause is Cause.NEVER_TOGETHER


def test_without_the_agenda_it_says_what_it_cannot_know():
    rules = 'RULE "First" IF Order.Total > 10 THEN Order.Total = 5\nRULE "R" IF Order.Total > 10 THEN Halt'
    reason = only_reason(Stored(ORDER + rules, {"Order": {"Total": 20}}, level=Level.FIRINGS))
    assert reason.cause is Cause.UNSEEN
    assert "The agenda was not recorded" in reason.sentence


def test_the_closest_facts_come_first():
    orders = [
        {"Total": total, "Status": status}
        for total, status in [(99, "x"), (10, "open"), (95, "open"), (50, "open")]
    ]
    run = Stored(
        ORDER + 'RULE "R" IF Order.Total > 100 AND Order.Status = "open" THEN Halt', {"Order": orders}
    )
    assert [candidate.facts for candidate in run.why_not("R").candidates] == [(3,), (4,), (2,)]


def test_the_closest_pair_of_a_large_join_is_found():
    rules = """FACT A
  Id: integer
FACT B
  Id: integer
  Score: integer
RULE "R" IF A.Id = B.Id AND B.Score > 1000 THEN Halt"""
    facts = {"A": [{"Id": at} for at in range(600)], "B": [{"Id": at, "Score": at} for at in range(600)]}
    answer = Stored(rules, facts).why_not("R")
    assert answer.candidates[0].facts == (600, 1200)
    assert answer.reasons[0].sentence == "B.Score > 1000 did not hold: 599, not > 1000."


NESTED = """FACT Order
  Id: text OPTIONAL
  Placed: date OPTIONAL
FACT Line IN Order AT "lines"
  Quantity: integer
FUNCTION Stock(integer): integer
"""


@pytest.mark.parametrize(
    ("condition", "working"),
    [
        ("EXISTS(Line WHERE Line.Quantity > 5)", "no Line fits; the closest is Line #1"),
        ("ALL(Line.Quantity > 2 FOR Line)", "it fails for Line #1"),
        ("SUM(Line.Quantity FOR Line) > 9", "5, not > 9"),
        ("Position(Line) > 2", "2, not > 2"),
        ("Line.Quantity BETWEEN 4 AND 6", "3 is not between 4 and 6"),
        ("Order.Placed > Today()", '"2026-01-31", not > "2026-03-01"'),
        ("Stock(Line.Quantity) > 100", "30, not > 100"),
    ],
)
def test_each_kind_of_test_is_worked_through(condition, working):
    facts = {"Order": {"Placed": "2026-01-31", "lines": [{"Quantity": 2}, {"Quantity": 3}]}}
    run = Stored(NESTED + f'RULE "R" IF {condition} THEN Halt', facts, functions={"Stock": lambda n: n * 10})
    assert run.why_not("R").candidates[0].checks[0].working == working


def test_a_function_that_the_run_never_called_is_not_called_now():
    calls = []
    rule = 'RULE "R" IF Line.Quantity > 5 AND Stock(Line.Quantity) > 1 THEN Halt'
    run = Stored(NESTED + rule, {"Order": {"lines": [{"Quantity": 2}]}}, functions={"Stock": calls.append})
    assert run.why_not("R").candidates[0].checks[1].working == NOT_KNOWN
    assert calls == []


def test_a_property_of_a_live_object_is_not_mistaken_for_a_missing_value():
    class Person:
        age = property(lambda self: 12)

    run = Stored(
        'FACT Person CLASS\n  age: integer\nRULE "R" IF Person.age > 17 THEN Halt', Person(), classes=[Person]
    )
    assert only_reason(run).sentence == f"Person.age > 17 cannot be worked out again: {NOT_KNOWN}."


def priced(orders):
    return Stored((EXAMPLES / "order/order.rules").read_text(), {"Order": orders})


def order(*quantities):
    lines = [{"Sku": "A", "Quantity": quantity, "Price": 10} for quantity in quantities]
    return {"Placed": "2026-03-16", "ship": {"country": "DE"}, "lines": lines}


def test_a_rule_that_fired_for_others_is_explained_for_one_fact():
    run = priced([order(20, 9, 3)])
    assert only_reason(run, "Bulk discount").cause is Cause.FIRED
    assert list(run.why_not("Bulk discount", 4).lines())[:2] == [
        'Rule "Bulk discount" did not fire for Line #3.',
        "  Line.Quantity >= 10 did not hold: 3, not >= 10.",
    ]


def test_one_nested_fact_among_thousands_is_explained_with_its_own_parent():
    text = """FACT Order
  Open: boolean
FACT Line IN Order AT "lines"
  N: integer
RULE "R" IF Order.Open AND Line.N > 5 THEN Halt"""
    orders = [{"Open": False, "lines": [{"N": 9}]}] * 31_000
    [closest] = Stored(text, {"Order": orders}).why_not("R", 62_000).candidates
    assert closest.facts == (61_999, 62_000)


def test_a_value_names_the_rules_that_could_have_set_it_for_its_fact():
    run = priced([order(20), order(1)])
    assert run.why(3, "Shipping").unfired == ["Free shipping"]
    assert run.why(1, "Shipping").unfired == ["Standard shipping"]
    assert declined_loan().why(1, "Approved").unfired == ["Evaluate credit rating"]


def test_a_table_is_explained_for_one_fact():
    text = ORDER + 'TABLE "T"\n| IF Order.Total | THEN Order.Done |\n| > 10 | true |'
    run = Stored(text, {"Order": [{"Total": total} for total in (20, 1, 2, 3, 4)]})
    assert [reason.sentence for reason in run.why_not("T", 5).reasons] == [
        "No row matches Order #5: Order.Total is 4."
    ]
    assert (run.why(1, "Done").unfired, run.why(5, "Done").unfired) == ([], ["T"])
