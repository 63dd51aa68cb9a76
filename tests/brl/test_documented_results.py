"""What Microsoft's manual says that its engine does."""

import re

import pytest

from engine.errors import InputError, RunError
from engine.tracing.events import Level
from engine.tracing.export import classic_text
from tests.brl.markup import ALWAYS, Nodes, Objects, Rows, arithmetic, compare, control, el, policy, rule
from tests.brl.trips import found, order, run, text_of
from tests.tracing.recorded import CLOCK, Stored

ORDER, ITEMS, ITEM = Nodes("/Order"), Nodes("/Order/Items"), Nodes("/Order/Items/Item")
A, B = Objects("A"), Objects("B")
COUNTED = "<Status>New</Status><Items><Total>0</Total>{}</Items>".format(
    "".join(f"<Item><Count>{count}</Count></Item>" for count in (2, 5, 7))
)


def test_the_lowest_priority_has_the_last_word():
    xml = policy(
        [ORDER],
        rule("Ten", ALWAYS, ORDER("Discount", "int", 10)),
        rule("Fifteen", ALWAYS, ORDER("Discount", "int", 15), priority=10),
    )
    result = run(xml, order("<Discount>0</Discount>"))
    assert (result.fired, found(result, "Discount")) == (["Fifteen", "Ten"], ["10"])


@pytest.mark.parametrize(("update", "status"), [([], "New"), ([control("update", ITEMS)], "Needs approval")])
def test_a_condition_sees_a_total_only_after_an_update(update, status):
    xml = policy(
        [ORDER, ITEMS, ITEM],
        rule("Add", ALWAYS, ITEMS("Total", "int", arithmetic(ITEMS("Total"), "add", ITEM("Count"))), *update),
        rule(
            "Approval",
            compare(ITEMS("Total"), "greater than or equal to", 10),
            ORDER("Status", "string", "Needs approval"),
        ),
    )
    assert found(run(xml, order(COUNTED)), "Status | Items/Total") == [status, "14"]


@pytest.mark.parametrize(("quantity", "status"), [(400, "Approved"), (500, "Approved"), (700, "XYZ")])
def test_a_small_order_is_approved(quantity, status):
    small = compare(ORDER("Quantity"), "less than or equal to", 500)
    xml = policy([ORDER], rule("Approve", small, ORDER("Status", "string", "Approved")))
    result = run(xml, order(f"<Quantity>{quantity}</Quantity><Status>XYZ</Status>"))
    assert found(result, "Status") == [status]


@pytest.mark.parametrize(("purchases", "discount"), [([], "5"), ([{"Amount": 1100}], "15")])
def test_an_update_does_not_fire_again_a_rule_that_only_writes_to_the_fact(purchases, discount):
    def more(points):
        return ITEMS("Discount", "int", arithmetic(ITEMS("Discount"), "add", points))

    xml = policy(
        [ORDER, ITEMS, A],
        rule("Gold", el("predicate", ITEMS("Gold", "boolean")), more(5)),
        rule("Large", compare(A("get_Amount"), "greater than", 1000), more(10)),
        rule(
            "Senior",
            compare(ORDER("Age"), "greater than", 65),
            control("update", ITEMS),
            ITEMS("Gold", "boolean", True),
        ),
    )
    given = order("<Age>70</Age><Items><Gold>false</Gold><Discount>0</Discount></Items>")
    assert found(run(xml, given, {"A": purchases}), "Items/*") == ["true", discount]


def events(xml, *inputs):
    """Microsoft's events, except that all the input is asserted before the first test."""
    stored = Stored(text_of(xml), *inputs, level=Level.EVERYTHING)
    text = "".join(classic_text(stored.program, stored.trace, "Policy", "1", CLOCK))
    return " ".join(re.findall(r"(?:Operation: |Test Result: |RULE (?=FIRED))(\w+)", text))


ROWS = Rows("Accounts", connection=False)


@pytest.mark.parametrize(
    ("binding", "value", "given", "sequence"),
    [
        (A, A("get_Id"), {"A": {"Id": 100}}, "Assert True Add FIRED"),
        (ITEMS, ITEMS("Total"), order("<Items><Total>6</Total></Items>"), "Assert True Add FIRED"),
        (
            ROWS,
            ROWS("Due", "int"),
            {"Accounts": [{"Due": 5}] * 2},
            "Assert Assert True Add True Add FIRED FIRED",
        ),
    ],
)
def test_the_events_for_an_object_a_document_and_a_table(binding, value, given, sequence):
    assert events(policy([binding], rule("Test", compare(value, "greater than", 0))), given) == sequence


def test_the_events_of_an_update():
    xml = policy(
        [A, B],
        rule("Check", compare(B("stocked"), "equal", True), A("available", True), control("update", A)),
        rule("Ship", compare(A("available"), "equal", True), B("Ship")),
    )
    assert (
        events(xml, {"A": {}, "B": {"stocked": True}})
        == "Assert Assert True Add False FIRED Update True Add FIRED"
    )


IS_FIRST = compare(A("get_Id"), "equal", 1)


@pytest.mark.parametrize(
    "actions", [[A("set_Value", 20), control("update", A)], [B("set_Id", 2), control("assert", B)]]
)
def test_a_rule_that_refreshes_its_own_match_loops_until_the_loop_depth(actions):
    xml = policy([A, B], rule("Loop", IS_FIRST, *actions), configuration=[el("maxexecutionloopdepth", 50)])
    with pytest.raises(RunError, match=r"50 firings(?s:.*)Loop"):
        run(xml, {"A": {"Id": 1}, "B": {}})


def test_updating_a_fact_that_only_actions_name_does_not_loop():
    xml = policy([A, B], rule("Once", IS_FIRST, B("set_Id", 2), control("update", B)))
    assert run(xml, {"A": {"Id": 1}, "B": [{}, {}]}).facts["B"] == [{"Id": 2}, {"Id": 2}]


def test_a_waiting_rule_fires_although_an_assignment_made_its_condition_false():
    xml = policy(
        [A], rule("Change", IS_FIRST, A("set_Id", 2), priority=1), rule("Wait", IS_FIRST, A("set_Value", 1))
    )
    assert run(xml, {"A": {"Id": 1}}).fired == ["Change", "Wait"]


@pytest.mark.parametrize(
    "stop",
    [control("retract", A), control("retractbytype", A), el("clear"), el("halt", clearAgenda=True)],
)
def test_a_control_function_acts_after_the_other_actions_and_stops_what_waits(stop):
    xml = policy(
        [A, ORDER],
        rule("Stop", IS_FIRST, stop, ORDER("Seen", "int", A("get_Id")), priority=1),
        rule("Later", IS_FIRST, ORDER("Seen", "int", 9)),
    )
    result = run(xml, {"A": {"Id": 1}}, order("<Seen/>"))
    assert (result.fired, found(result, "Seen")) == (["Stop"], ["1"])


def test_retracting_the_document_retracts_what_was_selected_from_it():
    whole = Nodes("/")
    xml = policy(
        [whole, ITEM],
        rule("Drop", ALWAYS, control("retract", whole), priority=1),
        rule("Count", ALWAYS, ITEM("Count", "int", 0)),
    )
    assert run(xml, order(COUNTED)).fired == ["Drop"]


def test_a_type_in_one_branch_of_an_or_must_be_there():
    either = el("or", IS_FIRST, compare(B("get_Id"), "equal", 1))
    xml = policy([A, B], rule("Either", either, A("set_Value", 1)))
    assert run(xml, {"A": {"Id": 1}}).fired == []
    assert run(xml, {"A": {"Id": 1}, "B": {"Id": 1}}).fired == ["Either"]


def test_two_instances_of_a_type_take_every_pair():
    other = Objects("A", instance=1)
    xml = policy([A, other], rule("Pair", compare(A("get_Id"), "less than or equal to", other("get_Id"))))
    assert len(run(xml, {"A": [{"Id": 1}, {"Id": 2}]}).fired) == 3


def test_two_selectors_form_a_cross_product():
    xml = policy(
        [ITEMS, ITEM], rule("Big", compare(ITEM("Count"), "greater than", 5), ITEMS("Big", "int", 1))
    )
    given = order("".join(f"<Items><Item><Count>{count}</Count></Item></Items>" for count in (1, 9)))
    assert found(run(xml, given), "Items/Big") == ["1", "1"]


def test_of_repeated_nodes_the_first_counts():
    xml = policy(
        [ORDER], rule("Tag", compare(ORDER("Tag", "string"), "equal", "a"), ORDER("Tag", "string", "c"))
    )
    assert found(run(xml, order("<Tag>a</Tag><Tag>b</Tag>")), "Tag") == ["c", "b"]
    assert run(xml, order("<Tag>b</Tag><Tag>a</Tag>")).fired == []


def test_a_write_shows_in_every_fact_that_reaches_the_node():
    xml = policy(
        [ORDER, ITEM],
        rule("Add", ALWAYS, ITEM("../Total", "int", arithmetic(ITEM("../Total"), "add", ITEM("Count")))),
        rule("Copy", ALWAYS, ORDER("Status", "string", ORDER("Items/Total")), priority=-1),
    )
    assert found(run(xml, order(COUNTED)), "Status | Items/Total") == ["14", "14"]


def test_a_selector_may_end_at_a_leaf_or_an_attribute():
    tag, code = Nodes("/Order/Tag"), Nodes("/Order/@code")
    xml = policy(
        [tag, code],
        rule("Tags", compare(tag(".", "string"), "equal", "b"), tag(".", "string", "c")),
        rule("Code", compare(code(".", "string"), "equal", "x"), code(".", "string", "y")),
    )
    assert found(run(xml, order("<Tag>a</Tag><Tag>b</Tag>", 'code="x"')), "@code | Tag") == ["y", "a", "c"]
    assert run(xml, order("<Tag>a</Tag>")).fired == []


def test_a_missing_node_that_a_condition_reads_is_an_error():
    with pytest.raises(InputError, match="Quantity"):
        run(policy([ORDER], rule("Any", compare(ORDER("Quantity"), "equal", 1))), order(""))


def test_a_disabled_rule_asks_nothing_of_the_input():
    xml = policy([ORDER], rule("Off", compare(ORDER("Quantity"), "equal", 1), active=False))
    assert run(xml, order("")).fired == []
