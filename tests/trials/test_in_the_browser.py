from playwright.sync_api import expect

from composer.services import drafts
from tests.browsing import assert_accessible, type_rules
from tests.trials.conftest import SSN
from tracking.jobs.running import drain


def test_a_run_is_saved_as_a_test_that_fails_on_a_save_and_blocks_publishing(page_of, ben, loan, apply):
    page = page_of(ben)
    page.goto(apply(40000).get_absolute_url())
    page.get_by_role("button", name="Save as test").click()
    expect(page.get_by_role("region", name="Verdict")).to_contain_text("Passed")
    assert SSN not in page.content()
    page.get_by_label("Name").fill("A modest income is approved")
    page.get_by_role("button", name="Save and run").click()
    expect(page.get_by_text("Saved the test.")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("link", name="Text", exact=True).click()
    expect(page.get_by_role("link", name="1 test passes")).to_be_visible()
    type_rules(page, drafts.text_of(loan).replace("> 725", "> 760"))
    page.keyboard.press("ControlOrMeta+s")
    expect(page.get_by_role("link", name="1 test fails")).to_be_visible()
    page.get_by_role("link", name="Review and publish").click()
    expect(page.get_by_role("main")).to_contain_text("Application.Approved is false, not true.")
    expect(page.get_by_role("button", name="Publish", exact=True)).to_be_hidden()
    assert_accessible(page)

    page.get_by_role("link", name="update the tests").click()
    expect(page.get_by_role("region", name="Rule coverage")).to_contain_text("1 of 2 fired")
    assert_accessible(page)
    page.get_by_role("button", name="Accept all new results").click()
    page.get_by_role("link", name="Review and publish").click()
    page.get_by_role("button", name="Publish", exact=True).click()
    expect(page.get_by_text("Version 2 is live.")).to_be_visible()


def test_a_test_is_made_in_the_form(page, loan):
    page.goto("/rulesets/loan/tests/")
    page.get_by_role("link", name="New test").click()
    page.locator("#test-name").fill("Too dear")
    page.get_by_role("button", name="Add a value").click()
    page.get_by_label("Member or value").fill("Application.Approved")
    page.get_by_label("Expected value").fill("yes")
    page.get_by_role("button", name="Add Property").click()
    page.get_by_role("button", name="Remove this Property").nth(1).click()
    expect(page.get_by_label("Price")).to_have_count(1)
    application = page.get_by_role("group", name="Application")
    for label, value in {"Name": "B", "SSN": "1", "Income": "90000"}.items():
        application.get_by_label(label).fill(value)
    page.get_by_label("Price").fill("225000")
    assert_accessible(page)
    page.get_by_role("button", name="Save and run").click()
    expect(page.get_by_role("row", name="Failed Application.Approved true false")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Expected value").fill("false")
    page.get_by_role("button", name="Save and run").click()
    expect(page.get_by_role("row", name="Passed Application.Approved false false")).to_be_visible()
    page.get_by_role("button", name="See why").click()
    expect(page.get_by_role("main")).to_contain_text("No rule fired.")


def test_a_publisher_reads_a_backtest_before_publishing(page_of, ben, live_loan, apply, rewrite):
    page = page_of(ben)
    runs = [apply(income) for income in (40000, 50000, 90000)]
    rewrite(live_loan, "< 0.2", "< 0.25")
    page.goto("/rulesets/loan/publish/")
    page.get_by_role("button", name="Backtest on the last 3 runs").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    drain()
    expect(page.get_by_role("main")).to_contain_text("1 of 3 decisions changes (33.3%)")
    expect(page.get_by_role("region", name="Application.Approved")).to_contain_text("1 → 2")
    expect(page.get_by_role("row", name="Evaluate income 1 1 2")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("link", name=str(runs[1])).click()
    expect(page.get_by_role("region", name="Why in the live version")).to_contain_text(
        "Evaluate income Did not fire"
    )
    expect(page.get_by_role("region", name="Why in the draft")).to_contain_text("Property.Price < 0.25")
    assert SSN not in page.content()
    assert_accessible(page)
    page.get_by_role("link", name="Review and publish").click()
    expect(page.get_by_role("main")).to_contain_text("1 of 3 decisions would change.")


def test_a_trial_becomes_a_test_and_a_backtest_is_cancelled(page, live_loan):
    page.goto("/rulesets/loan/try/")
    page.locator("try-it:defined").get_by_role("button", name="Approved").click()
    page.get_by_role("button", name="Save as test").click()
    expect(page.get_by_role("row", name="Passed Application.Approved true true")).to_be_visible()
    page.get_by_role("link", name="Backtest").click()
    assert_accessible(page)
    page.get_by_role("button", name="Backtest the runs").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("main")).to_contain_text("It was cancelled at 0%.")
