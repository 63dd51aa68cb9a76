"""Walks every address, so that a new page cannot be left open by mistake."""

import re

import pytest
from django.urls import URLResolver, get_resolver

from composer.services import drafts, versions

OPEN = {"/healthz", "/sign-in/", "/setup/1/"}


def addresses(patterns=None, prefix="/"):
    for pattern in patterns or get_resolver().url_patterns:
        path = prefix + re.sub(r"<[^>]+>", "1", str(pattern.pattern).replace("<slug:slug>", "loan"))
        if not isinstance(pattern, URLResolver):
            yield path
        elif path != "/admin/":
            yield from addresses(pattern.url_patterns, path)


def test_every_page_is_behind_sign_in(client, loan):
    answers = {path: client.get(path) for path in addresses() if path not in OPEN}
    assert [path for path, answer in answers.items() if "/sign-in/" not in answer.get("Location", "")] == []


def test_an_account_with_no_role_sees_no_ruleset(client, loan, django_user_model):
    client.force_login(django_user_model.objects.create_user("new"))
    assert [path for path in addresses() if b"Loan" in client.get(path).content] == []
    assert {client.get(path).status_code for path in addresses() if "/loan/" in path} <= {403, 405}


@pytest.mark.parametrize(
    ("role", "path"),
    [
        ("runner", "text/"),
        ("runner", "rules/1/act/"),
        ("runner", "settings/"),
        ("runner", "versions/1/draft/"),
        ("runner", "history/1/restore/"),
        ("author", "publish/"),
        ("author", "versions/1/live/"),
        ("author", "archive/"),
    ],
)
def test_a_role_cannot_do_the_next_ones_work(client, loan, user_in, role, path):
    client.force_login(user_in(role))
    assert client.post(f"/rulesets/loan/{path}").status_code == 403


def test_an_author_may_ask_for_approval_but_not_give_it(client, loan, ada, user_in):
    loan.requires_approval = True
    loan.save()
    client.force_login(user_in("author"))
    client.post("/rulesets/loan/publish/")
    loan.refresh_from_db()
    answer = f"/rulesets/loan/requests/{loan.publish_request.pk}/"
    client.post(answer, {"approve": ""})
    client.force_login(user_in("author", "another"))
    assert client.post(answer, {"approve": ""}).status_code == 403
    assert not loan.versions.exists()


@pytest.mark.parametrize("junk", ["", "\0", "x", "-1", "9" * 30])
def test_no_composer_page_fails_on_a_form_of_junk(signed_in, loan, ada, junk):
    versions.publish(loan, ada)
    drafts.edit(loan.rules.first(), ada, priority=1)
    names = "q page show from to text revision priority neighbour name note digest file archived"
    values = dict.fromkeys(names.split(), junk)
    paths = [path for path in addresses() if "/loan/" in path or path in ("/", "/new/")]
    statuses = {path: signed_in.get(path, values).status_code for path in paths}
    statuses |= {f"POST {path}": signed_in.post(path, values).status_code for path in paths}
    for action in ("priority", "delete", "before"):
        path = f"/rulesets/loan/rules/{loan.rules.first().pk}/act/"
        statuses[action] = signed_in.post(path, values | {"action": action}).status_code
    assert [path for path, status in statuses.items() if status >= 500] == []
