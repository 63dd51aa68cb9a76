import gc
import weakref
from dataclasses import dataclass

import pytest
from lxml import etree

from rulewright import InputError, Ruleset, RunError

STOCK = """
VALUE Floor: integer DEFAULT 5
FACT Item
  Sku: text
  Count: integer
  Low: boolean DEFAULT false
FACT Sale
  Sku: text
  Count: integer
ACTION Reorder(text)
RULE "Sell" PRIORITY 1 IF Sale.Sku = Item.Sku THEN Item.Count = Item.Count - Sale.Count; Retract(Sale)
RULE "Low" IF Item.Count < Floor THEN Item.Low = true; Reorder(Item.Sku)
"""


@pytest.fixture
def session():
    return Ruleset.parse(STOCK).session()


def test_each_fire_reports_only_its_own_firings_and_keeps_its_picture(session):
    session.assert_fact("Item", {"Sku": "a", "Count": 8})
    results = []
    for _ in range(3):
        session.assert_fact({"Sale": {"Sku": "a", "Count": 2}})
        results.append(session.fire())
    assert [result.fired for result in results] == [["Sell"], ["Sell", "Low"], ["Sell"]]
    assert [result.facts["Item"][0]["Count"] for result in results] == [6, 4, 2]
    assert results[1].calls == [{"action": "Reorder", "args": ["a"]}]
    assert results[2].as_dict()["retracted"] == {"Sale": [{"Sku": "a", "Count": 2}]}


def test_an_early_result_stays_right_after_many_changes(session):
    item = session.assert_fact("Item", {"Sku": "a", "Count": 1000})
    first = session.fire()
    for count in range(999, 500, -1):
        session.update(item, {"Count": count})
        last = session.fire()
    assert (first.facts["Item"][0]["Count"], last.facts["Item"][0]["Count"]) == (1000, 501)


def test_update_refreshes_and_retract_withdraws(session):
    item, other = session.assert_fact({"Item": [{"Sku": "a", "Count": 1}, {"Sku": "b", "Count": 1}]})
    session.retract(other)
    assert (session.fire().fired, session.fire().fired) == (["Low"], [])
    session.update(item)
    result = session.fire()
    assert (result.fired, [each["Sku"] for each in result.facts["Item"]]) == (["Low"], ["a"])


def test_a_new_value_is_published(session):
    session.assert_fact("Item", {"Sku": "a", "Count": 8})
    assert session.fire().fired == []
    session.assert_fact({"floor": "10"})
    result = session.fire()
    assert (result.fired, result.values) == (["Low"], {"Floor": 10})


def test_refused_input_changes_nothing(session):
    item = session.assert_fact("Item", {"Sku": "a", "Count": 8})
    with pytest.raises(InputError, match="Sale #2, Count"):
        session.assert_fact({"Sale": [{"Sku": "a", "Count": 7}, {"Sku": "a", "Count": "many"}]})
    with pytest.raises(InputError, match="Count: expected a whole number"):
        session.update(item, {"Sku": "b", "Count": 0.5})
    with pytest.raises(InputError, match="Did you mean Count"):
        session.update(item, {"Cuont": 1})
    result = session.fire()
    assert (result.fired, result.facts) == ([], {"Item": [{"Sku": "a", "Count": 8, "Low": False}]})


def test_a_handle_works_only_in_its_own_session_and_while_its_fact_is_there(session):
    item = session.assert_fact("Item", {"Sku": "a", "Count": 8})
    with pytest.raises(InputError, match="not in this session"):
        Ruleset.parse(STOCK).session().update(item)
    session.retract(item)
    with pytest.raises(InputError, match="not in this session"):
        session.retract(item)


def test_a_required_value_is_asked_for_at_the_first_fire():
    session = Ruleset.parse(STOCK.replace(" DEFAULT 5", "")).session()
    with pytest.raises(InputError, match="Floor: it is missing"):
        session.fire()
    session.assert_fact({"Floor": 1})
    assert session.fire().values == {"Floor": 1}


def test_a_session_that_stopped_inside_a_block_refuses_to_go_on():
    session = Ruleset.parse(STOCK, {"Reorder": lambda sku: 1 / 0}).session()
    session.assert_fact("Item", {"Sku": "a", "Count": 1})
    with pytest.raises(RunError, match="ZeroDivisionError"):
        session.fire()
    with pytest.raises(RunError, match="start a new one"):
        session.fire()


def test_a_halted_session_goes_on_at_the_next_fire():
    session = Ruleset.parse('FACT T\n  N: integer\nRULE "One" IF T.N > 0 THEN Halt').session()
    session.assert_fact({"T": [{"N": 1}, {"N": 2}]})
    results = [session.fire() for _ in range(3)]
    assert [(each.fired, each.halted) for each in results] == [(["One"], True), (["One"], True), ([], False)]


def test_each_fire_reads_the_clock():
    session = Ruleset.parse(
        'FACT Task\n  Due: date\nRULE "Late" IF Task.Due < Today() THEN Retract(Task)'
    ).session()
    session.assert_fact("Task", {"Due": "2030-01-01"})
    assert [session.fire(now=day).fired for day in ("2029-12-31", "2030-01-02")] == [[], ["Late"]]


def test_a_document_is_listed_while_one_of_its_facts_is_there():
    session = Ruleset.parse('FACT Doc XML\n  N: integer\nRULE "r" IF Doc.N < 2 THEN Doc.N = 2').session()
    handle = session.assert_fact(etree.fromstring("<Doc><N>1</N></Doc>"))
    assert session.fire().documents == ["<Doc><N>2</N></Doc>"]
    session.retract(handle)
    assert session.fire().documents == []


@dataclass(eq=False)
class Reading:
    level: int


READINGS = """
FACT Reading CLASS
  level: integer CACHED
ACTION Alarm()
RULE "Pair" GROUP "g" FOR a: Reading, b: Reading
IF a.level > b.level AND COUNT(c: Reading WHERE c.level > a.level - b.level) >= 0 THEN Alarm()
"""


def test_an_object_is_its_own_handle():
    session = Ruleset.parse(READINGS, classes=[Reading]).session()
    first, second = Reading(1), Reading(1)
    session.assert_fact(first)
    session.assert_fact(second)
    second.level = 2
    assert session.fire().fired == []
    session.update(second)
    assert session.fire().fired == ["Pair"]


def test_retracted_facts_are_let_go():
    session = Ruleset.parse(READINGS, classes=[Reading]).session()
    session.assert_fact(Reading(0))
    gone = []
    for level in range(1, 300):
        session.assert_fact(reading := Reading(level))
        assert session.fire().fired == ["Pair"]
        session.retract(reading)
        gone.append(weakref.ref(reading))
    gc.collect()
    assert not any(reference() for reference in gone[:200])


def test_a_fact_that_holds_itself_is_refused_and_the_session_goes_on():
    session = Ruleset.parse('FACT T\n  N: integer\nRULE "r" IF T.N = 1 THEN T.N = 2').session()
    endless = {"N": 1}
    endless["itself"] = endless
    with pytest.raises(InputError, match="holds itself"):
        session.assert_fact("T", endless)
    session.assert_fact("T", {"N": 1})
    assert session.fire().facts == {"T": [{"N": 2}]}
