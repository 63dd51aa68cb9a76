import pytest
from playwright.sync_api import expect

from composer.services import drafts
from tests.browsing import assert_accessible, type_rules
from tests.editor.building import add, follow, guided_view, line, pick, press, save, settled, text_view, write
from tests.language.shop import SHOP

LARGE = '# Agreed in May\nrule "Large"\nif Order.Total>100  # net\nthen Order.Status = "big"'


@pytest.fixture
def shop(make_ruleset):
    return make_ruleset(f"{SHOP}\n{LARGE}\n", "Shop")


@pytest.fixture
def editor(page, shop):
    page.goto("/rulesets/shop/")
    follow(page, "Large")
    expect(page.locator("#builder")).to_be_visible()
    return page


def saved_text(shop):
    return shop.rules.last().text


def test_groups_quantifiers_totals_and_every_action_are_built_with_pickers(page, shop):
    page.goto("/rulesets/shop/rules/new/")
    expect(page.get_by_label("Name", exact=True)).to_be_focused()
    page.keyboard.type("Everything")
    condition, actions = page.get_by_role("region", name="If"), page.get_by_role("region", name="Then")
    write(page, "Priority", "5")
    write(page, "Group", "Checks")
    page.get_by_label("Newest facts first").check()
    add(page.locator("#builder"), "Name a fact")
    pick(line(page, "Named fact 1"), "Fact type", "Claim")
    write(line(page, "Named fact 1"), "Alias", "c")

    pick(condition, "What to test", "Order.Placed")
    assert "starts with" not in condition.get_by_label("Comparison").text_content()
    pick(condition, "Comparison", "is between")
    write(condition, "Compared with: value", "2030-01-01")
    pick(condition, "Upper end", "today")

    add(condition, "All, any or none")
    group = line(condition, "Group 2")
    pick(group, "How many must hold", "none")
    pick(group, "What to test", "Order.Rush")
    add(group, "Test")
    total = line(group, "Test 2")
    pick(total, "What to test", "the sum of")
    pick(total, "Value of each fact", "Line.Qty")
    pick(total, "Comparison", "is more than")
    pick(total, "Compared with", "c.Total")

    add(condition, "There is…")
    exists = line(condition, "Test 3")
    pick(exists, "How many facts", "there is no")
    pick(exists, "Fact type", "Note")
    add(exists, "where")
    pick(exists, "What to test", "Note.Text")
    pick(exists, "Comparison", "is one of")
    write(exists, "Compared with: value", "hold, fraud")

    pick(actions, "Target", "Order.Status")
    actions.get_by_role("combobox", name="New value: value").fill("big")
    expect(actions.locator("datalist option")).to_have_attribute("value", "big")
    for verb, target in [
        ("Add to list", "Order.Tags"),
        ("Assert a new", "Note"),
        ("Call", "Notify"),
        ("Update", "Order.Status"),
        ("Assert again", "Order"),
        ("Retract", "c"),
        ("Retract every", "Part"),
        ("Retract all facts", None),
        ("End the run", None),
    ]:
        add(actions, "Action")
        pick(actions, "What to do", verb)
        if target:
            pick(actions, "Target", target)
    write(line(actions, "Action 2"), "New value: value", "seen")
    add(line(actions, "Action 3"), "Member")
    pick(line(actions, "Action 3"), "Member", "Text")
    pick(line(actions, "Action 3"), "Given", "A formula")
    write(line(actions, "Action 3"), "Given: formula", "Upper(Order.Status)")
    write(line(actions, "Action 4"), "Given: value", "done")
    expect(page.get_by_text("This rule is complete")).to_be_visible()
    assert_accessible(page)
    save(page)
    assert saved_text(shop).splitlines() == [
        'RULE "Everything" PRIORITY 5 NEWEST FIRST GROUP "Checks" FOR c: Claim',
        'IF Order.Placed BETWEEN "2030-01-01" AND Today()',
        "  AND NOT (Order.Rush OR SUM(Line.Qty FOR Line) > c.Total)",
        '  AND NOT EXISTS(Note WHERE Note.Text IN ["hold", "fraud"])',
        "THEN",
        '  Order.Status = "big"',
        '  Append(Order.Tags, "seen")',
        "  Assert new Note(Text = Upper(Order.Status))",
        '  Notify("done")',
        *(
            "  Update(Order.Status)",
            "  Assert(Order)",
            "  Retract(c)",
            "  RetractByType(Part)",
            "  Clear",
            "  Halt",
        ),
    ]


def test_switching_views_loses_nothing(editor, shop):
    text_view(editor)
    guided_view(editor)
    save(editor)
    assert saved_text(shop) == LARGE

    pick(line(editor, "Test 1"), "Compared with", "A formula")
    write(editor, "Compared with: formula", "Out *")
    expect(text_view(editor)).to_contain_text('Order.Total > ?"Out *"  # net')
    editor.locator(".cm-line").last.click()
    editor.keyboard.press("ControlOrMeta+End")
    editor.keyboard.insert_text("; Halt")
    guided_view(editor)
    expect(editor.get_by_label("Compared with: formula")).to_have_value("Out *")
    write(editor, "Compared with: formula", "Out * 2")
    editor.keyboard.press("Enter")
    expect(editor.get_by_text("Not saved")).to_be_hidden()
    assert saved_text(shop) == (
        '# Agreed in May\nRULE "Large"\nIF Order.Total > Out * 2  # net\nTHEN\n  Order.Status = "big"\n  Halt'
    )

    text_view(editor)
    type_rules(editor, 'RULE "Large" IF Order.Total >')
    guided_view(editor)
    expect(editor.get_by_role("alert")).to_contain_text("Expected a value")
    press(editor, "Show the text")
    expect(editor.locator(".cm-content")).to_have_text('RULE "Large" IF Order.Total >')


def test_lines_are_added_moved_removed_and_brought_back_by_keyboard(editor, shop):
    def key_on(name):
        editor.get_by_role("button", name=name, exact=True).last.press("Enter")
        settled(editor)

    key_on("Action")
    expect(line(editor, "Action 2").get_by_label("What to do")).to_be_focused()
    editor.keyboard.press("End")
    settled(editor)
    key_on("Move up")
    expect(line(editor, "Action 1").get_by_label("What to do")).to_be_focused()
    key_on("Remove")
    expect(editor.get_by_role("button", name="Action", exact=True)).to_be_focused()
    expect(line(editor, "Action 2")).to_have_count(0)
    key_on("Undo")
    editor.keyboard.press("ControlOrMeta+s")
    expect(editor.locator(".toast")).to_contain_text("Saved")
    assert saved_text(shop).endswith('THEN\n  Halt\n  Order.Status = "big"')


def test_a_refusal_is_cured_with_one_click(editor, shop):
    condition = editor.get_by_role("region", name="If")
    add(condition, "Test")
    pick(condition, "How many must hold", "any")
    pick(condition, "What to test", "Claim.Total")
    write(condition, "Compared with: value", "5")
    expect(line(condition, "Test 2").get_by_role("alert")).to_contain_text("Only some branches")
    assert_accessible(editor)
    editor.get_by_role("button", name="Change to EXISTS").click()
    expect(editor.get_by_label("How many facts")).to_have_value("some")
    save(editor)
    assert "OR EXISTS(Claim WHERE Claim.Total = 5)" in saved_text(shop)


def test_the_text_view_colours_completes_underlines_and_cures(editor, shop):
    text = text_view(editor)
    type_rules(editor, 'RULE "Large 🙂" FOR o: Order IF o.Totl > 1 THEN Ship(o)')
    expect(text.locator(".tok-keyword").first).to_have_text("RULE")
    expect(text.locator(".cm-lintRange-error")).to_have_text(["Totl", "Ship"])
    assert_accessible(editor)
    press(editor, "Change to Total")
    expect(editor.get_by_role("button", name="Change to Total")).to_have_count(0)
    press(editor, "Declare the action Ship(Order)")
    expect(text.locator(".cm-lintRange-error")).to_have_count(0)

    text.press("ControlOrMeta+End")
    for typed, offered in (
        ("; o.Co", "Count"),
        (" = Sco", "Score"),
        ("(o) + Floo", "Floor"),
        ("(Cla", "Claim"),
    ):
        editor.keyboard.type(typed)
        editor.locator(".cm-tooltip-autocomplete").get_by_role("option", name=offered).first.click()
    editor.keyboard.type(".Total)")
    save(editor)
    assert saved_text(shop).endswith("o.Total > 1 THEN Ship(o); o.Count = Score(o) + Floor(Claim.Total)")


def test_the_whole_text_is_underlined_as_it_is_typed(page, shop):
    page.goto("/rulesets/shop/text/")
    type_rules(page, "FACT Cat\n  Age: intger")
    expect(page.locator(".cm-lintRange-error")).to_have_text("intger")


def test_an_error_leads_to_its_place_in_the_text(page, make_ruleset):
    make_ruleset("VALUE Total: decimal\n" + "# A remark\n" * 300 + 'RULE "😀" IF Tota > 1 THEN Halt')
    page.goto("/rulesets/test/publish/")
    follow(page, "Line 302, column 13")
    expect(page.locator(".cm-content")).to_be_focused()
    page.keyboard.type("x")
    follow(page, "Line 302, column 13")
    page.keyboard.type("y")
    expect(page.locator(".cm-line", has_text="IF yxTota")).to_be_in_viewport()


def test_leaving_the_page_at_once_loses_no_key(editor, shop):
    write(editor, "Compared with: value", "250")
    editor.reload()
    expect(editor.get_by_text("Your unsaved changes are back")).to_be_visible()
    expect(editor.get_by_label("Compared with: value")).to_have_value("250")
    expect(text_view(editor)).to_contain_text("> 250")
    type_rules(editor, 'RULE "Large" IF half a thought')
    editor.reload()
    expect(editor.locator(".cm-content")).to_have_text('RULE "Large" IF half a thought')
    press(editor, "Discard them")
    expect(editor.locator(".cm-content")).to_contain_text("Order.Total>100")


def test_two_people_who_save_one_rule_meet_a_conflict(editor, page_of, ben, shop):
    colleague = page_of(ben)
    colleague.goto(editor.url)
    write(colleague, "Compared with: value", "500")
    save(colleague)

    write(editor, "Compared with: value", "250")
    press(editor, "Save")
    expect(editor.get_by_role("alert")).to_contain_text("ben changed rule “Large”")
    expect(editor.locator("del")).to_have_text("500")
    expect(editor.get_by_label("Compared with: value")).to_have_value("250")
    assert "> 500" in drafts.text_of(shop)
    assert_accessible(editor)
    press(editor, "Save mine over theirs")
    expect(editor.locator(".toast")).to_contain_text("Saved")
    assert "> 250" in drafts.text_of(shop)


def test_a_rule_named_script_stays_text(editor, shop):
    name = '</textarea><script>console.error("ran")</script>'
    write(editor, "Name", name)
    write(editor, "Note", name)
    write(editor, "New value: value", name)
    save(editor)
    expect(editor.locator(".toast")).to_contain_text(name)
    follow(editor, "Rules")
    follow(editor, name)
    expect(editor.get_by_label("Name", exact=True)).to_have_value(name)
    expect(text_view(editor)).to_contain_text(f"# {name}")
    assert shop.rules.get().name == name
