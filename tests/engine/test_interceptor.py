from decimal import Decimal

import pytest

from rulewright import Interceptor, Ruleset

RULES = """
VALUE Floor: integer DEFAULT 5
FUNCTION Rate(text): decimal
ACTION Tell(Order)
FACT Order
  Kind: text
  Total: decimal
FACT Note
  Text: text
RULE "Price" PRIORITY 1 IF Order.Total < Floor
THEN Order.Total = Rate(Order.Kind); Update(Order); Assert new Note(Text = "priced")
RULE "Cheap" IF Order.Total < 3 THEN Halt
RULE "Tell" IF Note.Text = "priced" THEN Tell(Order); Retract(Note)
"""
FACTS = {"Order": {"Kind": "a", "Total": 1}}


class Diary(Interceptor):
    def __init__(self, watches_matching=True):
        self.watches_matching, self.events, self.tests = watches_matching, [], []

    def values_given(self, values):
        self.events.append(("given", dict(values)))

    def fact_activity(self, activity, fact, members):
        self.events.append((activity, fact.type_name, fact.number, fact.members()))

    def condition_evaluated(self, rule, test, facts, left, right, result):
        self.tests.append((rule.name, test.text, [fact.number for fact in facts], left, right, result))

    def agenda_changed(self, added, rule, facts):
        self.events.append(("queued" if added else "dropped", rule.name))

    def rule_fired(self, rule, facts):
        self.events.append(("fired", rule.name, [fact.number for fact in facts]))

    def assigned(self, fact, member, old, new):
        self.events.append(("assigned", fact and fact.number, member, old, new))

    def action_called(self, name, arguments):
        self.events.append(("called", name))

    def function_returned(self, name, arguments, result):
        self.events.append(("returned", name, list(arguments), result))


@pytest.fixture
def ruleset():
    return Ruleset.parse(RULES, {"Rate": lambda kind: 7.5})


def test_it_hears_everything_in_order(ruleset):
    ruleset.run(FACTS, interceptor=(diary := Diary()))
    price = Decimal("7.5")
    assert diary.events == [
        ("assert", "Order", 1, {"Kind": "a", "Total": 1}),
        ("given", {"Floor": 5}),
        ("queued", "Price"),
        ("queued", "Cheap"),
        ("fired", "Price", [1]),
        ("returned", "Rate", ["a"], price),
        ("assigned", 1, "Total", 1, price),
        ("assert", "Note", 2, {"Text": "priced"}),
        ("update", "Order", 1, {"Kind": "a", "Total": price}),
        ("queued", "Tell"),
        ("dropped", "Cheap"),
        ("fired", "Tell", [2, 1]),
        ("called", "Tell"),
        ("retract", "Note", 2, {"Text": "priced"}),
    ]


def test_each_condition_comes_with_its_rule_facts_and_both_operands(ruleset):
    ruleset.run(FACTS, interceptor=(diary := Diary()))
    assert [test for test in diary.tests if test[0] == "Price"] == [
        ("Price", "Order.Total < Floor", [1], 1, 5, True),
        ("Price", "Order.Total < Floor", [1], Decimal("7.5"), 5, False),
    ]


def test_without_matching_it_hears_the_rest_and_the_result_is_the_same(ruleset):
    full, brief = Diary(), Diary(watches_matching=False)
    assert ruleset.run(FACTS, interceptor=full) == ruleset.run(FACTS, interceptor=brief) == ruleset.run(FACTS)
    assert brief.tests == []
    assert brief.events == [event for event in full.events if event[0] not in ("queued", "dropped")]


def test_every_append_is_an_assignment_however_long_the_list():
    text = "VALUE Seen: list of integer\nACTION Tell(list of integer)\nFACT T\n  N: integer\n"
    ruleset = Ruleset.parse(text + 'RULE "r" IF true THEN Append(Seen, T.N); Tell(Seen)')
    result = ruleset.run({"T": [{"N": n} for n in range(100)]}, interceptor=(diary := Diary(False)))
    lists = [list(range(length)) for length in range(1, 101)]
    assert [list(event[4]) for event in diary.events if event[0] == "assigned"] == lists
    assert [call["args"][0] for call in result.calls] == lists
    assert result.values == {"Seen": lists[-1]}
