"""The claims example, as its author and its handler meet it on the pages."""

import json

import pytest
from bs4 import BeautifulSoup

from composer.services import versions
from tests.browsing import EXAMPLES
from tracking.flows import control
from tracking.jobs.running import drain

CLAIMS = EXAMPLES / "claims"
FLOW = (CLAIMS / "claim-handling.yaml").read_text(encoding="utf-8")


@pytest.fixture
def triage(make_ruleset):
    """At the address `claims`."""
    ruleset = make_ruleset((CLAIMS / "claims.rules").read_text(encoding="utf-8"), "Claims")
    type(ruleset).objects.update(name="Motor triage")
    return ruleset


@pytest.fixture
def start(triage, make_flow, ada):
    versions.publish(triage, ada)
    flow = make_flow(FLOW)

    def start(sample, name, **changes):
        facts = json.loads((CLAIMS / sample).read_text(encoding="utf-8"))
        facts["Claim"] |= changes
        execution, _ = control.start(flow, facts, "portal", name)
        drain()
        return execution

    return start


def texts(response, selector):
    return [
        each.get_text(" ", strip=True)
        for each in BeautifulSoup(response.text, "html.parser").select(selector)
    ]


@pytest.mark.parametrize(
    ("parameter", "published", "warnings"),
    [
        ("ruleset: claims", True, []),
        ("ruleset.$: $Input.rules", False, []),
        ("ruleset: claims", False, ["The ruleset claims is not published, or is archived."]),
        ("Ruleset: motor-triage", True, ["No ruleset has the address motor-triage. Did you mean claims?"]),
    ],
)
def test_a_ruleset_that_cannot_run_is_named_before_publishing(
    signed_in, ada, triage, make_flow, parameter, published, warnings
):
    if published:
        versions.publish(triage, ada)
    make_flow(text := FLOW.replace("ruleset: claims", parameter), publish=False)
    found = signed_in.post("/flows/test/check/", {"text": text}).json()["findings"]
    assert [each["message"] for each in found] == warnings
    shown = texts(signed_in.get("/flows/test/publish/"), ".notice.warn")
    assert shown == [f"Line 11 : {each}" for each in warnings]


def test_a_handler_finds_the_claims_that_wait(signed_in, api, start):
    start("broken-windscreen.json", "paid")
    start("claim-handling.input.json", "waits")
    stopped = start("claim-handling.input.json", "stopped")
    api.post(f"/api/executions/{stopped.pk}/stop/")
    assert texts(signed_in.get("/executions/?waiting=yes"), "tbody th") == ["waits"]
    assert texts(signed_in.get("/executions/"), "tbody td:first-of-type") == [
        "Stopped",
        "Running To answer",
        "Succeeded",
    ]
    assert [each["name"] for each in api.get("/api/executions/?waiting=true").json()["results"]] == ["waits"]


def test_a_handler_reads_the_details_as_text(signed_in, start):
    page = signed_in.get(start("claim-handling.input.json", "waits", Note="<b>Seen</b>").get_absolute_url())
    assert texts(page, ".details li") == ["The payout is over 2500", "The theft has no police reference"]
    assert texts(page, ".details dd dd")[-1] == "<b>Seen</b>"


def test_an_answer_is_one_of_the_choices_or_is_refused(api, start):
    address = f"/api/executions/{start('claim-handling.input.json', 'waits').pk}/"
    token = api.get(address).json()["callbacks"][0]["token"]

    def report(output):
        return api.post("/api/callbacks/success/", {"token": token, "output": output}).status_code

    wrong = {"answer": "Approved"}, {"answer": True}, {"decision": "Approve"}, "Approve"
    assert [*map(report, wrong), report({"answer": "approve "})] == [400, 400, 400, 400, 200]
    drain()
    assert api.get(address).json()["output"]["decision"] == "paid"
