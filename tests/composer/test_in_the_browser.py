from zipfile import ZipFile

from playwright.sync_api import expect

from composer.services import drafts, rulesets, versions
from tests.browsing import assert_accessible, type_rules


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def expect_order(page, *names):
    expect(page.locator(".rule-name a")).to_have_text(list(names))


def test_rules_are_switched_prioritised_moved_copied_deleted_and_found(page, shop):
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    page.goto("/rulesets/shop/")
    expect(page.locator(".sentence").first).to_have_text(
        'If Order.Total is more than Large, then set Order.Label to "big".'
    )
    page.get_by_role("switch", name="Small").click()
    expect(page.get_by_role("switch", name="Small")).not_to_be_checked()

    page.get_by_label("Priority of Free").fill("20")
    page.keyboard.press("Enter")
    expect_order(page, "Free", "Big", "Small")
    expect(page.locator(".toast")).to_contain_text("now has priority 20")
    expect(page.get_by_label("Priority of Free")).to_be_focused()
    assert len(posts) == 2

    button(page, "Move Small up").focus()
    page.keyboard.press("Enter")
    expect_order(page, "Free", "Small", "Big")
    page.keyboard.press("Enter")
    expect_order(page, "Small", "Free", "Big")

    page.locator(".rule-grip").last.drag_to(
        page.locator(".rule-row").first, target_position={"x": 300, "y": 8}
    )
    expect_order(page, "Big", "Small", "Free")

    button(page, "More for Free").click()
    button(page, "Duplicate").click()
    expect_order(page, "Big", "Small", "Free", "Free (copy)")

    button(page, "More for Small").click()
    button(page, "Delete").click()
    expect_order(page, "Big", "Free", "Free (copy)")
    expect(button(page, "Undo")).to_be_focused()
    page.keyboard.press("Enter")
    expect_order(page, "Big", "Small", "Free", "Free (copy)")

    page.keyboard.press("/")
    page.keyboard.type("copy")
    expect_order(page, "Free (copy)")
    page.reload()
    expect_order(page, "Free (copy)")
    assert 'RULE "Small" PRIORITY 20 DISABLED' in drafts.text_of(shop)


def test_publish_change_compare_and_roll_back(page, shop, shop_text):
    page.goto("/rulesets/shop/")
    page.get_by_role("link", name="Review and publish").click()
    page.get_by_label("Note").fill("As agreed")
    button(page, "Publish").click()
    expect(page.locator(".masthead")).to_contain_text("Version 1 is live")

    page.get_by_role("link", name="Text", exact=True).click()
    type_rules(page, shop_text.replace("= 100", "= 250"))
    button(page, "Save").click()
    page.get_by_role("link", name="Review and publish").click()
    expect(page.get_by_label("Note")).to_have_value("")
    button(page, "Publish").click()

    page.get_by_role("link", name="What changed in Version 2").click()
    expect(page.locator("del")).to_have_text("100")
    expect(page.locator("ins")).to_have_text("250")

    page.get_by_role("link", name="Versions").click()
    button(page, "Roll back to version 1").click()
    expect(page.locator(".masthead")).to_contain_text("Version 1 is live")
    page.get_by_role("link", name="History").click()
    expect(page.locator(".entry").first).to_contain_text("ada made live version 1")


def test_a_second_person_approves(page, page_of, shop, ben):
    page.goto("/rulesets/shop/settings/")
    page.get_by_label("Requires approval").check()
    button(page, "Save settings").click()
    page.get_by_role("link", name="Review and publish").click()
    button(page, "Ask for approval").click()
    expect(button(page, "Withdraw")).to_be_visible()
    expect(button(page, "Approve and publish")).to_have_count(0)

    colleague = page_of(ben)
    colleague.goto("/rulesets/shop/versions/")
    assert_accessible(colleague)
    button(colleague, "Approve and publish").click()
    expect(colleague.locator("main")).to_contain_text("by ada, approved by ben")


def test_an_edit_conflict_shows_both_texts_and_loses_neither(page, shop, shop_text, ben):
    page.goto("/rulesets/shop/text/")
    mine = shop_text.replace("= 100", "= 250")
    type_rules(page, mine)
    drafts.replace(shop, shop_text.replace("= 100", "= 500"), ben)
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("ben changed the draft")
    expect(page.locator("del")).to_have_text("500")
    assert "500" in drafts.text_of(shop)
    assert_accessible(page)
    button(page, "Save mine over theirs").click()
    expect(page.locator(".toast")).to_contain_text("Saved")
    assert drafts.text_of(shop) == mine


def test_typed_text_outlives_leaving_the_page_until_it_is_saved(page, shop, shop_text):
    page.goto("/rulesets/shop/text/")
    type_rules(page, shop_text + "# half a thought\n")
    page.get_by_role("link", name="Versions").click()
    page.get_by_role("link", name="Text", exact=True).click()
    expect(page.get_by_text("Your unsaved changes are back")).to_be_visible()
    page.keyboard.press("Control+s")
    expect(page.get_by_text("Your unsaved changes are back")).to_be_hidden()
    assert drafts.text_of(shop).endswith("# half a thought\n")
    assert page.evaluate("Object.keys(localStorage).filter((key) => key.includes('text:'))") == []


def test_an_uploaded_file_is_shown_as_changes_before_it_is_saved(page, shop, shop_text, tmp_path):
    path = tmp_path / "shop.rules"
    path.write_text(shop_text.replace("= 100", "= 75"))
    page.goto("/rulesets/shop/text/")
    button(page, "Upload").click()
    page.get_by_role("dialog").get_by_label("File").set_input_files(path)
    button(page, "Open file").click()
    expect(page.locator("ins")).to_have_text("75")
    assert drafts.text_of(shop) == shop_text
    button(page, "Save").click()
    expect(page.locator(".toast")).to_contain_text("Saved")
    assert drafts.text_of(shop) == path.read_text()


def test_the_admin_sets_binding_properties_and_does_its_actions(page, shop, loan, ada):
    versions.publish(shop, ada)
    page.goto(f"/admin/composer/ruleset/{shop.pk}/change/")
    page.locator("#id_rules-0-priority").fill("7")
    page.locator("#id_facts-0-instances").fill("50")
    page.locator("#id_facts-0-selectivity").fill("2.5")
    page.locator("#id_members-0-side_effects").select_option("Side effects")
    button(page, "Save").click()
    expect(page.locator(".messagelist")).to_contain_text("changed successfully")
    for written in ("PRIORITY 7", "INSTANCES 50 SELECTIVITY 2.5%", "Total: decimal SIDE EFFECTS"):
        assert written in drafts.text_of(shop)

    def act(action):
        page.locator("#action-toggle").check()
        page.locator("select[name=action]").first.select_option(action)
        page.locator("button[name=index]").first.click()
        return page.locator(".messagelist li")

    expect(act("publish")).to_have_text(["Loan: Version 1 is live.", "Shop: Version 2 is live."])
    expect(act("roll_back")).to_have_text(["Loan: There is no earlier version.", "Shop: Version 1 is live."])
    with page.expect_download() as export:
        act("export")
    assert ZipFile(export.value.path()).read("shop.rules").decode() == drafts.text_of(shop)
    expect(act("archive")).to_have_text(["Loan: Archived.", "Shop: Archived."])
    page.goto("/")
    expect(page.locator(".ruleset-card")).to_have_count(0)


def test_every_page_is_accessible_and_shows_markup_as_text(page, make_ruleset, ada):
    hostile = "<script>alert(1)</script>"
    ruleset = make_ruleset(
        f'VALUE X: text\nRULE "{hostile}" GROUP "<i>" IF X = "<img src=x>" THEN Halt', hostile
    )
    rulesets.configure(ruleset, ada, description=hostile)
    version = versions.publish(ruleset, ada, hostile)
    drafts.duplicate(drafts.edit(ruleset.rules.get(), ada, enabled=False), ada)
    drafts.add(ruleset, 'RULE "Broken" IF <b> THEN', ada)
    own = ("", "text/", "publish/", "versions/", "versions/1/", "compare/", "history/", "settings/")
    admin = (
        "ruleset/",
        f"ruleset/{ruleset.pk}/change/",
        "rule/",
        f"version/{version.pk}/change/",
        "auditentry/",
    )
    pages = [
        "/",
        *(ruleset.get_absolute_url() + path for path in own),
        *(f"/admin/composer/{path}" for path in admin),
    ]
    for path in pages:
        page.goto(path, wait_until="networkidle")
        expect(page.locator("body")).to_contain_text(hostile)
        assert page.locator("script:text('alert'), img[src=x]").count() == 0
        assert_accessible(page)


def test_the_pages_of_a_newcomer_are_accessible_and_say_what_to_do(page):
    page.goto("/")
    expect(page.locator(".empty")).to_contain_text("Choose New ruleset")
    assert_accessible(page)
    page.get_by_role("link", name="New ruleset").click()
    assert_accessible(page)
    page.get_by_label("Name", exact=True).fill("Pricing")
    button(page, "Create ruleset").click()
    expect(page.get_by_role("link", name="Describe the facts")).to_be_visible()
    assert_accessible(page)
    for path in ("/password/", "/sign-in/", "/admin/"):
        page.goto(path)
        assert_accessible(page)
