"""What Python a stored ruleset can reach."""

import pytest
from django.core.exceptions import ImproperlyConfigured

from tests.service.samples import LETTERS, error
from tracking import host

ACCOUNTS = """VALUE Out: text
FACT Account CLASS
  Owner: text
  {}
RULE "Open" IF true THEN Assert new Account(Owner = "Ada")
"""


def test_a_published_version_calls_functions_and_performs_actions(api, live, letters):
    assert api.post(live(LETTERS), {"Name": "Ada"}).json()["values"]["Points"] == 703
    assert letters() == ["Ada"]


def test_the_draft_calls_functions_and_only_lists_actions(api, live, letters):
    answer = api.post(live(LETTERS) + "?version=draft", {"Name": "Ada"}).json()
    assert (answer["values"]["Points"], answer["calls"], letters()) == (
        703,
        [{"action": "SendLetter", "args": ["Ada"]}],
        [],
    )


def test_a_rule_can_make_and_use_an_object_of_a_host_class(api, live, letters):
    api.post(live(ACCOUNTS.format("Close()") + 'RULE "Close" IF true THEN Account.Close()'), {})
    assert letters() == ["closed Ada"]


@pytest.mark.parametrize("name", ["getcwd", "Path", "globals"])
def test_a_rule_cannot_call_what_a_host_module_only_imports(api, live, letters, name):
    address = live(f'VALUE Out: text\nFUNCTION {name}(): text\nRULE "Call" IF true THEN Out = {name}()')
    assert "is not registered" in error(api.post(address, {}), 422)["message"]


@pytest.mark.parametrize(
    ("member", "use"),
    [
        ('Inner: text AT "__class__.__name__"', "Account.Inner"),
        ('Inner: text AT "notes.__doc__"', "Account.Inner"),
        ("__doc__: text", "Account.__doc__"),
        ("__repr__(): text", "Account.__repr__()"),
    ],
)
def test_a_rule_cannot_reach_the_insides_of_an_object(api, member, use):
    text = ACCOUNTS.format(member) + f'RULE "Peek" IF true THEN Out = {use}'
    assert api.post("/api/rulesets/", {"name": "Peek", "source": text}).json()["problems"]


def test_a_document_cannot_bring_in_a_file(api, live_loan, tmp_path):
    (secret := tmp_path / "secret").write_text("swordfish")
    document = (
        f'<!DOCTYPE Property [<!ENTITY x SYSTEM "{secret.as_uri()}">]><Property><Price>&x;</Price></Property>'
    )
    message = error(api.post(live_loan, [document]), 400)["message"]
    assert "entities are not read" in message
    assert "swordfish" not in message


def test_a_path_cannot_bring_in_a_file(api, live, tmp_path):
    (secret := tmp_path / "secret.xml").write_text("<a>swordfish</a>")
    text = f"""FACT Doc XML\n  X: text AT "document('{secret}')"\nRULE "Read" IF Doc.X != "" THEN Halt"""
    api.post("/api/rulesets/", {"name": "Read", "source": text})
    refusal = api.post("/api/rulesets/read/runs/?version=draft", ["<Doc/>"]).json()["error"]
    assert "no function document" in refusal["message"]


def test_a_host_module_that_cannot_be_loaded_is_named(settings):
    settings.HOST_MODULES = ["tests.service.hosts.missing"]
    with pytest.raises(ImproperlyConfigured, match=r"hosts\.missing cannot be loaded"):
        host.provided()
