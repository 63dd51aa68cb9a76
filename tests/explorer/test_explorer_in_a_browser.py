from playwright.sync_api import expect

from composer.services import drafts
from tests.browsing import EXAMPLES, assert_accessible


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def follow(place, name):
    place.get_by_role("link", name=name, exact=True).click()


def test_an_analyst_declares_the_loan_from_sample_xml_without_any_text(page, make_ruleset):
    ruleset = make_ruleset("", "Loan")
    page.goto("/rulesets/loan/facts/")
    assert_accessible(page)
    follow(page, "Start from JSON, XML or an XSD")
    page.get_by_label("Or choose files").set_input_files(sorted((EXAMPLES / "loan" / "approved").iterdir()))
    assert_accessible(page)
    press(page, "Propose types")
    page.get_by_label("Add Application.Name").uncheck()
    assert_accessible(page)
    press(page, "Add to the ruleset")

    follow(page, "New type")
    page.get_by_label("Name").fill("CreditRating")
    page.get_by_label("Arrives as").select_option("XML")
    press(page, "Add type")
    page.get_by_label("Name").fill("SSN")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Added SSN.")).to_be_visible()
    expect(page.get_by_label("Name")).to_be_focused()
    for text, key in (("Value", "Tab"), ("integer", "Tab"), ("750", "Enter")):
        page.keyboard.type(text)
        page.keyboard.press(key)
    expect(page.get_by_text("Added Value.")).to_be_visible()

    page.get_by_label("Instances").fill("1")
    page.get_by_label("Selectivity").fill("12.5")
    page.get_by_role("group", name="SideEffects").get_by_label("Value").check()
    press(page, "Save properties")
    expect(page.get_by_role("list", name="Members")).to_contain_text("Side effects")
    assert_accessible(page)

    follow(page, "Actions")
    page.get_by_label("Name").fill("SendLetter")
    page.get_by_label("Parameter 1").select_option("Application")
    press(page, "Add action")
    expect(page.get_by_role("list", name="Actions")).to_contain_text("(Application)")
    assert_accessible(page)
    assert drafts.text_of(ruleset).split("\n\n") == [
        "FACT Application XML\n  SSN: text\n  Income: decimal",
        "FACT Property XML\n  Price: decimal",
        "FACT CreditRating XML INSTANCES 1 SELECTIVITY 12.5%\n"
        "  SSN: text\n  Value: integer DEFAULT 750 SIDE EFFECTS",
        "ACTION SendLetter(Application)\n",
    ]


def test_a_rename_survives_leaving_the_page_and_reaches_the_rules(page, loan):
    page.goto("/rulesets/loan/facts/")
    follow(page, "Edit Income")
    page.get_by_role("textbox", name="Name").fill("Salary")
    follow(page, "Property")
    follow(page, "Application")
    follow(page, "Edit Income")
    expect(page.get_by_role("textbox", name="Name")).to_have_value("Salary")
    assert_accessible(page)
    press(page, "Save")

    follow(page, "Delete Salary")
    expect(page.get_by_role("heading", name="Application.Salary is used in 1 place")).to_be_visible()
    expect(page.get_by_role("main")).to_contain_text("Application.Salary / Property.Price")
    assert_accessible(page)
    press(page, "Delete anyway")
    expect(page.get_by_text("Deleted Application.Salary")).to_be_visible()
    expect(page.get_by_role("list", name="Members")).not_to_contain_text("Salary")
