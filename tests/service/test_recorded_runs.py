"""Reading runs, traces and explanations through the API."""

import jsonschema
import pytest

from tests.addresses import addresses
from tests.service.samples import APPLICATION, PROPERTY, error, version_saying

SSN = APPLICATION.partition("<SSN>")[2].partition("<")[0]
ORDERS = """VALUE Day: date
FACT Order
  Total: decimal AT "sums.net"
  Note: text DEFAULT "none"
FACT Line IN Order AT "lines"
  Qty: integer
RULE "Any" IF Order.Total > Line.Qty AND Day > "2020-01-01" THEN Order.Note = "seen"
"""


@pytest.fixture
def run(api, live_loan):
    return f"/api/runs/{api.post(live_loan + '?correlation_id=a-1', [APPLICATION, PROPERTY]).json()['id']}/"


def test_a_run_reads_back_as_it_was_answered(api, live_loan):
    answer = api.post(live_loan, [APPLICATION, PROPERTY]).json()
    stored = api.get(f"/api/runs/{answer['id']}/").json()
    assert stored.items() >= (answer | {"ruleset": "loan", "outcome": "completed", "masked": False}).items()
    assert stored["inputs"] == [APPLICATION.strip(), PROPERTY.strip()]


def test_runs_are_listed_newest_first_in_pages(api, live):
    address = live(version_saying(1))
    made = [api.post(address, {}).json()["id"] for _ in range(5)]
    listed, following = [], "/api/runs/?page_size=2"
    while following:
        page = api.get(following).json()
        listed, following = listed + [row["id"] for row in page["results"]], page["next"]
    assert listed == made[::-1]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("ruleset=loan&version=1", 2),
        ("ruleset=loan&version=draft", 0),
        ("outcome=refused", 1),
        ("rule=Evaluate income", 1),
        ("correlation_id=a-1", 1),
        ("until=2000-01-01T00:00:00Z", 0),
        ("since=2000-01-01T00:00:00-17:02", 2),
    ],
)
def test_runs_are_filtered(api, live_loan, run, query, found):
    api.post(live_loan, ["<Property/>"])
    assert len(api.get(f"/api/runs/?{query}").json()["results"]) == found


def test_a_limited_token_sees_the_runs_of_its_rulesets_alone(api_as, live, run):
    client = api_as("runner", ["test"])
    own = client.post(live(version_saying(1)), {}).json()["id"]
    assert [row["id"] for row in client.get("/api/runs/").json()["results"]] == [own]
    error(client.get(run), 403)


def test_sensitive_values_are_masked_everywhere_for_those_who_may_not_see_them(api, api_as, run):
    queries = {
        "why/": "?fact=3&member=SSN",
        "why-not/": "?rule=Evaluate credit rating",
        "trace/": "?level=everything",
    }
    ends = [path.removeprefix("/api/runs/1/") for _, path in addresses() if path.startswith("/api/runs/1/")]
    publisher = api_as("publisher")
    for end in ends:
        answer = publisher.get(run + end + queries.get(end, ""))
        assert (end, answer.status_code, SSN.encode() in answer.content) == (end, 200, False)
    assert SSN in api.get(run).json()["inputs"][0]


def test_a_value_is_explained(api, run):
    [application, *_] = api.get(run + "changes/").json()["facts"]
    answer = api.get(f"{run}why/?fact={application['number']}&member=Approved").json()
    assert [link["rule"] for link in answer["chain"]] == ["Evaluate credit rating", "Evaluate income"]
    assert "Did you mean Approved?" in error(api.get(f"{run}why/?fact=1&member=Aproved"), 404)["message"]


def test_a_rule_that_did_not_fire_is_explained(api, live_loan):
    run = api.post(live_loan, [APPLICATION, "<Property><Price>100</Price></Property>"]).json()["id"]
    answer = api.get(f"/api/runs/{run}/why-not/?rule=Evaluate income").json()
    assert "not < 0.2" in answer["candidates"][0]["checks"][0]["working"]


def test_a_step_shows_the_agenda_after_a_firing(api, run):
    step = api.get(run + "steps/1/").json()
    assert (step["rule"], step["waiting"]) == ("Evaluate income", [["Evaluate credit rating", [1, 3]]])


def test_the_recording_level_holds_for_the_next_run(api, live_loan, run):
    changed = api.patch("/api/rulesets/loan/recording/", {"level": "outcome", "keep_days": 30})
    assert (
        changed.json()
        == api.get("/api/rulesets/loan/recording/").json()
        == {"level": "outcome", "keep_days": 30}
    )
    later = api.post(live_loan, [APPLICATION, PROPERTY]).json()["id"]
    assert api.get(f"/api/runs/{later}/trace/").json()["level"] == "outcome"


def test_the_dashboard_and_the_tuning_figures_are_served(api, run):
    figures = api.get("/api/rulesets/loan/dashboard/").json()
    assert (figures["total"]["runs"], len(figures["slots"]), len(figures["rules"])) == (1, 7, 2)
    assert api.get("/api/rulesets/loan/tuning/").json()["results"][0]["instances"] == 1


@pytest.mark.parametrize(
    ("facts", "fits"),
    [
        ({"Day": "2024-01-01", "Order": {"sums": {"net": 5}, "lines": [{"Qty": 1}], "more": 1}}, True),
        ({"Day": "2024-01-01", "Order": [{"sums": {"net": 5}, "Note": None}]}, True),
        ({"Day": "2024-01-01", "Order": {"sums": {}}}, False),
        ({"Day": "2024-01-01", "Order": {"sums": {"net": 5}, "lines": [{"Qty": 1.5}]}}, False),
        ({"Day": "2024-01-01", "Line": {"Qty": 1}}, False),
        ({}, False),
    ],
)
def test_the_input_schema_agrees_with_the_engine(api, live, facts, fits):
    address = live(ORDERS)
    validator = jsonschema.Draft202012Validator(schema := api.get("/api/rulesets/test/schema/").json())
    validator.check_schema(schema)
    assert (validator.is_valid(facts), api.post(address, facts).status_code == 200) == (fits, fits)
