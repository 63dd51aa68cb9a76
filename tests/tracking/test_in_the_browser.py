import re

from playwright.sync_api import expect

from composer.services import drafts
from tests.browsing import assert_accessible


def section(page, name):
    page.get_by_role("navigation", name="Run", exact=True).get_by_role("link", name=name, exact=True).click()


def test_the_list_updates_itself_and_its_filters_can_be_shared(page, run_example):
    approved = run_example("loan", "approved/*", correlation_id="app-1")
    page.goto("/runs/")
    rows = page.locator("tbody tr")
    expect(rows).to_have_count(1)
    run_example("loan", "declined/*")
    run_example("order", "*.json")
    expect(rows).to_have_count(3, timeout=15_000)
    page.get_by_label("Ruleset").select_option("loan")
    expect(rows).to_have_count(2)
    expect(page.get_by_label("Version")).to_be_visible()
    page.get_by_label("Rule fired").fill("Evaluate income")
    page.keyboard.press("Enter")
    expect(rows).to_have_count(1)
    run_example("loan", "declined/*")
    run_example("loan", "approved/*")
    expect(rows).to_have_count(2, timeout=15_000)
    page.reload()
    expect(rows).to_have_count(2)
    assert_accessible(page)
    page.get_by_role("link", name=str(approved.pk), exact=True).click()
    expect(page.get_by_role("heading", name=f"Run {approved.pk}")).to_be_visible()


def test_a_changed_value_leads_to_the_firings_and_the_input_behind_it(page, run_example):
    page.goto(run_example("loan", "approved/*").get_absolute_url())
    expect(page.locator(".comparison ins").first).to_have_text("<Approved>true</Approved>")
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
        page.get_by_role("link", name="Text, in Microsoft's format").click()
    assert download.value.path().read_text().count("RULE FIRED") == 2
    page.keyboard.press("Escape")
    page.get_by_role("link", name="true", exact=True).click()
    expect(page.get_by_role("heading", name="Why Approved of Application #1 is true")).to_be_visible()
    expect(page.locator("section.link h4 a")).to_have_text(["Evaluate credit rating", "Evaluate income"])
    expect(page.get_by_role("listitem").filter(has_text="Income of Application #1 = 40000")).to_be_visible()
    assert_accessible(page)


def test_the_timeline_is_filtered_and_the_stepper_steps(page, run_example):
    page.goto(run_example("order", "*.json").get_absolute_url())
    section(page, "Timeline")
    page.get_by_label("Rule", exact=True).select_option("Free shipping")
    expect(page.locator(".timeline li")).to_have_count(2)
    page.get_by_label("Detail").select_option("everything")
    expect(page.locator(".timeline li.test").first).to_contain_text("Order.Country IN Nearby is true")
    assert_accessible(page)
    page.get_by_role("link", name="Step 5").first.click()
    agenda = page.get_by_role("region", name="Agenda")
    expect(agenda.get_by_text("Added")).to_have_count(2)
    page.get_by_role("button", name="Next step").click()
    expect(page.get_by_role("heading", name="After firing 6 of 10")).to_be_visible()
    page.get_by_role("slider").press("ArrowRight")
    expect(agenda.get_by_role("listitem").filter(has_text="Removed unfired")).to_contain_text(
        "Standard shipping"
    )
    expect(page).to_have_url(re.compile(r"\?step=7$"))
    expect(page.get_by_role("slider")).to_be_focused()
    page.get_by_role("button", name="Previous step").click()
    expect(page.get_by_role("slider")).to_have_value("6")
    assert_accessible(page)


def test_why_not_leads_from_a_missing_fact_to_the_test_that_failed(page_of, ben, run_example):
    page = page_of(ben)
    page.goto(run_example("loan", "declined/*").get_absolute_url())
    expect(page.get_by_text("Sensitive values hidden")).to_be_visible()
    page.get_by_role("link", name="Why not? Evaluate credit rating").click()
    reason = page.locator("[data-cause]")
    expect(reason).to_contain_text("There was no CreditRating in working memory.")
    reason.get_by_role("link", name="Evaluate income").click()
    expect(page.locator(".working")).to_have_text("65000 / 225000 = 0.289, not < 0.2")
    assert_accessible(page)


def test_a_value_leads_to_the_rule_that_passed_its_fact_over(page, run_example):
    page.goto(run_example("order", "*.json").get_absolute_url())
    page.get_by_role("link", name="12.50").click()
    page.get_by_role("link", name="Why not? Free shipping").click()
    expect(page.get_by_role("heading", name="“Free shipping” did not fire for Order #2")).to_be_visible()
    expect(page.locator("[data-cause]").first).to_contain_text('"US"')
    assert_accessible(page)
    page.get_by_label("Fact", exact=True).focus()
    page.get_by_label("Fact", exact=True).select_option("Line #2")
    expect(page.locator("[data-cause]").first).to_contain_text("1, not >= 10")
    expect(page.get_by_label("Fact", exact=True)).to_be_focused()


def test_the_dashboard_leads_to_the_runs_that_failed(page, run_example):
    for pattern in ("gold*", "small*", "../order/*.json"):
        run_example("discounts", pattern)
    page.goto("/rulesets/discounts/dashboard/")
    expect(page.get_by_role("heading", name="Runs 3")).to_be_visible()
    expect(page.get_by_role("region", name="Never fired").get_by_role("listitem")).to_have_text(
        "Large basket"
    )
    expect(page.get_by_role("row", name="Amount to pay")).to_contain_text("2")
    assert_accessible(page)
    page.get_by_role("group", name="Errors over time").get_by_role("link").click()
    expect(page.locator("tbody tr")).to_have_text(re.compile("Input refused"))


def test_the_network_narrows_to_a_rule_and_its_neighbours(page, run_example):
    run_example("order", "*.json")
    page.goto("/rulesets/order/network/")
    network = page.get_by_role("group", name="The compiled network")
    expect(network.locator(".node.rule")).to_have_count(6)
    expect(network.locator(".node.join")).to_contain_text("Join 1")
    assert_accessible(page)
    network.get_by_role("link", name="Free shipping").click()
    expect(network.locator(".node.rule")).to_contain_text(
        ["Add up the lines", "Free shipping", "Total and due date"]
    )
    expect(network.locator(".node.rule")).to_have_count(3)


def test_tuning_applies_what_it_measured_to_the_draft(page, run_example, ada):
    ruleset = run_example("order", "*.json").ruleset
    drafts.replace(
        ruleset, drafts.text_of(ruleset).replace("Quantity: integer", "Quantity: integer SIDE EFFECTS"), ada
    )
    page.goto("/rulesets/order/tuning/")
    assert_accessible(page)
    page.get_by_role("button", name="Apply to Line").click()
    expect(page.get_by_role("row", name="Line")).to_contain_text("As measured")
    page.get_by_role("button", name="Cache Line.Quantity").click()
    expect(page.get_by_text("There are none.")).to_be_visible()
    text = drafts.text_of(ruleset)
    assert 'FACT Line IN Order AT "lines" INSTANCES 3 SELECTIVITY 66.7%' in text
    assert "Quantity: integer CACHED" in text


def test_the_recording_level_is_set_from_the_list_of_runs(page, run_example):
    assert run_example("loan", "approved/*").level == 1
    page.goto("/rulesets/loan/runs/")
    page.get_by_role("link", name="Recording and retention").click()
    page.get_by_label("Record", exact=True).select_option(label="Outcome only")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved how runs are recorded.")).to_be_visible()
    assert_accessible(page)
    assert run_example("loan", "approved/*").level == 0
