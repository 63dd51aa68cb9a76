"""Backtests on the server."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from composer.services import versions
from tests.browsing import EXAMPLES
from tests.service.samples import HOST
from tests.trials.conftest import SSN
from tracking.backtests import running
from tracking.backtests.models import Backtest, BacktestFile, ChangedCase
from tracking.batches import running as batches
from tracking.batches.models import KEPT
from tracking.execution import execute
from tracking.jobs.queue import Claim
from tracking.jobs.running import drain
from tracking.models import Run
from tracking.testing import services

PAGE, API = "/rulesets/loan/backtests/", "/api/rulesets/loan/backtests/"


@pytest.fixture
def loosened(live_loan, apply, rewrite):
    """Three runs, of which the draft approves one more."""
    for income in (40000, 50000, 90000):
        apply(income)
    rewrite(live_loan, "< 0.2", "< 0.25")
    return live_loan


def finished(ruleset, user, count=100):
    backtest = running.start_on_runs(ruleset, user, count)
    drain()
    return Backtest.objects.get(pk=backtest.pk)


def test_the_api_tells_what_changes_and_no_action_is_performed(
    loosened, api, settings, tmp_path, monkeypatch
):
    settings.HOST_MODULES = [HOST]
    monkeypatch.setenv("RULEWRIGHT_HOST_MODULES", HOST)
    monkeypatch.setenv("LETTERS", str(tmp_path / "letters"))
    url = f"{API}{api.post(API, {}, format='json').json()['id']}/"
    drain()
    report = api.get(url).json()
    assert (report["state"], report["compared"], report["changed"]) == ("done", 3, 1)
    approved = next(each for each in report["outputs"] if each["name"] == "Application.Approved")
    assert (approved["live_total"], approved["draft_total"], approved["moves"]) == (1, 2, {"false → true": 1})
    assert [(each["name"], each["fired_draft"]) for each in report["rules"]] == [
        ("Evaluate credit rating", 2),
        ("Evaluate income", 2),
    ]
    [case] = api.get(f"{url}cases/", {"only": approved["key"]}).json()["results"]
    assert case["differences"][0] == {"subject": "Application.Approved", "live": "false", "draft": "true"}
    assert api.get(f"{url}cases/", {"only": "rule:Other"}).json()["count"] == 0
    assert (Run.objects.count(), (tmp_path / "letters").exists()) == (3, False)


def test_it_takes_the_latest_runs_and_can_leave_out_trials(loosened, ada):
    execute(loosened, [], caller="ada")
    backtest = running.start_on_runs(loosened, ada, 2, with_trials=False)
    execute(loosened, [], caller="later", version=loosened.live)
    drain()
    tally = Backtest.objects.get(pk=backtest.pk).tally
    assert (tally.compared, tally.changed, tally.fired_live) == (2, 1, {})


def test_runs_of_an_earlier_version_are_compared_with_the_live_one(loosened, ada, rewrite):
    versions.publish(loosened, ada)
    rewrite(loosened, "< 0.25", "< 0.2")
    assert finished(loosened, ada).tally.outputs["boolean:Application.Approved"].moves == {"true → false": 1}


def test_a_file_is_compared_row_by_row_and_then_forgotten(live_loan, signed_in, rewrite):
    rewrite(live_loan, "< 0.2", "< 0.3")
    content = (EXAMPLES / "loan" / "applicants.csv").read_bytes() + b"D,1,lots,5,West\n"
    url = signed_in.post(PAGE, {"file": SimpleUploadedFile("may.csv", content)}).url
    drain()
    assert "row 5: Income: expected a number" in signed_in.get(url).text
    case = ChangedCase.objects.get()
    assert (str(case), BacktestFile.objects.count()) == ("Row 3", 0)
    assert "Applicant B" in signed_in.get(f"{url}cases/{case.pk}/").text


def test_what_cannot_start_says_why(loan, signed_in, ada, rewrite):
    assert "Nothing to compare with" in signed_in.post(PAGE, {"runs": 5}).text
    versions.publish(loan, ada)
    assert "no such runs" in signed_in.post(PAGE, {"runs": 5}).text
    answer = signed_in.post(PAGE, {"file": SimpleUploadedFile("a.csv", b"Name,SSN,Incme,Price\n")})
    assert "The live version cannot read a.csv: the rules need Application.Income" in answer.text
    rewrite(loan, "Property.Price", "Property.Prize")
    assert "Did you mean Price?" in signed_in.post(PAGE, {"runs": 5}).text
    assert not Backtest.objects.exists()


def test_cancelling_stops_it_and_keeps_what_it_found(live_loan, apply, ada, monkeypatch):
    for _ in range(60):
        apply(1)
    report = running._report

    def report_and_cancel(backtest, *others):
        goes_on = report(backtest, *others)
        running.cancel(Backtest.objects.get())
        return goes_on

    monkeypatch.setattr(running, "_report", report_and_cancel)
    backtest = finished(live_loan, ada)
    assert backtest.state == "cancelled"
    assert 0 < backtest.tally.cases < 60


def test_only_its_owner_or_a_publisher_ends_it(loosened, user_in, client, ben):
    url = running.start_on_runs(loosened, user_in("runner"), 1).get_absolute_url()
    client.force_login(user_in("author"))
    assert client.post(url).status_code == 403
    client.force_login(ben)
    client.post(url, {"delete": ""})
    drain()
    assert not Backtest.objects.exists()


def test_after_a_crash_it_starts_again_and_in_time_it_is_deleted(loosened, ada):
    backtest = finished(loosened, ada)
    Backtest.objects.update(state="running")
    job = Claim(str(backtest.pk), b"", 2)
    assert running.run_backtest.handler(job) == (backtest.started_at + KEPT).timestamp()
    assert ChangedCase.objects.count() == 1
    Backtest.objects.update(started_at=backtest.started_at - KEPT)
    assert running.run_backtest.handler(job) is None
    assert not ChangedCase.objects.exists()


def test_a_case_goes_with_its_run(loosened, ada):
    finished(loosened, ada)
    Run.objects.all().delete()
    assert not ChangedCase.objects.exists()


UNMARKED = (" SENSITIVE", "")


@pytest.mark.parametrize(
    "edit",
    [
        ("(Application.Name)", "(Application.SSN)", *UNMARKED),
        ("  Application.Approved = true", "  Application.Name = Application.SSN", *UNMARKED),
        (
            "  Name: text",
            '  Name: text AT "SSN"',
            "  SSN: text SENSITIVE\n",
            "",
            "Application.SSN = CreditRating.SSN AND",
            "",
        ),
        ("SSN: text SENSITIVE", "SSN: integer"),
        ("Application.Approved = true", "Application.Income = Number(Application.SSN)", *UNMARKED),
    ],
)
def test_no_draft_brings_a_recorded_secret_to_light(loosened, ada, ben, client, rewrite, edit):
    """Not even once the mark has gone from the live version too."""
    rewrite(loosened, *UNMARKED)
    versions.publish(loosened, ben)
    versions.copy_to_draft(loosened.versions.get(number=1), ben)
    rewrite(loosened, *edit)
    backtest = finished(loosened, ben)
    page, api = backtest.get_absolute_url(), f"{API}{backtest.pk}/"
    urls = [page, api, f"{api}cases/"]
    urls += [f"{page}cases/{case.pk}/?why={n}" for case in backtest.cases.all() for n in range(case.how_many)]
    for user, sees in ((ada, True), (ben, False)):
        client.force_login(user)
        answers = [client.get(url) for url in urls]
        assert {answer.status_code for answer in answers} == {200}
        assert any(SSN in answer.text for answer in answers) == sees


def test_totals_of_a_sensitive_number_are_hidden(make_ruleset, ada, ben, client, rewrite):
    text = 'VALUE Pay: decimal SENSITIVE\nVALUE Bonus: decimal\nRULE "Bonus" IF true THEN Bonus = Pay * 2'
    versions.publish(ruleset := make_ruleset(text, "Loan"), ada)
    execute(ruleset, [{"Pay": 111}], caller="hr")
    rewrite(ruleset, "* 2", "* 7")
    client.force_login(ben)
    [bonus] = client.get(f"{API}{finished(ruleset, ben).pk}/").json()["outputs"]
    assert (bonus["changed"], bonus["masked"], bonus["draft_total"], bonus["bands"]) == (1, True, None, [])


def test_rules_that_use_a_vocabulary_run_in_batches_backtests_and_tests(make_ruleset, ada, rewrite):
    versions.publish(make_ruleset('VOCABULARY "Shop"\nCONST Rate = 2', "Shop"), ada)
    text = 'USE "Shop" VERSION 1\nVALUE N: integer\nVALUE M: integer\nRULE "M" IF true THEN M = N * Rate'
    versions.publish(ruleset := make_ruleset(text), ada)
    services.add_from_run(execute(ruleset, [{"N": 3}], caller="x").run, ada)
    rewrite(ruleset, "N * Rate", "N + Rate")
    batch = batches.start(ruleset, None, ada, "a.csv", b"N\n3\n", "csv")
    assert finished(ruleset, ada).tally.outputs["number:M"].draft_total == 5
    batch.refresh_from_db()
    assert batch.preview[1][:2] == ["3", "5"]
    assert services.look_at(ruleset.saved_tests.get(), ada).failures == ["M is 5, not 6."]


def test_a_table_counts_as_one_rule_and_its_rows_explain_a_case(make_ruleset, ada, rewrite, signed_in):
    text = 'VALUE N: integer\nVALUE M: text\nTABLE "T" FIRST\n| IF N | THEN M |\n| 1 | "a" |\n| any | "b" |\n'
    versions.publish(ruleset := make_ruleset(text), ada)
    for number in (1, 2, 3):
        execute(ruleset, [{"N": number}], caller="x")
    rewrite(ruleset, "| 1 |", '| 2 | "c" |\n| 1 |')
    backtest = finished(ruleset, ada)
    assert (backtest.tally.changed_by, backtest.tally.outputs["value:M"].moves) == (
        {"T": 1},
        {'"b" → "c"': 1},
    )
    page = signed_in.get(f"{backtest.get_absolute_url()}cases/{backtest.cases.get().pk}/").text
    assert (page.count("T, row 2"), page.count("T, row 1"), "Did not fire" in page) == (1, 1, False)


def test_a_case_says_why_a_rule_passed_over_one_fact_of_several(make_ruleset, ada, rewrite, signed_in):
    text = 'FACT Line\n  Size: integer\n  Cut: integer\nRULE "Bulk" IF Line.Size > 10 THEN Line.Cut = 5'
    versions.publish(ruleset := make_ruleset(text), ada)
    execute(ruleset, [{"Line": [{"Size": 20}, {"Size": 8}]}], caller="x")
    rewrite(ruleset, "> 10", "> 5")
    backtest = finished(ruleset, ada)
    page = signed_in.get(f"{backtest.get_absolute_url()}cases/{backtest.cases.get().pk}/").text
    assert "Line[2].Cut" in page
    assert "Line.Size &gt; 10 did not hold" in page


def test_the_api_explains_a_case_from_an_uploaded_file_with_its_secrets_masked(loosened, api_as):
    runner, rows = api_as("runner"), f"Name;SSN;Income;Price\r\nA;{SSN};50000;225000\r\n".encode("utf-16")
    started = runner.post(f"{API}from-file/", {"file": SimpleUploadedFile("a.csv", rows)}, "multipart")
    drain()
    cases = f"{API}{started.json()['id']}/cases/"
    url = f"{cases}{runner.get(cases).json()['results'][0]['id']}/"
    case = (answer := runner.get(url)).json()
    assert case["differences"][0] == {"subject": "Application.Approved", "live": "false", "draft": "true"}
    assert {each["rule"] for each in case["draft"]["firings"]} == {
        "Evaluate income",
        "Evaluate credit rating",
    }
    assert "Evaluate income" in [each["rule"] for each in case["live"]["unfired"]]
    told = [runner.get(url, {"why": place}) for place in range(len(case["differences"]) + 1)]
    assert [each.status_code for each in told[-2:]] == [200, 404]
    assert "50000" in answer.text
    assert [each for each in told if SSN in each.text] == []
