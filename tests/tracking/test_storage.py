"""A run's rows, which each database takes in its own way."""

import pytest

from tracking.execution import execute
from tracking.models import FiredRule, Record, RuleTally, Run, RunTally, rule_key

NAMES = ["100% of %(rules)s?", "O'Neil \\\\ größer 😀", *(f"Rule {number}" for number in range(300))]
TEXT = "FACT N\n" + "".join(f'RULE "{name}" FOR n: N IF true THEN Done = true\n' for name in NAMES)


def test_each_rule_is_filed_and_counted_under_its_own_name(make_ruleset):
    ruleset = make_ruleset("VALUE Done: boolean\n" + TEXT)
    runs = [execute(ruleset, [facts], caller="it's %s") for facts in ({"N": [{}]}, {}, {"N": [{}]})]
    fired = runs[0].result.fired
    assert len(fired) == len(NAMES)
    assert set(RuleTally.objects.values_list("rule", "runs", "firings")) == {(name, 2, 2) for name in fired}
    assert set(FiredRule.objects.values_list("run", "rule_key")) == {
        (each.run.pk, rule_key(name)) for each in runs[::2] for name in fired
    }
    assert list(Run.objects.order_by("pk").values_list("firings", "caller")) == [
        (count, "it's %s") for count in (len(NAMES), 0, len(NAMES))
    ]
    assert sum(RunTally.objects.values_list("runs", flat=True)) == Record.objects.count() == 3


def test_a_failure_while_storing_leaves_nothing_of_the_run(transactional_db, loan):
    with pytest.raises(ZeroDivisionError):
        execute(loan, [{}], caller="test", while_storing=lambda sql, run: 1 / 0)
    assert [table for table in (Run, Record, RunTally) if table.objects.exists()] == []
