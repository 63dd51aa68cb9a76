from playwright.sync_api import expect

from composer.models import Ruleset
from tests.browsing import EXAMPLES, assert_accessible
from tests.editor.building import add, follow, line, pick, press, save, write

LOAN = EXAMPLES / "loan"


def declare_the_facts(page):
    page.goto("/new/")
    page.get_by_label("Name").fill("Loan")
    page.keyboard.press("Enter")
    follow(page, "Facts")
    follow(page, "Start from JSON, XML or an XSD")
    page.get_by_label("Or choose files").set_input_files(sorted((LOAN / "approved").iterdir()))
    press(page, "Propose types")
    press(page, "Add to the ruleset")
    follow(page, "New type")
    page.get_by_label("Name").fill("CreditRating")
    press(page, "Add type")
    for member, kind in (("SSN", "text"), ("Value", "integer")):
        page.get_by_label("Name").fill(member)
        page.get_by_label("Type", exact=True).select_option(kind)
        page.get_by_label("Name").press("Enter")
        expect(page.get_by_text(f"Added {member}.")).to_be_visible()


def start_rule(page, name):
    follow(page, "Rules")
    follow(page, "New rule")
    write(page.locator("#builder"), "Name", name)
    return page.get_by_role("region", name="If"), page.get_by_role("region", name="Then")


def build_the_income_rule(page):
    condition, actions = start_rule(page, "Evaluate income")
    pick(condition, "What to test", "Application.Income")
    pick(condition, "What to test", "A calculation")
    pick(condition, "Sign before part 2", "÷")
    pick(condition, "Part 2", "Property.Price")
    pick(condition, "Comparison", "is less than")
    write(condition, "Compared with: value", "0.2")
    pick(actions, "What to do", "Assert a new")
    pick(actions, "Target", "CreditRating")
    add(actions, "Member")
    pick(actions, "Member", "members copied from")
    pick(actions, "Given", "Application")
    add(actions, "Member")
    pick(actions, "Member", "Value")
    write(actions, "Given: value", "750")
    save(page)


def build_the_rating_rule(page):
    condition, actions = start_rule(page, "Evaluate credit rating")
    pick(condition, "What to test", "Application.SSN")
    pick(condition, "Compared with", "CreditRating.SSN")
    add(condition, "Test")
    pick(condition, "What to test", "CreditRating.Value")
    pick(condition, "Comparison", "is more than")
    write(line(condition, "Test 2"), "Compared with: value", "725")
    pick(actions, "What to do", "Call")
    pick(actions, "Target", "A new action…")
    write(actions, "Name of the action", "SendApprovalLetter")
    add(actions, "Argument")
    pick(actions, "Given", "Application.Name")
    press(page, "Declare the action SendApprovalLetter(text)")
    expect(actions.get_by_label("Target")).to_have_value("SendApprovalLetter")
    save(page)


def try_applicant(page, folder):
    panel = page.get_by_role("complementary", name="Try the saved draft")
    panel.get_by_role("radiogroup").get_by_text("Upload").click()
    panel.locator("input[type=file]").set_input_files(sorted((LOAN / folder).iterdir()))
    press(panel, "Run the draft")
    return panel


def publish(page, number):
    follow(page, "Review and publish")
    press(page, "Publish")
    expect(page.locator(".masthead")).to_contain_text(f"Version {number} is live")


def test_a_newcomer_builds_tries_publishes_changes_and_rolls_back_the_loan(page):
    declare_the_facts(page)
    build_the_income_rule(page)
    build_the_rating_rule(page)
    outcome = try_applicant(page, "approved")
    expect(outcome).to_contain_text("SendApprovalLetter")
    expect(outcome).to_contain_text("Applicant A")
    assert_accessible(page)
    publish(page, 1)

    follow(page, "Rules")
    follow(page, "Evaluate income")
    expect(try_applicant(page, "declined")).to_contain_text("No rule fired")
    write(page, "Compared with: value", "0.3")
    save(page)
    expect(try_applicant(page, "declined")).to_contain_text("SendApprovalLetter")
    publish(page, 2)

    page.get_by_role("link", name="What changed in Version 2").click()
    expect(page.locator("del")).to_have_text("0.2")
    expect(page.locator("ins")).to_have_text("0.3")
    follow(page, "Versions")
    press(page, "Roll back to version 1")
    expect(page.locator(".masthead")).to_contain_text("Version 1 is live")
    assert Ruleset.objects.get().live.source.text.endswith(
        'RULE "Evaluate income"\n'
        "IF Application.Income / Property.Price < 0.2\n"
        "THEN Assert new CreditRating(Application, Value = 750)\n\n"
        'RULE "Evaluate credit rating"\n'
        "IF Application.SSN = CreditRating.SSN AND CreditRating.Value > 725\n"
        "THEN SendApprovalLetter(Application.Name)\n"
    )
