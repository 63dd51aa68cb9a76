from playwright.sync_api import expect

from composer.services import drafts, versions
from tests.browsing import assert_accessible
from tests.lints.cases import FOUND, SHOP

TYPES = SHOP[: SHOP.index("FACT Line")]
LOST = TYPES + FOUND["the better discount is lost"][1]
API = "/api/rulesets/test/findings/"


def test_a_finding_stands_beside_its_rule_and_one_click_fixes_it(page, make_ruleset):
    ruleset = make_ruleset(LOST)
    page.goto("/rulesets/test/")
    expect(page.locator(".rule-row").first).to_contain_text("The lowest priority has the last word")
    assert_accessible(page)
    page.get_by_role("link", name="A", exact=True).click()
    page.get_by_role("button", name="Let the higher priority win").click()
    expect(page.locator(".toast.success")).to_contain_text("Fixed")
    assert [rule.group for rule in ruleset.rules.all()] == ["Order.Discount"] * 2
    assert "higher priority win" in ruleset.audit.first().note


def test_findings_show_before_publishing_and_can_be_silenced_there(page, make_ruleset):
    ruleset = make_ruleset(LOST)
    page.goto("/rulesets/test/publish/")
    expect(page.get_by_role("heading", name="The checker has 1 warning")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="This is intended").click()
    expect(page.locator(".toast.success")).to_contain_text("Allowed overwritten on A")
    expect(page.locator(".lint")).to_have_count(0)
    assert ruleset.rules.get(name="A").text.startswith("# allow: overwritten\n")


def test_a_fix_that_deletes_the_open_rule_leads_to_the_list(signed_in, make_ruleset):
    ruleset = make_ruleset(TYPES + FOUND["a special case"][1])
    back = f"/rulesets/test/rules/{ruleset.rules.get(name='A').pk}/"
    answer = signed_in.post(
        "/rulesets/test/findings/fix/", {"digest": ruleset.digest, "finding": 0, "back": back}
    )
    assert (answer.url, [rule.name for rule in ruleset.rules.all()]) == ("/rulesets/test/", ["B"])
    assert "Nothing to report" in signed_in.get("/rulesets/test/findings/").text


def test_rules_on_a_shared_vocabulary_are_checked_and_fixed(api_as, make_ruleset, ada):
    versions.publish(make_ruleset(f'VOCABULARY "Shop"\n{TYPES}CONST Spare = 1', "Shop"), ada, "")
    ruleset = make_ruleset('USE "Shop" VERSION 1\n' + LOST.removeprefix(TYPES))
    api = api_as("author")
    assert [each["code"] for each in api.get(API).json()["findings"]] == ["overwritten"]
    assert api.post(API, {"digest": ruleset.digest, "index": 0}, format="json").json()["findings"] == []


def test_the_api_lists_and_fixes_findings_but_not_on_a_draft_that_has_changed(api_as, make_ruleset, ada):
    ruleset, api = make_ruleset(LOST), api_as("author")
    stale = api.get(API).json()
    assert [each["code"] for each in stale["findings"]] == ["overwritten"]
    drafts.edit(ruleset.rules.get(name="A"), ada, priority=20)
    assert api.post(API, {"digest": stale["digest"], "index": 0}, format="json").status_code == 409
    assert (
        api.post(API, {"digest": api.get(API).json()["digest"], "index": 0}, format="json").json()["findings"]
        == []
    )
