"""Approval, and forms full of junk. tests/service/test_roles.py walks every address as each role."""

import pytest

from composer.services import drafts, versions
from tests.addresses import addresses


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
    paths = [path for _, path in addresses() if path.startswith("/rulesets/loan/") or path in ("/", "/new/")]
    statuses = {path: signed_in.get(path, values).status_code for path in paths}
    statuses |= {f"POST {path}": signed_in.post(path, values).status_code for path in paths}
    for action in ("priority", "delete", "before"):
        path = f"/rulesets/loan/rules/{loan.rules.first().pk}/act/"
        statuses[action] = signed_in.post(path, values | {"action": action}).status_code
    assert [path for path, status in statuses.items() if status >= 500] == []
