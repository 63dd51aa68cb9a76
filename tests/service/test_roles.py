"""Walks every address, pages and API, as each role and as nobody, so that none is left open by mistake."""

import pytest
from django.db import transaction
from django.test import Client
from rest_framework.test import APIClient

from tests.addresses import addresses
from tests.service.samples import APPLICATION, PROPERTY

RANKS = ["nobody", "no role", "viewer", "runner", "author", "publisher", "admin", "staff"]

# To read and to write, where that is not viewer and author.
LEAST_ROLE = {
    "health": ("nobody", "nobody"),
    "setup": ("nobody", "nobody"),
    "sign-in": ("nobody", "nobody"),
    "sign-out": ("no role", "no role"),
    "password": ("no role", "no role"),
    "admin:login": ("nobody", "nobody"),
    "composer:rulesets": ("no role", "no role"),
    "composer:vocabulary-list": ("no role", "no role"),
    **dict.fromkeys(("composer:new", "composer:new-vocabulary", "composer:import"), ("author", "author")),
    "composer:publish": ("publisher", "publisher"),
    "composer:make-live": ("viewer", "publisher"),
    "composer:archive": ("viewer", "publisher"),
    "composer:facts-sample": ("author", "author"),
    "composer:rule-builder": ("viewer", "viewer"),
    "composer:check-rule": ("viewer", "viewer"),
    "composer:check-text": ("viewer", "viewer"),
    "composer:check-table": ("viewer", "viewer"),
    "composer:check-data": ("viewer", "viewer"),
    "flows:index": ("no role", "no role"),
    "flows:new": ("author", "author"),
    "flows:check-text": ("viewer", "viewer"),
    "flows:make-live": ("viewer", "publisher"),
    "flows:archive": ("viewer", "publisher"),
    "executions:index": ("viewer", "viewer"),
    **dict.fromkeys(("executions:of-flow", "executions:stop", "executions:answer"), ("viewer", "runner")),
    **dict.fromkeys(("api:start-execution", "api:stop-execution"), ("viewer", "runner")),
    **dict.fromkeys(("api:report-success", "api:report-failure"), ("viewer", "runner")),
    **dict.fromkeys(("api:flow-approve", "api:flow-make-live", "api:flow-rollback"), ("viewer", "publisher")),
    "tracking:runs": ("viewer", "viewer"),
    "tracking:try-panel": ("viewer", "runner"),
    "tracking:batches": ("runner", "runner"),
    "tracking:blank-batch": ("viewer", "runner"),
    "tracking:batch": ("viewer", "runner"),
    "tracking:batch-results": ("viewer", "runner"),
    "tracking:new-test": ("author", "author"),
    "tracking:trace-test": ("viewer", "runner"),
    **dict.fromkeys(("tracking:backtests", "tracking:backtest"), ("viewer", "runner")),
    **dict.fromkeys(("api:backtests", "api:backtest", "api:cancel-backtest"), ("viewer", "runner")),
    "tracking:recording": ("viewer", "admin"),
    "tokens:index": ("viewer", "viewer"),
    "tokens:revoke": ("viewer", "viewer"),
    "api:unknown": ("nobody", "nobody"),
    "api:docs": ("viewer", "viewer"),
    "api:publish": ("viewer", "publisher"),
    "api:approve": ("viewer", "publisher"),
    "api:make-live": ("viewer", "publisher"),
    "api:rollback": ("viewer", "publisher"),
    "api:run-ruleset": ("viewer", "runner"),
    "api:run-batch": ("viewer", "runner"),
    **dict.fromkeys(("api:batches", "api:batch", "api:batch-results"), ("runner", "runner")),
    **dict.fromkeys(("api:blank-batch", "api:backtest-from-file", "api:run-test"), ("viewer", "runner")),
    **dict.fromkeys(("api:check", "api:flow-check"), ("viewer", "viewer")),
    **dict.fromkeys(("api:tokens", "api:token", "api:revoke-token"), ("admin", "admin")),
    "api:recording": ("viewer", "admin"),
}


def answers(client, chosen=lambda path: True):
    """Each request starts from the same data and the same cookies."""
    cookies = client.cookies
    for name, path in addresses():
        methods = ("GET", "POST", "PATCH", "PUT", "DELETE") if path.startswith("/api/") else ("GET", "POST")
        for method in methods if chosen(path) else ():
            with transaction.atomic():
                client.cookies = type(cookies)(cookies)
                answer = client.generic(method, path)
                transaction.set_rollback(True)
            if answer.status_code != 405:
                yield name, method, path, answer


def is_denied(name, answer):
    where = answer.get("Location", "")
    sent_away = "/sign-in/?next=" in where or (name.startswith("admin:") and where.startswith("/admin/"))
    return answer.status_code in (401, 403) or sent_away


def mistakes(role, walked):
    for name, method, path, answer in walked:
        usual = ("staff", "staff") if name.startswith("admin:") else ("viewer", "author")
        least = LEAST_ROLE.get(name, usual)[method != "GET"]
        if answer.status_code >= 500 or is_denied(name, answer) != (RANKS.index(role) < RANKS.index(least)):
            yield f"{name}: {method} {path} takes {least}, and gave {role} {answer.status_code}"


@pytest.mark.parametrize("role", RANKS[:-1])
def test_a_person_reaches_what_their_role_allows_and_no_more(role, live_loan, user_in, django_user_model):
    client = Client()
    if role != "nobody":
        client.force_login(
            django_user_model.objects.create_user("new") if role == "no role" else user_in(role)
        )
    assert "\n".join(mistakes(role, answers(client))) == ""


@pytest.mark.parametrize("role", RANKS[2:-1])
def test_a_token_reaches_what_its_role_allows_and_no_page(role, live_loan, api_as):
    def for_programs(path):
        return path.startswith(("/api/", "/metrics")) and path != "/api/docs/"

    client = api_as(role)
    assert "\n".join(mistakes(role, answers(client, for_programs))) == ""
    assert "\n".join(mistakes("nobody", answers(client, lambda path: not for_programs(path)))) == ""


def test_an_unknown_token_reaches_nothing(live_loan):
    client = APIClient(headers={"Authorization": "Bearer rw_unknown"})
    assert "\n".join(mistakes("nobody", answers(client))) == ""


def test_a_limited_token_learns_nothing_of_other_rulesets(live_loan, api_as):
    api_as("runner").post("/api/rulesets/loan/runs/", {})
    walked = answers(api_as("admin", ["another"]), lambda path: path.startswith(("/api/", "/metrics")))
    reached = {name: answer for name, _, _, answer in walked if answer.status_code < 300}
    assert set(reached) <= {"api:schema", "api:rulesets", "api:runs", "api:flows", "api:executions"}
    assert [name for name, answer in reached.items() if answer.json().get("results")] == []


def test_an_account_with_no_role_sees_no_ruleset(client, live_loan, django_user_model):
    client.force_login(django_user_model.objects.create_user("new"))
    assert [path for _, _, path, answer in answers(client) if b"Loan" in answer.content] == []


def test_a_session_needs_its_csrf_token_to_write_through_the_api(ada, loan):
    client = Client(enforce_csrf_checks=True)
    client.force_login(ada)
    assert client.get("/api/rulesets/loan/").status_code == 200
    assert "CSRF" in client.post("/api/rulesets/loan/publish/").json()["error"]["message"]


@pytest.mark.parametrize(
    "body",
    [
        {"data": [APPLICATION, PROPERTY], "content_type": "application/json"},
        {"data": APPLICATION + PROPERTY, "content_type": "application/xml"},
        {"data": {"a": APPLICATION, "b": PROPERTY}},
    ],
    ids=["JSON", "XML", "form"],
)
def test_a_session_with_its_csrf_token_can_run_rules(ada, live_loan, settings, body):
    client = Client(enforce_csrf_checks=True, headers={"X-CSRFToken": "a" * 32})
    client.force_login(ada)
    client.cookies[settings.CSRF_COOKIE_NAME] = "a" * 32
    assert len(client.post(live_loan, **body).json()["fired"]) == 2
    assert client.patch("/api/rulesets/loan/", {"name": "New"}, "application/json").json()["name"] == "New"
