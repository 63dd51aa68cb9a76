"""RULEWRIGHT_SEEDS=5000 tries that many rulesets, and RULEWRIGHT_SEEDS=17:18 only number 17."""

import os
from collections import Counter

import pytest

from engine.language.checker import check_text
from engine.translator.machine import Machine
from engine.translator.plans import Mode
from tests.matching.comparing import disagreement, report
from tests.matching.naive import NaiveRun
from tests.matching.random_rulesets import Host, random_case

SEEDS = range(*map(int, os.environ.get("RULEWRIGHT_SEEDS", "300").split(":")))
BATCH = 25


@pytest.mark.parametrize("start", range(0, len(SEEDS), BATCH))
def test_the_engine_fires_what_the_naive_matcher_fires(start):
    for seed in SEEDS[start : start + BATCH]:
        case = random_case(seed)
        assert disagreement(case) is None, f"seed {seed}, {report(case)}"


def test_the_random_rulesets_reach_the_hard_parts_of_the_language():
    reached = Counter()
    for case in map(random_case, range(300)):
        run = NaiveRun(check_text(case.text), case.facts, Host().functions)
        reached.update(name for name, times in run.seen.items() if times)
        reached["fired and ended well"] += bool(run.firings) and run.error is None
    assert reached["fired and ended well"] > 120
    assert reached["stale"] > 0
    for part in ("chained", "fired again", "dropped", "locked out"):
        assert reached[part] > 15, part


def test_the_random_rulesets_reach_each_way_of_running_a_rule():
    reached = Counter()
    for case in map(random_case, range(150)):
        network = Machine(check_text(case.text), Mode()).network
        for plan in network.plans:
            joins, walks = bool(plan.driver.join.steps), plan.walks(network.effects)
            reached["fires in its join's loops"] += joins and walks
            reached["joins, then fires"] += plan.uninterrupted and not walks
            reached["has one turn, with breaks"] += plan.settled and not plan.uninterrupted
            reached["is fed before its one turn"] += plan.settled and plan.driver.reseeded
            reached["is tested as a range changes"] += plan.driver.quick_to_test
    assert min(reached.values()) >= 10, reached
