"""What the pages offer beyond editing and running, through the API."""

import json

import pytest

from composer.services import drafts, versions
from tests.brl import lending
from tests.brl.markup import brl
from tests.service.samples import APPLICATION, PROPERTY, error

TEST, LOAN = "/api/rulesets/test/", "/api/rulesets/loan/"
ORDERS = """FACT Order
  Total: decimal
  Fee: decimal
CONST Least = 50
RULE "Small" IF Order.Total < Least THEN Order.Fee = 5; Update(Order.Fee)
RULE "Dear" IF Order.Fee > 4 THEN Halt
"""


def results(api, address):
    return api.get(address).json()["results"]


def test_a_name_is_found_and_renamed_wherever_it_is_used(api, make_ruleset):
    make_ruleset(ORDERS)
    assert [each["name"] for each in results(api, TEST + "names/Order.Fee/uses/")] == ["Small", "Dear"]
    assert "Did you mean Least" in error(api.get(TEST + "names/Leest/uses/"), 404)["message"]
    api.post(TEST + "names/Least/rename/", {"name": "Floor"})
    renamed = api.post(TEST + "names/Order.Total/rename/", {"name": "Net"}).json()
    assert (renamed["problems"], "IF Order.Net < Floor" in renamed["source"]) == ([], True)
    assert api.post(TEST + "runs/?version=draft", {"Order": {"Total": 1, "Fee": 0}}).json()["halted"]
    api.post(TEST + "names/Order.Fee/rename/", {"name": "Charge", "keep_place": False})
    assert api.post(TEST + "runs/?version=draft", {"Order": {"Total": 99, "Charge": 9}}).json()["halted"]


def test_renamed_xml_reads_the_same_documents(api, loan):
    for old, new in (("Application.Income", "Salary"), ("Application", "Request")):
        assert api.post(f"{LOAN}names/{old}/rename/", {"name": new}).json()["problems"] == []
    assert len(api.post(LOAN + "runs/?version=draft", [APPLICATION, PROPERTY]).json()["fired"]) == 2


@pytest.mark.parametrize(
    ("body", "status"),
    [({"name": "Fee"}, 409), ({"name": "a b"}, 400), ({"name": "Net", "revision": 99}, 409)],
)
def test_a_renaming_that_cannot_be_changes_nothing(api, make_ruleset, body, status):
    ruleset = make_ruleset(ORDERS)
    error(api.post(TEST + "names/Order.Total/rename/", body), status)
    assert drafts.text_of(ruleset) == ORDERS


def test_a_sample_is_declared_only_on_request(api, make_ruleset):
    ruleset = make_ruleset(ORDERS)
    sample = {"text": json.dumps({"Order": {"Total": 1, "Gift": True, "lines": [{"Sku": "A"}]}})}
    proposed = api.post(TEST + "facts/from-sample/", sample).json()["types"]
    assert [(each["name"], each["members"][0]["name"]) for each in proposed] == [
        ("Order", "Gift"),
        ("Line", "Sku"),
    ]
    assert drafts.text_of(ruleset) == ORDERS
    api.post(TEST + "facts/from-sample/", sample | {"add": True})
    assert [len(each["members"]) for each in results(api, TEST + "facts/")] == [3, 1]
    assert api.post(TEST + "facts/from-sample/", sample | {"add": True}).json()["types"] == []


def test_a_text_is_checked_and_not_saved(api, make_ruleset):
    ruleset = make_ruleset(ORDERS)

    def lines(text):
        found = api.post(TEST + "check/", {"source": text}).json()
        return [[each["line"] for each in found[kind]] for kind in ("problems", "warnings")]

    assert lines(ORDERS.replace("< Least", "< Leest").replace("\n", "\r\n")) == [[5], []]
    assert lines(ORDERS.replace("Fee > 4", "Fee > 4 AND Order.Fee < 3")) == [[], [6]]
    assert drafts.text_of(ruleset) == ORDERS


def test_checking_a_flow_tells_a_limited_token_of_no_ruleset(api, api_as, loan):
    api.post("/api/flows/", {"slug": "own", "name": "Own"})
    task = {"Type": "Task", "Name": "A", "Action": "Rules:Execute", "End": True}
    task["Parameters"] = {"Ruleset": "loon", "Facts": {}}
    flow = {"Type": "StateMachine", "SpecVersion": "v1", "Name": "Own", "StartAt": "A", "States": [task]}
    told = [
        client.post("/api/flows/own/check/", {"source": json.dumps(flow)}).json()
        for client in (api, api_as("viewer", ["own"]))
    ]
    assert told[1] == {"problems": [], "warnings": []}
    assert "Did you mean loan" in told[0]["warnings"][0]["message"]


def test_the_network_says_what_leads_to_each_rule_and_what_it_feeds(api, make_ruleset):
    make_ruleset(ORDERS)
    small, dear = results(api, TEST + "network/")
    assert (list(small["feeds"]), dear["feeds"], dear["join_order"]) == (["Dear"], {}, ["Order"])
    assert [node["title"] for node in dear["nodes"]] == ["Order", "Order.Fee > 4", "Dear"]
    assert dear["links"] == [[0, 1], [1, 2]]


def test_members_that_no_rule_changes_could_be_cached(api, make_ruleset):
    make_ruleset(ORDERS.replace("Total: decimal", "Total: decimal SIDE EFFECTS"))
    assert [(each["fact"], each["name"]) for each in results(api, TEST + "tuning/cacheable/")] == [
        ("Order", "Total")
    ]


def test_a_vocabulary_lists_those_of_its_users_that_the_token_reaches(api, api_as, make_ruleset, ada):
    versions.publish(make_ruleset('VOCABULARY "Terms"\nCONST Cap = 5\n', "Terms"), ada)
    for name in "AB":
        make_ruleset('USE "Terms" VERSION 1\n', name)
    for client, slugs in ((api, ["a", "b"]), (api_as("viewer", ["terms", "b"]), ["b"])):
        assert [each["ruleset"] for each in results(client, "/api/rulesets/terms/used-by/")] == slugs


def test_an_import_keeps_its_text_when_its_types_are_nested(api):
    [made] = api.generic("POST", "/api/imports/", brl(lending.ruleset())).json()["imported"]
    address = f"/api/rulesets/{made['slug']}/"
    [offer] = results(api, address + "nesting/")
    assert "Applicant IN Loan" in api.post(address + "nesting/", {"holder": offer["holder"]}).json()["source"]
    assert results(api, address + "nesting/") == []
    assert "FACT Applicant XML" in api.get(f"{address}imports/{made['id']}/").json()["text"]


def test_a_saved_test_becomes_a_run_for_those_who_may_see_its_values(api, api_as, live_loan):
    first = api.post(live_loan, [APPLICATION, PROPERTY]).json()
    address = f"{LOAN}tests/{api.post(LOAN + 'tests/from-run/', {'run': first['id']}).json()['id']}/run/"
    assert api.get(f"/api/runs/{api.post(address).json()['run']}/").json()["fired"] == first["fired"]
    assert "sensitive" in error(api_as("runner").post(address), 409)["message"]
