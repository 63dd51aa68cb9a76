from engine.analysis.outline import Outline
from engine.analysis.stepper import agenda_after, memory_after
from engine.analysis.tuning import Measure, Measurer, cacheable
from engine.facts.files import read_facts
from engine.language.checker import check_text
from engine.tracing.narrator import Narrator
from tests.browsing import EXAMPLES
from tests.tracing.recorded import Stored

ORDER_RULES = (EXAMPLES / "order/order.rules").read_text()


def orders():
    return Stored(ORDER_RULES, read_facts((EXAMPLES / "order/two-orders.json").read_bytes(), "orders"))


def test_a_total_is_traced_through_a_sum_back_to_the_input():
    answer = orders().why(1, "Total")
    assert [link.rule for link in answer.chain] == [
        "Total and due date",
        "Free shipping",
        "Add up the lines",
        "Bulk discount",
        "Price the line",
        "Price the line",
    ]
    inputs = {source.label: source.value for source in answer.inputs}
    assert inputs["Price of Line #1"] == "4.95"
    assert not any("Line #3" in label for label in inputs)


def test_the_writes_that_a_value_overwrote_are_listed():
    answer = orders().why(2, "Net")
    assert (answer.subject.value, answer.subject.step) == ("89.10", 4)
    assert [(write.value, write.step) for write in answer.overwritten] == [("99.00", 1)]


def test_a_value_can_be_asked_about_as_it_was_at_a_step():
    assert orders().why(2, "Net", step=3).subject.value == "99.00"


def test_a_new_fact_is_traced_to_the_firing_that_asserted_it():
    documents = [
        read_facts(path.read_bytes(), path.name) for path in sorted(EXAMPLES.glob("loan/approved/*"))
    ]
    [link] = Stored((EXAMPLES / "loan/loan.rules").read_text(), *documents).why(3).chain
    assert (link.rule, link.checks[0].working) == (
        "Evaluate income",
        "40000 / 225000 = 0.178, which is < 0.2",
    )


def test_a_long_chain_is_cut_short_and_says_so():
    answer = Stored(
        'FACT C\n  N: integer\nRULE "R" IF C.N < 200 THEN C.N = C.N + 1; Update(C)', {"C": {"N": 0}}
    ).why(1, "N")
    assert (answer.chain[0].step, len(answer.chain), answer.cut_short) == (200, 25, True)
    assert len(answer.overwritten) + answer.more_overwritten == 200


def test_the_stepper_shows_what_a_firing_changed_added_and_removed():
    history = orders().history
    [changed, *_] = memory_after(history, 7)[:5]
    assert [(each.name, each.before, each.after) for each in changed.members if each.changed] == [
        ("Shipping", "null", "0")
    ]
    agenda = agenda_after(history, 7)
    assert agenda.added == {("Total and due date", (1,))}
    assert agenda.removed == [("Standard shipping", (1,))]


def test_rules_feed_each_other_through_conditions_and_through_actions():
    outline = Outline(check_text(ORDER_RULES))
    fed = {rule.name: outline.fed_by(rule) for rule in outline.rules}
    assert fed["Price the line"] == {"Bulk discount": "Line.Net", "Add up the lines": "Line.Net"}
    assert fed["Free shipping"] == {"Total and due date": "Order.Shipping"}
    assert fed["Total and due date"] == {}


JOIN = """FACT A INSTANCES {}
  N: integer
  K: integer
FACT B INSTANCES {}
  N: integer
  K: integer
RULE "One" IF A.N > 5 AND A.K = B.K THEN Halt
RULE "Two" FOR other: A IF other.N > 5 THEN Halt
RULE "Three" IF B.N > 5 THEN Halt"""


def test_the_network_has_one_node_for_a_test_that_rules_share():
    outline = Outline(check_text(JOIN.format(1, 1)))
    tests = {node.title: node.sharers for node in outline.network(outline.rules).nodes if node.kind == "test"}
    assert tests == {"A.N > 5": 2, "B.N > 5": 1}


def test_the_network_shows_the_join_order_that_the_hints_led_to():
    outlines = [Outline(check_text(JOIN.format(*instances))) for instances in [(2, 9000), (9000, 2)]]
    assert [outline.join_order(outline.rules[0]) for outline in outlines] == [["A", "B"], ["B", "A"]]


def test_instances_and_selectivity_are_measured_over_runs():
    measurer = Measurer()
    for numbers in ([1, 9], [1, 2, 3, 4, 5, 9]):
        run = Stored(JOIN.format(1, 1), {"A": [{"N": number, "K": 0} for number in numbers]})
        measurer.add(run.history, run.probe)
    assert measurer.measures() == {"A": Measure(4, 0.25)}


def test_selectivity_counts_a_fact_that_passes_only_after_rules_changed_it():
    measurer, run = Measurer(), orders()
    measurer.add(run.history, run.probe)
    assert measurer.measures()["Order"] == Measure(2, 5 / 6)


def test_a_member_is_cacheable_only_where_no_rule_can_change_it_unseen():
    def names(action):
        text = f'FACT P CLASS\n  age: integer\n  name: text\n  grow()\nRULE "R" IF P.age > 1 THEN {action}'
        return [member.name for _, member in cacheable(check_text(text))]

    assert names("Halt") == ["age"]
    assert names("P.grow()") == names('P.name = "x"') == []


def test_facts_are_counted_by_type():
    narrator = orders().history.narrator
    assert narrator.facts((1, 2, 3, 4, 5)) == "Order #1, Line #1, Line #2, Order #2, Line #3"


def test_a_fact_after_the_gap_of_a_trace_is_given_no_wrong_place():
    narrator = Narrator(check_text(ORDER_RULES), {1: "Order", 2: "Line", 9: "Line"})
    assert narrator.facts((2, 5, 9)) == "Line #1, fact 5, Line (fact 9)"


PRICING = """
VALUE Base: decimal {}
VALUE Premium: decimal
VALUE Total: decimal
RULE "Load" IF Base != 0 THEN Premium = Base * 115% * 1.00
RULE "Tax" IF true THEN Total = Round(Premium * 1.12, 2)
"""


def test_a_calculation_is_worked_through():
    tax, load = Stored(PRICING.format(""), {"Base": 400}).why(0, "Total").chain
    assert [(each.value, each.formula, each.working) for each in (*load.made, *tax.made)] == [
        ("460.00", "Base * 115% * 1.00", "(400 * 1.15) * 1.00"),
        ("515.20", "Round(Premium * 1.12, 2)", "Round(460.00 * 1.12, 2)"),
    ]
    assert ([each.working for each in load.checks], tax.checks) == (["400 differs from 0"], [])


def test_a_sensitive_value_is_not_worked_through():
    chain = Stored(PRICING.format("SENSITIVE"), {"Base": 400}, masked=True).why(0, "Total").chain
    assert [each.working for link in chain for each in link.made] == ["", ""]
