from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone

from composer.services import drafts
from composer.services.errors import Refused
from engine.errors import RulesError
from engine.tracing.events import Level
from tracking import retention
from tracking.execution import execute
from tracking.figures import figures
from tracking.inspection import Inspection
from tracking.models import FiredRule, Policy, Record, Run
from tracking.search import ANY_ERROR, DRAFT, Criteria, find_runs

DIVIDE = """VALUE N: integer
VALUE Out: decimal
RULE "Stop" IF N = 99 THEN Halt
RULE "Mark" IF true THEN Out = 0
RULE "Divide" IF N < 10 THEN Out = 1 / N"""


def run_each(ruleset, *numbers):
    return [execute(ruleset, [{"N": number}], caller="test").run for number in numbers]


def test_a_run_keeps_who_ran_what_on_what(run_example, ada):
    run = Run.objects.get(pk=run_example("loan", "approved/*", correlation_id="app-1").pk)
    assert (run.version, run.caller, run.correlation_id, run.outcome, run.firings) == (
        1,
        "ada",
        "app-1",
        "completed",
        2,
    )
    inspection = Inspection(run, ada)
    assert inspection.inputs[1].findtext("Price") == "225000"
    assert inspection.result["calls"] == [{"action": "SendApprovalLetter", "args": ["Applicant A"]}]
    assert inspection.clock == run.started_at
    assert len(run.record.recording) + len(run.record.events) < 1000


def test_each_way_of_ending_is_recorded_and_a_failed_run_keeps_its_trace(make_ruleset, ada):
    runs = run_each(make_ruleset(DIVIDE), 2, 99, 0, "x")
    assert [run.outcome for run in runs] == ["completed", "halted", "failed", "refused"]
    failed = Inspection(runs[2], ada)
    assert failed.error.startswith('Rule "Divide"')
    assert [firing.rule for firing in failed.history().firings] == ["Mark", "Divide"]


def test_what_cannot_begin_records_nothing(make_ruleset):
    with pytest.raises(RulesError):
        run_each(make_ruleset('RULE "R" IF Nothing THEN Halt', "Broken"), 1)
    ruleset = make_ruleset(DIVIDE)
    with pytest.raises(Refused, match="correlation id"):
        execute(ruleset, [], caller="test", correlation_id="a\0b")
    ruleset.archived = True
    with pytest.raises(Refused, match="archived"):
        run_each(ruleset, 1)
    assert not Run.objects.exists()


def test_a_draft_run_is_explained_by_the_rules_as_they_were(make_ruleset, ada):
    ruleset = make_ruleset(DIVIDE)
    [run] = run_each(ruleset, 20)
    drafts.replace(ruleset, DIVIDE.replace("N < 10", "N < 30"), ada)
    assert Inspection(run, ada).rule_text("Divide") == 'RULE "Divide" IF N < 10 THEN Out = 1 / N'


def test_what_the_level_left_out_is_replayed(make_ruleset, ada):
    ruleset = make_ruleset(DIVIDE)
    Policy.objects.create(ruleset=ruleset, level=Level.OUTCOME)
    inspection = Inspection(*run_each(ruleset, 2), ada)
    assert (inspection.trace().events, inspection.replayed) == ([], False)
    assert (inspection.history().steps, inspection.replayed) == (2, True)


def test_storing_a_run_takes_the_same_few_statements_however_many_events_it_has(
    run_example, django_assert_max_num_queries
):
    ruleset = run_example("order", "*.json").ruleset
    order = {
        "Placed": "2026-01-01",
        "ship": {"country": "DE"},
        "lines": [{"Sku": "A", "Quantity": 1, "Price": 1}] * 200,
    }
    with django_assert_max_num_queries(5):
        assert execute(ruleset, [{"Order": order}], caller="test", version=ruleset.live).run.firings > 200


def test_runs_are_found_by_each_filter_and_by_several(run_example):
    approved = run_example("loan", "approved/*", correlation_id="a")
    declined = run_example("loan", "declined/*", correlation_id="a", version=None)
    refused = run_example("loan", "../discounts/gold*")
    order = run_example("order", "*.json")
    loan = approved.ruleset
    for criteria, expected in [
        (Criteria(), [order, refused, declined, approved]),
        (Criteria(loan, "1"), [refused, approved]),
        (Criteria(loan, DRAFT), [declined]),
        (Criteria(outcome=ANY_ERROR), [refused]),
        (Criteria(since=declined.started_at, until=order.started_at), [refused, declined]),
        (Criteria(rule="Evaluate income"), [approved]),
        (Criteria(loan, DRAFT, rule="Evaluate income"), []),
        (Criteria(loan, correlation_id="a"), [declined, approved]),
        (Criteria(order.ruleset, correlation_id="a"), []),
        (Criteria(correlation_id="a", rule="Evaluate income", outcome="completed"), [approved]),
    ]:
        assert find_runs(criteria, 10) == expected, criteria


@pytest.mark.parametrize("rule", ["", "Mark"])
def test_pages_neither_skip_nor_repeat_runs_of_the_same_instant(make_ruleset, monkeypatch, rule):
    ruleset, instant = make_ruleset(DIVIDE), timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: instant)
    runs = run_each(ruleset, 1, 2, 3, 4, 5)[::-1]
    assert find_runs(Criteria(rule=rule), 2) == runs[:2]
    assert find_runs(Criteria(rule=rule), 9, (instant, runs[1].pk)) == runs[2:]


def test_the_dashboard_counts_runs_errors_firings_and_refirings(make_ruleset):
    ruleset = make_ruleset('FACT C\n  N: integer\nRULE "Count" IF C.N < 3 THEN C.N = C.N + 1; Update(C)')
    for start in (0, 2, "x"):
        execute(ruleset, [{"C": {"N": start}}], caller="test")
    for days in (1, 7):
        found = figures(ruleset, days, with_drafts=True)
        assert (found.total.runs, found.total.errors, sum(slot.runs for slot in found.slots)) == (3, 1, 3)
        assert [(rule.name, rule.runs, rule.firings, rule.refirings) for rule in found.rules] == [
            ("Count", 2, 4, 2)
        ]
    median = sorted(Run.objects.values_list("microseconds", flat=True))[1]
    assert found.total.median == pytest.approx(median, rel=0.1)
    assert figures(ruleset, 7, with_drafts=False).total.runs == 0


def aged(runs, days):
    Run.objects.filter(pk__in=[run.pk for run in runs]).update(started_at=timezone.now() - timedelta(days))
    return runs


def test_only_old_runs_of_a_ruleset_with_an_age_are_deleted_and_in_batches(make_ruleset, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    limited, unlimited, unset = (make_ruleset(DIVIDE, name) for name in "abc")
    Policy.objects.bulk_create([Policy(ruleset=limited, keep_days=30), Policy(ruleset=unlimited)])
    aged(run_each(limited, 1, 2, 3), 31)
    kept = aged(run_each(limited, 1), 29) + aged(run_each(unlimited, 1) + run_each(unset, 1), 9000)
    assert retention.prune_batch() == 2
    call_command("prune_runs", stdout=(output := StringIO()))
    assert output.getvalue() == "Deleted 1 run.\n"
    assert set(Run.objects.all()) == set(kept)
    assert (Record.objects.count(), FiredRule.objects.count()) == (3, 6)


def test_an_age_that_would_delete_runs_needs_the_permission_and_a_confirmation(
    make_ruleset, client, ada, ben
):
    ruleset = make_ruleset(DIVIDE)
    aged(run_each(ruleset, 1), 40)
    address, chosen = f"/rulesets/{ruleset.slug}/recording/", {"level": 3, "keep_days": 30}
    client.force_login(ben)
    assert client.post(address, chosen).status_code == 403
    client.force_login(ada)
    assert "This will delete 1 run for good" in client.post(address, chosen).text
    assert not Policy.objects.exists()
    client.post(address, chosen | {"confirmed": 30})
    assert Policy.objects.values("level", "keep_days").get() == chosen
    assert "30 days" in ruleset.audit.first().after
