"""How much a run does, counted in the steps that its limits count, so that no clock is needed."""

from unittest.mock import patch

import pytest
from lxml import etree

from engine.executor.limits import Guard
from engine.facts.xml import XmlMember
from rulewright import Limits, Ruleset

SIZE = 2000


def run_counting(text, facts):
    with patch.object(Guard, "check", autospec=True, return_value=0) as check:
        result = Ruleset.parse(text).run(facts, limits=Limits())
    return result, check.call_count


def rows(**members):
    return [{name: value(at) for name, value in members.items()} for at in range(SIZE)]


TYPES = "".join(f"FACT {name}\n  Id: integer\n  K: integer\n  Out: integer\n" for name in "ABC")
TYPES += "VALUE Total: integer DEFAULT 0\n"
FACTS = {name: rows(Id=int, K=lambda at: at % 2) for name in "ABC"}


@pytest.mark.parametrize(
    ("rules", "firings"),
    [
        pytest.param(
            'RULE "r" FOR A, B, C IF B.Id = C.Id AND C.Id = A.Id THEN A.Out = 1', SIZE, id="bad order"
        ),
        pytest.param(
            'RULE "r" FOR A, B, C IF A.K = B.K AND B.Id = C.Id AND C.Id = A.Id THEN A.Out = 1',
            SIZE,
            id="weak key",
        ),
        pytest.param('RULE "r" IF B.Id >= A.Id AND B.Id < A.Id + 1 THEN A.Out = 1', SIZE, id="band"),
        pytest.param('RULE "r" IF A.Id BETWEEN B.Id AND B.Id + 0.5 THEN A.Out = 1', SIZE, id="span"),
        pytest.param('RULE "r" IF NOT EXISTS(b: A WHERE b.Id > A.Id) THEN A.Out = 1', 1, id="greatest"),
        pytest.param('RULE "r" IF A.Id >= 0 AND B.Id >= 0 AND C.Id >= 0 THEN Halt', 1, id="first of many"),
        pytest.param(
            'RULE "sum" PRIORITY 1 IF SUM(A.Out FOR A) + MAX(A.Out FOR A) > 1000 THEN Halt\n'
            'RULE "set" IF A.Out IS NULL THEN A.Out = 1',
            1001,
            id="aggregates under change",
        ),
        pytest.param(
            'RULE "r" IF Total < 1000000 AND A.Id >= 0 THEN Total = Total + 1', SIZE, id="running total"
        ),
        pytest.param(
            'RULE "r" FOR B, A IF B.Id = 0 AND A.K = 0 AND A.Id <= B.K + 1 THEN B.K = B.K + 2; A.K = 1',
            SIZE // 2,
            id="shared budget",
        ),
        pytest.param('RULE "r" IF Total + A.K <= 5000 THEN Total = Total + A.K', SIZE, id="spending"),
        pytest.param('RULE "r" FOR A IF COUNT(C) < 9000 THEN Assert new C(Id = 0)', SIZE, id="quota"),
    ],
)
def test_work_follows_the_facts_and_not_their_square(rules, firings):
    result, steps = run_counting(TYPES + rules, FACTS)
    assert len(result.fired) == firings
    assert steps < 20 * SIZE


def test_constant_tests_cost_the_same_for_few_rules_and_many():
    def steps(count):
        rules = [
            f'RULE "{at}" IF A.K = 1 AND A.Id BETWEEN {at} AND {at}.5 THEN Halt\n' for at in range(count)
        ]
        return run_counting(TYPES + "".join(rules), {"A": {"Id": 3, "K": 1}})[1]

    assert steps(5) == steps(500)


HINTED = """
FACT Reading {}
  Sensor: integer
FACT Sensor {}
  Id: integer
  Faults: integer
  Seen: boolean
RULE "r" IF Reading.Sensor = Sensor.Id AND Sensor.Faults > 0 THEN Sensor.Seen = true
"""


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (("INSTANCES 2000", "INSTANCES 100"), ("INSTANCES 1", "INSTANCES 100000")),
        (("SELECTIVITY 100%", "SELECTIVITY 1%"), ("SELECTIVITY 1%", "SELECTIVITY 100%")),
    ],
)
def test_hints_change_the_work_and_not_the_result(right, wrong):
    sensors = [{"Id": at, "Faults": int(at == 7)} for at in range(100)]
    facts = {"Reading": rows(Sensor=lambda at: at % 100), "Sensor": sensors}
    (result, fewer), (same, more) = (run_counting(HINTED.format(*hints), facts) for hints in (right, wrong))
    assert result == same
    assert len(result.fired) == 20
    assert 2 * fewer < more


@pytest.mark.parametrize(
    ("path", "found"), [("Flags/Flag", "Flags/Flag/text()"), ("Flags/Flag/@n", "Flags/Flag/@n")]
)
def test_an_append_to_a_list_in_xml_does_not_write_the_list_again(path, found):
    ruleset = Ruleset.parse(
        f'FACT Order XML\n  Flags: list of integer AT "{path}" DEFAULT [7]\nFACT Line IN Order\n'
        'RULE "r" IF true THEN Append(Order.Flags, Position(Line))'
    )
    with patch.object(XmlMember, "write", autospec=True, side_effect=XmlMember.write) as write:
        [document] = ruleset.run(etree.fromstring(f"<Order>{'<Line/>' * 50}</Order>")).documents
    assert etree.fromstring(document).xpath(found) == ["7", *map(str, range(1, 51))]
    assert write.call_count == 1
