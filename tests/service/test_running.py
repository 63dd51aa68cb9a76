"""Running a ruleset through the API."""

import json
from datetime import timedelta
from decimal import Decimal
from io import BytesIO

import pytest
from django.utils import timezone

from tests.service.samples import APPLICATION, LETTERS, PROPERTY, error, version_saying
from tracking.idempotency import once
from tracking.idempotency.models import Claim
from tracking.models import Run

SHARE = """VALUE Total: decimal
VALUE Parts: decimal
VALUE Share: decimal
RULE "Split" IF true THEN Share = Total / Parts
"""
BOTH_KINDS = """VALUE Rate: decimal
FACT Property XML
  Price: decimal
RULE "Tax" IF true THEN Property.Price = Property.Price * Rate
"""
KEY = {"Idempotency-Key": "first"}


def send(api, address, body, kind="application/json", **headers):
    return api.generic("POST", address, body, kind, headers=headers)


def test_the_answer_is_the_result_with_the_runs_id_and_version(api_as, live):
    answer = api_as("runner").post(live(SHARE), {"Total": 1, "Parts": 4})
    assert answer.json() == {
        "id": Run.objects.get(caller="runner-service").pk,
        "version": 1,
        "values": {"Total": 1, "Parts": 4, "Share": 0.25},
        "facts": {},
        "retracted": {},
        "documents": [],
        "calls": [],
        "fired": ["Split"],
        "halted": False,
    }


def test_decimals_keep_every_digit_both_ways(api, live):
    digits = "1234567890.123456789012345670"
    answer = send(api, live(SHARE), f'{{"Total": {digits}, "Parts": 1}}')
    for body in (answer.content, api.get(f"/api/runs/{answer.json()['id']}/").content):
        values = json.loads(body, parse_float=Decimal)["values"]
        assert (str(values["Total"]), str(values["Share"])) == (digits, digits)


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (APPLICATION + PROPERTY, "application/xml"),
        (APPLICATION + PROPERTY, "application/x-www-form-urlencoded"),
        (("\ufeff" + APPLICATION + PROPERTY).replace("\n", "\r\n"), "text/xml"),
        (json.dumps([APPLICATION, PROPERTY]), "application/json"),
    ],
)
def test_several_documents_go_in_one_body(api, live_loan, body, kind):
    assert send(api, live_loan, body, kind).json()["fired"] == ["Evaluate income", "Evaluate credit rating"]


@pytest.mark.parametrize("encoding", ["utf-16", "iso-8859-1"])
def test_a_document_is_read_in_the_encoding_that_it_names(api, live, encoding):
    body = f'<?xml version="1.0" encoding="{encoding}"?><P><Name>Zoë</Name></P>'.encode(encoding)
    address = live('FACT P XML\n  Name: text\nRULE "Zoë" IF P.Name = "Zoë" THEN Halt')
    assert send(api, address, body, "application/xml").json()["halted"]


def test_json_and_xml_go_together_as_a_list_or_a_form(api, live):
    address, house = live(BOTH_KINDS), "<Property><Price>10</Price></Property>"
    as_form = api.post(
        address, {"facts": '{"Rate": 2}', "house": BytesIO(house.encode())}, format="multipart"
    )
    as_list = api.post(address, [{"Rate": 2}, house])
    assert as_form.json()["documents"] == as_list.json()["documents"] == [house.replace("10", "20")]


def test_a_version_can_be_pinned_and_the_draft_tried(api, live):
    address = live(version_saying(1))
    api.patch("/api/rulesets/test/", {"source": version_saying(2)})
    api.post("/api/rulesets/test/publish/")
    api.patch("/api/rulesets/test/", {"source": version_saying(3)})
    answers = [api.post(address + query, {}).json() for query in ("", "?version=1", "?version=draft")]
    assert [(each["version"], each["values"]["A"]) for each in answers] == [(2, 2), (1, 1), (None, 3)]
    assert error(api.post(address + "?version=9", {}), 404)["message"] == "There is no version 9 of test."
    assert error(api.post(address + "?version=x", {}), 400)["problems"][0]["field"] == "version"


def test_a_mistyped_parameter_does_not_run_the_live_version(api, live):
    assert "Did you mean version?" in error(api.post(live(SHARE) + "?verison=1", {}), 400)["message"]


def test_the_caller_may_set_the_clock(api, live):
    address = live('VALUE Day: date\nRULE "Date" IF true THEN Day = Today()')
    assert api.post(address + "?now=2024-01-31T23:30:00-05:00", {}).json()["values"] == {"Day": "2024-01-31"}


def test_an_unpublished_or_archived_ruleset_is_not_run(api, live, loan):
    assert "no live version" in error(api.post("/api/rulesets/loan/runs/", {}), 409)["message"]
    address = live(version_saying(1))
    assert api.post(address, {}).status_code == 200
    api.patch("/api/rulesets/test/", {"archived": True})
    assert "archived" in error(api.post(address, {}), 409)["message"]


@pytest.mark.parametrize(
    ("body", "place"),
    [
        ('{"Order": [{"Qty": 1}, {"Qty": "many"}]}', {"field": "Order #2, Qty"}),
        ('{"Order":\n {"Qty" 1}}', {"line": 2, "column": 9}),
        ("<Order><a></Order>", {"line": 1}),
        ("[1]", {"field": "Input #1"}),
        ("", {"message": "The body is empty. For a run on no facts, send {}."}),
    ],
)
def test_bad_input_is_refused_with_its_place(api, live, body, place):
    address = live('FACT Order\n  Qty: integer\nRULE "Any" IF Order.Qty > 0 THEN Halt')
    assert error(send(api, address, body), 400)["problems"][0].items() >= place.items()


def test_a_failed_run_names_its_rule_and_is_recorded(api, live):
    failure = error(api.post(live(SHARE), {"Total": 1, "Parts": 0}), 422)
    assert (failure["code"], failure["problems"][0]["rule"]) == ("run_failed", "Split")
    assert api.get(f"/api/runs/{failure['run']}/").json()["error"] == failure["message"]


def test_a_batch_reports_each_inputs_outcome(api, live):
    inputs = [
        {"Total": 6, "Parts": 2},
        {"Total": 6, "Parts": 0},
        {"Total": 6},
        5,
        [{"Total": 6}, {"Parts": 3}],
    ]
    answer = api.post(live(SHARE) + "batch/", {"inputs": inputs}).json()
    assert [item["status"] for item in answer["results"]] == [200, 422, 400, 400, 200]
    assert [item["result"]["values"]["Share"] for item in answer["results"][::4]] == [3, 2]
    assert (answer["succeeded"], answer["failed"], Run.objects.count()) == (2, 3, 4)


def test_a_retry_gets_the_first_run_and_performs_no_action_again(api, live, letters):
    address = live(LETTERS)
    first, again = (api.post(address, {"Name": "Ada"}, headers=KEY) for _ in range(2))
    assert (again.content, again["Idempotent-Replayed"]) == (first.content, "true")
    assert (letters(), Run.objects.count()) == (["Ada"], 1)


@pytest.mark.parametrize("facts", [{"Total": 1, "Parts": 0}, {"Total": 1}, {"Total": 1.5, "Parts": 3}])
def test_a_retry_gets_the_first_answer_whatever_it_was(api, live, facts):
    address = live(SHARE)
    first = api.post(address, facts, headers=KEY)
    api.patch("/api/rulesets/test/", {"source": version_saying(2)})
    api.post("/api/rulesets/test/publish/")
    again = api.post(address, facts, headers=KEY)
    assert (again.status_code, again.content) == (first.status_code, first.content)


def test_a_retried_batch_runs_nothing_again(api, live, letters):
    address, batch = live(LETTERS) + "batch/", {"inputs": [{"Name": "Ada"}, {"Name": "Ada"}]}
    assert api.post(address, batch, headers=KEY).content == api.post(address, batch, headers=KEY).content
    assert letters() == ["Ada", "Ada"]


def test_a_key_belongs_to_one_request_of_one_account(api, api_as, live):
    address = live(SHARE)
    first = api.post(address, {"Total": 1, "Parts": 1}, headers=KEY).json()
    assert error(api.post(address, {"Total": 2, "Parts": 1}, headers=KEY), 422)["code"] == "key_reused"
    assert api_as("runner").post(address, {"Total": 1, "Parts": 1}, headers=KEY).json()["id"] != first["id"]


def test_a_key_whose_run_never_began_can_be_used_again(api, live, letters):
    address = live(LETTERS)
    error(api.post(address + "?correlation_id=%07", {"Name": "Ada"}, headers=KEY), 409)
    assert api.post(address, {"Name": "Ada"}, headers=KEY).status_code == 200


def test_a_run_that_may_have_acted_before_a_crash_is_not_run_again(api, live, letters, monkeypatch):
    monkeypatch.setattr(once, "SECONDS_WAITED", 0)
    address = live(LETTERS)
    api.post(address, {"Name": "Ada"}, headers=KEY)
    Claim.objects.update(run=None)
    assert error(api.post(address, {"Name": "Ada"}, headers=KEY), 429)["code"] == "busy"
    Claim.objects.update(made_at=timezone.now() - timedelta(hours=1))
    assert error(api.post(address, {"Name": "Ada"}, headers=KEY), 409)["code"] == "interrupted"
    assert letters() == ["Ada"]
