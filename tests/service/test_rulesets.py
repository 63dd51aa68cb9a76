"""Writing and publishing rules through the API."""

import pytest

from composer.models import Ruleset
from tests.service.samples import error

PRICING = """VALUE Total: decimal
VALUE Discount: decimal DEFAULT 0

FACT Order
  Qty: integer

RULE "Large"
IF Total > 100
THEN Discount = 10%

RULE "Huge"
IF Total > 1000
THEN Discount = 20%
"""
HOME = "/api/rulesets/pricing/"


@pytest.fixture
def created(api):
    return api.post("/api/rulesets/", {"slug": "pricing", "name": "Pricing", "source": PRICING})


def names(api, what="rules"):
    return [row["name"] for row in api.get(f"{HOME}{what}/").json()["results"]]


def address(api, what, name):
    rows = api.get(f"{HOME}{what}/").json()["results"]
    return next(f"{HOME}{what}/{row['id']}/" for row in rows if row["name"] == name)


def test_a_new_ruleset_is_a_draft_until_it_is_published(api, created):
    assert (created.status_code, created["Location"]) == (201, HOME)
    assert created.json().items() >= {"live_version": None, "source": PRICING, "problems": []}.items()
    assert api.post(f"{HOME}publish/").json().items() >= {"version": 1, "live": True, "note": ""}.items()
    assert api.get(HOME).json().items() >= {"live_version": 1, "has_unpublished_changes": False}.items()


def test_publishing_an_unchanged_draft_again_leaves_the_live_version(api, created):
    assert [api.post(f"{HOME}publish/", {"note": "x"}).json()["version"] for _ in range(2)] == [1, 1]


def test_a_draft_with_errors_is_saved_but_not_published(api, created):
    saved = api.patch(HOME, {"source": PRICING.replace("Total > 100\n", "Totl > 100\n")}).json()
    refusal = error(api.post(f"{HOME}publish/"), 422)
    assert refusal["code"] == "invalid_rules"
    assert refusal["problems"] == saved["problems"]
    assert saved["problems"][0].items() >= {"line": 8, "column": 4, "suggestion": "Total"}.items()


def test_a_slug_is_taken_once(api, created):
    assert (
        "pricing" in error(api.post("/api/rulesets/", {"slug": "pricing", "name": "Other"}), 409)["message"]
    )


@pytest.mark.parametrize(
    ("body", "place"),
    [
        ('{"slug": "a b"}', {"field": "slug"}),
        ('{"name": "a", "source": "\\u0000"}', {"field": "source"}),
        (
            '{"name": "a", "sorce": ""}',
            {"field": "sorce", "message": "There is no such field. Did you mean source?"},
        ),
        ('{"name": "a",\n "slug" 1}', {"line": 2, "column": 9}),
        ("name=a", {"line": 1, "message": "a JSON object is expected"}),
        ("[]", {"message": "The body must be a JSON object."}),
    ],
)
def test_an_error_names_the_place_of_the_mistake(api, body, place):
    refusal = error(api.post("/api/rulesets/", body, content_type="application/json"), 400)
    assert refusal["problems"][0].items() >= place.items()


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [("get", "/api/nothing/", 404), ("post", "/api/rulesets", 404), ("get", HOME, 404), ("put", HOME, 405)],
)
def test_every_error_has_one_shape(api, method, path, status):
    assert list(error(getattr(api, method)(path), status)) == ["code", "message", "problems"]


def test_lists_come_in_pages(api, make_ruleset):
    for name in "ABC":
        make_ruleset("", name)
    first = api.get("/api/rulesets/?page_size=2").json()
    pages = first["results"], api.get(first["next"]).json()["results"]
    assert (first["count"], [[row["slug"] for row in page] for page in pages]) == (3, [["a", "b"], ["c"]])


def test_rules_are_added_changed_moved_deleted_and_restored(api, created):
    added = api.post(f"{HOME}rules/", {"text": 'RULE "Any" IF true THEN Discount = 1%'})
    assert added.status_code == 201
    huge = address(api, "rules", "Huge")
    assert (
        'RULE "Huge" PRIORITY 5 DISABLED' in api.patch(huge, {"priority": 5, "enabled": False}).json()["text"]
    )
    assert names(api) == ["Huge", "Large", "Any"]
    api.post(f"{huge}move/", {"neighbour": added.json()["id"]})
    api.post(f"{huge}duplicate/")
    assert api.delete(huge).status_code == 204
    assert names(api) == ["Large", "Any", "Huge (copy)"]
    entry = api.get(f"{HOME}history/").json()["results"][0]
    assert (entry["actor"], entry["action"], entry["restorable"]) == ("admin-service", "deleted", True)
    api.post(f"{HOME}history/{entry['id']}/restore/")
    assert names(api) == ["Large", "Any", "Huge", "Huge (copy)"]


def test_a_declaration_of_another_kind_is_not_added(api, created):
    error(api.post(f"{HOME}rules/", {"text": "CONST Limit = 1"}), 409)
    assert api.post(f"{HOME}declarations/", {"text": "CONST Limit = 1"}).status_code == 201
    assert names(api, "declarations") == ["Total", "Discount", "Limit"]


def test_a_change_to_an_old_revision_is_a_conflict(api, created):
    large = address(api, "rules", "Large")
    api.patch(large, {"priority": 1, "revision": 1})
    refusal = error(api.patch(large, {"text": 'RULE "Large" IF true THEN Discount = 0', "revision": 1}), 409)
    assert (refusal["code"], refusal["revision"]) == ("conflict", 2)
    error(api.patch(HOME, {"name": "Renamed", "source": "", "revision": 1}), 409)
    assert api.get(HOME).json()["name"] == "Pricing"


def test_the_three_binding_properties_are_set(api, created):
    order = address(api, "facts", "Order")
    api.patch(order, {"instances": 100, "selectivity": 12.5})
    changed = api.patch(f"{order}members/Qty/", {"side_effects": True}).json()
    assert changed["text"] == "FACT Order INSTANCES 100 SELECTIVITY 12.5%\n  Qty: integer SIDE EFFECTS"


def test_versions_are_compared_rolled_back_and_copied(api, created):
    api.post(f"{HOME}publish/")
    api.patch(HOME, {"source": PRICING.replace("10%", "15%")})
    api.post(f"{HOME}publish/", {"note": "More"})
    [change] = api.get(f"{HOME}compare/?old=1&new=2").json()["results"]
    assert (change["declaration"], change["kind"]) == ("rule “Large”", "changed")
    assert api.post(f"{HOME}rollback/").json()["version"] == 1
    assert [row["live"] for row in api.get(f"{HOME}versions/").json()["results"]] == [False, True]
    assert api.post(f"{HOME}versions/2/live/").json()["live"]
    assert api.post(f"{HOME}versions/1/draft/").json()["source"] == PRICING
    assert api.get(f"{HOME}versions/1/").json()["source"] == PRICING


def test_approval_takes_a_second_account(api, api_as, created):
    api.patch(HOME, {"requires_approval": True})
    asked = api.post(f"{HOME}publish/")
    assert asked.status_code == 202
    waiting = f"{HOME}requests/{asked.json()['id']}/"
    error(api.post(f"{waiting}approve/"), 409)
    error(api_as("author").post(f"{waiting}decline/"), 403)
    assert api_as("publisher").post(f"{waiting}approve/").json()["approved_by"] == "publisher-service"


def test_archiving_takes_a_publisher(api, api_as, created):
    error(api_as("author").patch(HOME, {"archived": True}), 403)
    api.patch(HOME, {"archived": True})
    assert [api.get(f"/api/rulesets/{query}").json()["count"] for query in ("", "?archived=true")] == [0, 1]


def test_rules_past_the_limit_are_refused(api, created, limit):
    limit(rules=1)
    error(api.post("/api/rulesets/", {"name": "Another", "source": PRICING}), 413)
    assert "at most 1 rules" in error(api.post(f"{address(api, 'rules', 'Large')}duplicate/"), 413)["message"]
    assert Ruleset.objects.count() == 1
    assert api.delete(address(api, "rules", "Large")).status_code == 204
