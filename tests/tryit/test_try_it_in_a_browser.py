from playwright.sync_api import expect

from tests.browsing import EXAMPLES, assert_accessible, type_rules
from tracking.models import Run


def fill(card, **values):
    for label, value in values.items():
        card.get_by_label(label).first.fill(value)


def run(page):
    page.get_by_role("button", name="Run the draft").click()
    return page.get_by_role("status", name="Result")


def test_an_analyst_fills_in_an_order_and_reads_the_result(page, make_ruleset):
    make_ruleset((EXAMPLES / "order" / "order.rules").read_text(encoding="utf-8"), "Order")
    page.goto("/rulesets/order/try/")
    fill(page, Placed="2026-03-16", Country="DE", Sku="WRONG")
    for lines in (2, 3):
        page.get_by_role("button", name="Add Line").click()
        expect(page.get_by_label("Sku")).to_have_count(lines)
    fill(page.get_by_role("group", name="Line 2"), Sku="PAPER", Quantity="20", Price="4.95")
    fill(page.get_by_role("group", name="Line 3"), Sku="TONER", Quantity="one", Price="61")
    page.get_by_role("button", name="Remove this Line").first.click()
    expect(page.get_by_label("Sku")).to_have_count(2)
    expect(run(page)).to_contain_text("Correct the marked fields")
    expect(page.get_by_label("Quantity").last).to_be_focused()
    assert_accessible(page)

    page.get_by_label("Quantity").last.fill("1")
    page.reload()
    expect(page.get_by_label("Sku").last).to_have_value("TONER")
    result = run(page)
    expect(result).to_contain_text("150.10")
    expect(result).to_contain_text("Bulk discount")
    assert_accessible(page)

    page.get_by_role("button", name="Start over").click()
    expect(page.get_by_label("Sku")).to_have_count(1)
    expect(page.get_by_label("Sku")).to_have_value("")
    result.get_by_role("link", name="Trace").click()
    expect(page.get_by_role("main")).to_contain_text("Free shipping")


def test_an_example_runs_on_its_sample_in_one_click(page, loan):
    page.goto("/rulesets/loan/try/")
    for sample, firings in (("Approved", "2 firings"), ("Declined", "0 firings")):
        page.get_by_role("button", name=sample).click()
        expect(page.get_by_role("status", name="Result")).to_contain_text(firings)


def test_beside_the_editor_it_follows_the_draft(page, loan):
    page.goto("/rulesets/loan/text/")
    panel = page.get_by_role("form", name="Try it")
    panel.get_by_label("Upload").check()
    panel.get_by_label("JSON or XML files").set_input_files(
        sorted((EXAMPLES / "loan" / "approved").iterdir())
    )
    result = run(page)
    expect(result).to_contain_text("SendApprovalLetter")

    panel.get_by_role("radio", name="Form").check()
    fill(panel, Price="5")
    type_rules(page, 'FACT Property\n  Price: decimal\n  Rooms: integer\nRULE "<script>" IF true THEN Halt')
    page.get_by_role("button", name="Save", exact=True).click()
    expect(panel.get_by_label("Rooms")).to_be_visible()
    expect(panel.get_by_label("Price")).to_have_value("5")
    expect(result.get_by_text("The draft has changed")).to_be_visible()

    panel.get_by_role("radio", name="Paste").check()
    panel.get_by_label("JSON or XML", exact=True).fill('{"Property": {"Price": 7}}')
    expect(run(page)).to_contain_text("<script>")


def test_what_is_typed_beside_it_is_saved_and_then_run(page, loan):
    page.goto(loan.url("rule", loan.rules.get(name="Evaluate income").pk))
    result = page.get_by_role("status", name="Result")
    page.get_by_role("button", name="Declined").click()
    expect(result).to_contain_text("0 firings")
    page.get_by_label("Compared with: value").fill("0.3")
    page.get_by_role("button", name="Save and run").click()
    expect(result).to_contain_text("2 firings")
    expect(page.get_by_role("button", name="Run the draft")).to_be_visible()

    page.goto(loan.url("new-rule"))
    page.get_by_role("button", name="Text", exact=True).click()
    type_rules(page, 'RULE "Stop" PRIORITY 9 IF Property.Price > 1 THEN Halt')
    page.get_by_role("button", name="Save and run").click()
    expect(result).to_contain_text("Halted")
    assert Run.objects.count() == 3


def test_the_rule_and_the_price_are_in_sight_together(page, make_ruleset):
    make_ruleset((EXAMPLES / "motor" / "motor.rules").read_text(encoding="utf-8"), "Motor")
    page.goto("/rulesets/motor/")
    page.get_by_role("link", name="High mileage").click()
    page.get_by_role("button", name="Family car").click()
    expect(page.get_by_role("link", name="276.84")).to_be_in_viewport()
    expect(page.get_by_role("region", name="Then")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Run the draft")).to_be_in_viewport()
