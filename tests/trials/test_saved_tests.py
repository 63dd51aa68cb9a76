"""Saved tests on the server: the gate, the form, the API, and what stays hidden."""

import json
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from composer.services import drafts, rulesets, versions
from composer.services.errors import Refused
from engine.testing.reading import read_tests
from tests.browsing import EXAMPLES
from tests.trials.conftest import SSN
from tracking.execution import execute
from tracking.testing import services
from tracking.testing.results import results_of

PAGE, API = "/rulesets/loan/tests/", "/api/rulesets/loan/tests/"
EXAMPLE = (EXAMPLES / "loan" / "loan.tests.yaml").read_text(encoding="utf-8")
SCORED = """
VALUE Name: text
VALUE Tags: list of text
VALUE Points: integer
FUNCTION Score(text): integer
RULE "Score" IF Today() > Date("2020-01-01") THEN Points = Score(Name); Append(Tags, "a, b")
"""


def failing(ruleset):
    return results_of(ruleset, services.every_test(ruleset)).failing


@pytest.fixture
def saved(apply, ada):
    return services.add_from_run(apply(40000), ada, "Approved")


def test_a_run_becomes_a_test_of_all_that_it_decided(saved):
    expect = saved.test.expect
    assert expect.values == {
        "Application.Approved": True,
        "COUNT(CreditRating)": 1,
        "CreditRating.SSN": SSN,
        "CreditRating.Value": 750,
    }
    assert expect.fired == ["Evaluate income", "Evaluate credit rating"]
    assert expect.calls == ['SendApprovalLetter("Applicant A")']
    assert failing(saved.ruleset) == []


def test_a_failing_test_blocks_publishing_until_its_new_result_is_accepted(saved, loan, ada, rewrite, api):
    rewrite(loan, "> 725", "> 760")
    with pytest.raises(Refused, match="1 failing test: “Approved”"):
        versions.publish(loan, ada)
    assert api.post("/api/rulesets/loan/publish/").status_code == 409
    assert services.accept(loan, [saved], ada) == 1
    assert versions.publish(loan, ada).number == 2


def test_a_test_added_after_the_request_blocks_its_approval(live_loan, apply, ada, ben, rewrite):
    rulesets.configure(live_loan, ada, requires_approval=True)
    rewrite(live_loan, "> 725", "> 760")
    request = versions.publish(live_loan, ada)
    rewrite(live_loan, "> 760", "> 700")
    services.add_from_run(apply(40000), ada)
    with pytest.raises(Refused, match="failing test"):
        versions.approve(request, ben)


def test_a_skipped_test_stops_nothing(loan, ada):
    services.take_in(loan, "tests: {name: Later, skip: Not yet, expect: {fired: Nothing}}", ada)
    assert versions.publish(loan, ada).number == 1


def test_tests_that_take_too_long_block_publishing(loan, ada, settings):
    services.take_in(loan, EXAMPLE, ada)
    settings.LIMITS = replace(settings.LIMITS, batch_seconds=1e-9)
    with pytest.raises(Refused, match="took longer"):
        versions.publish(loan, ada)


def test_rules_with_an_xpath_are_tested_in_another_process(loan, ada, rewrite):
    services.take_in(loan, EXAMPLE, ada)
    rewrite(loan, "Price: decimal", 'Price: decimal AT "sum(Price) * 2"')
    assert failing(loan) == ["At exactly a fifth, no rating is made"]


def test_the_clock_and_the_answers_of_a_run_are_kept(make_ruleset, ada):
    ruleset = make_ruleset(SCORED)
    run = execute(ruleset, [{"Name": "A"}], caller="x", functions={"Score": lambda name: 7}).run
    test = services.add_from_run(run, ada).test
    assert (test.now, test.expect.values) == (run.started_at, {"Tags": ["a, b"], "Points": 7})
    assert failing(ruleset) == []


def test_the_export_runs_on_the_command_line_and_imports_again(saved, signed_in, tmp_path, capsys):
    from rulewright.cli import perform

    for url in (f"{PAGE}file/", "/rulesets/loan/download/"):
        answer = signed_in.get(url)
        (tmp_path / answer["Content-Disposition"].split('"')[1]).write_bytes(answer.content)
    assert perform(["test", str(tmp_path), "--min-coverage", "100"]) == 0
    assert "1 passed" in capsys.readouterr().out
    test = saved.test
    signed_in.post(f"{PAGE}{saved.pk}/delete/")
    content = b"\xef\xbb\xbf" + (tmp_path / "loan.tests.yaml").read_bytes().replace(b"\n", b"\r\n")
    signed_in.post(f"{PAGE}file/", {"file": SimpleUploadedFile("x.yaml", content)})
    assert [row.test for row in saved.ruleset.saved_tests.all()] == [test]


def test_a_file_with_a_mistake_imports_nothing(loan, signed_in):
    file = SimpleUploadedFile("x.yaml", (EXAMPLE + "    fird: x\n").encode())
    answer = signed_in.post(f"{PAGE}file/", {"file": file}, follow=True)
    assert "line 33, column 5: There is no key" in answer.text
    assert not loan.saved_tests.exists()


def test_the_form_types_what_is_expected_and_says_what_does_not_fit(make_ruleset, signed_in):
    ruleset = make_ruleset(SCORED, "Loan")
    form = {
        "name": "One",
        "mode": "form",
        "value:Name": "A",
        "answer:Score": "7",
        "rule": "Score",
        "fires": "yes",
    }
    form |= {"place": ["Points", "Tags", "Pionts"], "value": ["seven", '"a, b"', "7"]}
    text = signed_in.post(f"{PAGE}new/", form).text
    assert "Expected a whole number" in text
    assert "Did you mean Points?" in text
    signed_in.post(f"{PAGE}new/", form | {"place": ["Points", "Tags"], "value": ["7", '"a, b"']})
    expect = ruleset.saved_tests.get().test.expect
    assert (expect.values, expect.fired, expect.calls) == ({"Points": 7, "Tags": ["a, b"]}, ["Score"], None)
    assert failing(ruleset) == []


def test_a_colleagues_change_is_not_overwritten_unseen(saved, api):
    url = f"{API}{saved.pk}/"
    test = api.get(url).json()["test"]
    assert api.put(url, {"test": test | {"name": "Hers"}, "revision": 1}, format="json").status_code == 200
    assert api.put(url, {"test": test | {"name": "His"}, "revision": 1}, format="json").status_code == 409


def test_the_api_saves_runs_and_reports_coverage(apply, api):
    assert api.post(f"{API}from-run/", {"run": apply(90000).pk}, format="json").json()["state"] == "passed"
    wrong = {"name": "Wrong", "expect": {"fired": ["Evaluate incom"]}}
    assert api.post(API, {"test": wrong}, format="json").status_code == 201
    assert api.post(API, {"test": wrong}, format="json").status_code == 409
    for expect in ({"fird": []}, {"values": {"a b": 1}}, {"calls": ["f("]}):
        assert api.post(API, {"test": {"name": "x", "expect": expect}}, format="json").status_code == 400
    results = api.get(API).json()
    assert not results["passed"]
    assert results["coverage"]["rules"] == {
        "total": 2,
        "missed": ["Evaluate income", "Evaluate credit rating"],
    }
    assert "Did you mean Evaluate income?" in results["tests"][1]["failures"][0]


def everything_shown(client, row):
    pages = ["", "status/?summary", "file/", f"{row.pk}/"]
    urls = [*(PAGE + page for page in pages), API, f"{API}file/", f"{API}{row.pk}/"]
    urls += [f"/rulesets/loan/history/{entry.pk}/" for entry in row.ruleset.audit.all()]
    answers = [client.get(url) for url in urls]
    assert {answer.status_code for answer in answers} == {200}
    return "".join(answer.text for answer in answers)


@pytest.mark.parametrize(
    "edit",
    [
        (),
        (" SENSITIVE", ""),
        ("(Application.Name)", "(Application.SSN)", " SENSITIVE", ""),
        (
            "  Name: text",
            '  Name: text AT "SSN"',
            "  SSN: text SENSITIVE\n",
            "",
            "Application.SSN = CreditRating.SSN AND",
            "",
        ),
        ("SSN: text SENSITIVE", "SSN: integer"),
        ("RULE", "RUL"),
    ],
)
def test_no_draft_brings_a_recorded_secret_to_light(saved, loan, ben, client, rewrite, edit):
    original = drafts.text_of(loan)
    client.force_login(ben)
    rewrite(loan, *edit)
    assert SSN not in everything_shown(client, saved)
    client.post(f"{PAGE}accept/", {"digest": loan.digest})
    client.post(f"{PAGE}{saved.pk}/trace/")
    drafts.replace(loan, original, ben)
    assert SSN not in everything_shown(client, saved)
    assert loan.sources.filter(runs__caller="ben").count() == 0


def test_an_administrator_sees_it_all(saved, signed_in):
    assert SSN in signed_in.get(saved.get_absolute_url()).text


def test_a_masked_test_can_be_edited_but_not_guessed_at(saved, api_as):
    author, url = api_as("author"), f"{API}{saved.pk}/"
    seen = author.get(url).json()["test"]

    def put(old, new):
        return author.put(
            url, {"test": json.loads(json.dumps(seen, ensure_ascii=False).replace(old, new))}, format="json"
        )

    assert put('"CreditRating.SSN": "•••••"', f'"CreditRating.SSN": "{SSN}"').status_code == 409
    assert put("40000", "1").status_code == 409
    assert put('"recorded": true', '"recorded": false').json()["masked"]
    assert put("750", "751").json()["failures"] == ["CreditRating.Value is 750, not 751."]
    real = saved.ruleset.saved_tests.get().test
    assert (real.facts, real.expect.values["CreditRating.SSN"]) == (saved.test.facts, SSN)


def test_a_masked_export_is_skipped_and_never_replaces_the_real_test(saved, loan, ben, ada):
    text = services.exported(loan, ben)
    assert read_tests(text)[0].skip == services.EXPORTED_MASKED
    assert services.take_in(loan, text, ada) == 0
    assert loan.saved_tests.get().test == saved.test


def test_refused_input_is_hidden_whole(live_loan, ada, ben, client):
    run = execute(live_loan, [{"Aplication": {"Number": SSN}}], caller="bank", version=live_loan.live).run
    row = services.add_from_run(run, ada)
    client.force_login(ben)
    assert failing(live_loan) == []
    assert SSN not in everything_shown(client, row)


def test_accepting_after_a_renaming_leaves_the_test_as_strict(saved, loan, ada, rewrite):
    rewrite(loan, "Approved", "Granted", "Evaluate income", "Check income")
    services.accept(loan, [saved], ada)
    expect = loan.saved_tests.get().test.expect
    assert expect.values["Application.Granted"] is True
    assert sorted(expect.fired) == ["Check income", "Evaluate credit rating"]
