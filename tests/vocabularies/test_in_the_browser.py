from playwright.sync_api import expect

from composer.services import drafts
from tests.browsing import assert_accessible
from tests.editor.building import add, follow, pick, press, save, write
from tests.vocabularies.words import RENAMED


def test_a_rule_is_built_from_phrases_and_value_sets(page, lending, make_ruleset):
    ruleset = make_ruleset("", "Cards")
    page.goto(ruleset.url("facts"))
    follow(page, "Shared vocabularies")
    press(page, "Use it")
    expect(page.get_by_role("main")).to_contain_text("Version 1, the newest")
    follow(page, "Rules")
    follow(page, "New rule")
    write(page.locator("#builder"), "Name", "Decline")
    condition, actions = page.get_by_role("region", name="If"), page.get_by_role("region", name="Then")
    pick(condition, "What to test", "the applicant's income")
    pick(condition, "Comparison", "is less than")
    pick(condition, "Compared with", "the least income")
    add(condition, "Test")
    pick(condition, "What to test", "the applicant's age")
    expect(condition.get_by_label("Compared with: value")).to_have_attribute("placeholder", "18 to 67")
    write(condition, "Compared with: value", "17")
    expect(condition.get_by_role("alert")).to_contain_text("17 is not in WorkingAge")
    pick(condition, "Comparison", "is none of")
    pick(condition, "Compared with", "WorkingAge")
    pick(actions, "Target", "the loan's status")
    pick(actions, "New value", "Declined")
    assert_accessible(page)
    save(page)
    assert ruleset.rules.get().text == (
        'RULE "Decline"\nIF Applicant.Income < LeastIncome AND Applicant.Age NOT IN WorkingAge\n'
        'THEN Applicant.Status = "Declined"'
    )
    follow(page, "Rules")
    expect(page.get_by_role("main")).to_contain_text('mark the loan as "Declined"')


def test_one_click_moves_a_draft_after_showing_what_would_break(page, approval, reissue):
    reissue(RENAMED)
    main = page.get_by_role("main")
    page.goto("/vocabularies/")
    follow(main, "Lending")
    follow(page, "Used by")
    assert_accessible(page)
    follow(page, "Approval")
    follow(page, "See what would change")
    expect(main).to_contain_text("Version 2 would cause 1 error in the draft")
    expect(main).to_contain_text("40000")
    assert_accessible(page)
    press(page, "Move to version 2")
    expect(page.locator(".toast")).to_contain_text("1 new error")
    assert "VERSION 2" in drafts.text_of(approval)
