"""The server's limits, through the API and from the pages."""

import pytest
from django.core.exceptions import ImproperlyConfigured

from composer.limits import ServerLimits
from tests.addresses import addresses
from tests.service.samples import HUGE_JOIN, NUMBERS, SLOW_XPATH, document, error
from tracking.models import Run

ANYTHING = 'FACT Doc XML\nFACT Order\nRULE "Any" IF true THEN Halt'


def test_limits_are_read_from_the_environment():
    chosen = {"RULEWRIGHT_MAX_FACTS": "7", "RULEWRIGHT_MAX_RUN_SECONDS": "0.5"}
    assert ServerLimits.read(chosen) == ServerLimits(facts=7, run_seconds=0.5)


@pytest.mark.parametrize(
    ("name", "text"), [("FACTS", "1.5"), ("RULES", "0"), ("DEPTH", "101"), ("RUN_SECONDS", "nan")]
)
def test_a_wrong_limit_is_named(name, text):
    with pytest.raises(ImproperlyConfigured, match=f"RULEWRIGHT_MAX_{name} must be"):
        ServerLimits.read({f"RULEWRIGHT_MAX_{name}": text})


@pytest.mark.parametrize(
    ("chosen", "fits", "exceeds", "place"),
    [
        ({"depth": 3}, {"Order": {"a": [1]}}, {"Order": {"a": [[1]]}}, "Order, a #1"),
        ({"depth": 2}, ["<Doc><a/><a/></Doc>"], ["<Doc><a/><a><b/></a></Doc>"], "document at /Doc/a[2]/b"),
        ({"digits": 3}, {"Order": {"a": -999}}, {"Order": {"a": 1000}}, "Order, a"),
        ({"digits": 1}, {"Order": {"a": 9}}, {"Order": {"a": -10}}, "Order, a"),
        ({"digits": 3}, {"Order": {"a": 0.001}}, {"Order": {"a": 1e-9}}, "Order, a"),
        ({"text_length": 2}, {"Order": [{"a": "xx"}]}, {"Order": [{"a": "xxx"}]}, "Order #1, a"),
        ({"text_length": 2}, ["<Doc a='xx'/>"], ["<Doc a='xxx'/>"], "document at /Doc"),
        ({"text_length": 2}, ["<Doc><!--xx--></Doc>"], ["<Doc><!--xxx--></Doc>"], "document at /Doc"),
        ({"text_length": 2}, ["<Doc><?p?>xx</Doc>"], ["<Doc><a><?p?>xxx</a></Doc>"], "document at /Doc/a"),
    ],
)
def test_input_past_a_limit_is_refused_with_its_place(api, live, limit, chosen, fits, exceeds, place):
    address = live(ANYTHING)
    limit(**chosen)
    assert api.post(address, fits).status_code == 200
    assert error(api.post(address, exceeds), 413)["problems"][0]["field"] == place


@pytest.mark.parametrize(
    "body", ["[" * 100_000, '{"a": 1e999999999}', '{"a": %s}' % ("9" * 100_000), "<a>" * 100_000], ids=len
)
def test_absurd_input_is_refused(api, live, body):
    assert error(api.generic("POST", live(ANYTHING), body), 400)["code"] == "invalid_input"


def test_a_large_body_is_refused_by_the_api_and_by_pages(api, signed_in, live, limit):
    address = live(ANYTHING)
    limit(body_bytes=100)
    assert "100 bytes" in error(api.post(address, {"Order": {"a": "x" * 100}}), 413)["message"]
    assert signed_in.post("/rulesets/test/text/", {"text": "x" * 100}).status_code == 413


def test_too_many_facts_stop_a_run(api, live, limit):
    limit(facts=10)
    assert "limit of 10 facts" in error(api.post(live(ANYTHING), {"Order": [{}] * 11}), 422)["message"]


def test_the_time_limit_stops_a_huge_join_that_never_fires(api, live, limit):
    limit(run_seconds=0.2)
    failure = error(api.post(live(HUGE_JOIN), NUMBERS), 422)
    assert (failure["code"], Run.objects.get().outcome) == ("limit_exceeded", "failed")


def test_the_time_limit_holds_for_a_run_from_a_page(signed_in, make_ruleset, limit):
    make_ruleset(HUGE_JOIN)
    limit(run_seconds=0.2)
    pasted = {"run": "draft", "mode": "paste", "paste": str(NUMBERS).replace("'", '"')}
    assert b"time limit of 0.2 seconds" in signed_in.post("/rulesets/test/try/panel/", pasted).content


def test_the_time_limit_stops_a_slow_xpath_and_its_run_can_be_looked_at(api, signed_in, live, limit):
    address = live(SLOW_XPATH)
    assert api.post(address, [document(3)]).json()["halted"]
    limit(run_seconds=0.1)
    failure = error(api.post(address, [document(29_000)]), 422)
    assert "inside an XPath" in failure["message"]
    for _, path in addresses():
        if "/runs/1/" in path:
            answer = signed_in.get(path.replace("/1/", f"/{failure['run']}/", 1), {"rule": "Count"})
            assert answer.status_code < 500
    assert "ending its process" in error(api.get(f"/api/runs/{failure['run']}/changes/"), 409)["message"]


def test_a_batch_is_limited_in_size_and_in_time(api, live, limit):
    address = live(HUGE_JOIN) + "batch/"
    limit(batch_inputs=2, run_seconds=0.2, batch_seconds=0.1)
    error(api.post(address, {"inputs": [{}] * 3}), 413)
    results = api.post(address, {"inputs": [NUMBERS, {}]}).json()["results"]
    assert [item["error"]["code"] for item in results] == ["limit_exceeded", "not_run"]
