"""What a finding states as certain is tried against real runs."""

import os
from contextlib import suppress

from engine.errors import RulewrightError
from engine.language.checker import check_text
from engine.language.parser import parse
from engine.lints.findings import apply_fix
from engine.lints.review import review
from engine.ruleset import Ruleset
from tests.matching.random_rulesets import Host, random_case

SEEDS = range(*map(int, os.environ.get("RULEWRIGHT_SEEDS", "200").split(":")))


def test_a_rule_that_can_never_fire_does_not_and_every_fix_leaves_valid_rules():
    dead_rules = fixes = 0
    for seed in SEEDS:
        case = random_case(seed)
        findings = review(parse(case.text).declarations).findings
        dead = {
            each.subject for each in findings if "never fire" in each.message or each.code == "endless-loop"
        }
        dead_rules += len(dead)
        with suppress(RulewrightError):
            result = Ruleset.parse(case.text, functions=Host().functions).run(case.facts)
            assert result.halted or dead.isdisjoint(result.fired), f"seed {seed}"
        for finding in findings:
            if finding.fix:
                check_text(apply_fix(case.text, finding.fix))
                fixes += 1
    assert dead_rules > 10 and fixes > 50
