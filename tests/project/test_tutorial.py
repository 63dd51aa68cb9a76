"""docs/tutorial.md, followed step by step on a new installation."""

import os
import subprocess
from decimal import Decimal
from json import loads

from playwright.sync_api import expect

from tests.browsing import PASSWORD, program, type_rules
from tests.editor.building import follow, pick, press, save, text_view, write
from tests.serving import CHECKOUT, serving
from tests.test_manual import BLOCK

BLOCKS = BLOCK.findall((CHECKOUT / "docs/tutorial.md").read_text(encoding="utf-8"))
SHOWN = dict(BLOCKS)


def open_tab(page, name):
    follow(page.locator(".masthead"), name)


def describe_the_facts(page):
    follow(page, "New ruleset")
    page.get_by_label("Name").fill("Delivery")
    press(page, "Create ruleset")
    open_tab(page, "Facts")
    follow(page, "From a sample")
    page.get_by_label("Paste JSON").fill(SHOWN["json sample"])
    press(page, "Propose types")
    press(page, "Add to the ruleset")
    expect(page.locator(".toast")).to_be_visible()


def write_two_rules(page):
    open_tab(page, "Rules")
    follow(page, "New rule")
    builder = page.locator("#builder")
    write(builder, "Name", "Free delivery")
    write(builder, "Group", "Fee")
    pick(builder, "What to test", "Order.Total")
    pick(builder, "Comparison", "is at least")
    write(builder, "Compared with: value", "100")
    pick(builder, "Target", "Order.Fee")
    write(builder, "New value: value", "0")
    save(page)
    open_tab(page, "Rules")
    follow(page, "New rule")
    text_view(page)
    type_rules(page, SHOWN["text rule"])
    save(page)
    open_tab(page, "Text")
    expect(page.locator("textarea[name=text]")).to_have_value(SHOWN["rules"])


def try_them(page):
    open_tab(page, "Try it")
    page.get_by_role("radio", name="Paste").check()
    write(page, "JSON or XML", SHOWN["json facts"])
    press(page, "Run the draft")
    follow(page, "Why not? Free delivery")
    expect(page.get_by_role("main")).to_contain_text("40, not >= 100")
    press(page, "Save as test")
    expect(page.locator(".masthead")).to_contain_text("1 test passes")


def publish(page, number):
    follow(page, "Review and publish")
    press(page, "Publish")
    expect(page.locator(".masthead")).to_contain_text(f"Version {number} is live")


def create_a_token(page):
    open_tab(page, "API")
    follow(page, "Create a token")
    press(page, "Create token")
    return page.locator("#secret").inner_text()


def change_a_rule(page):
    page.goto("/rulesets/delivery/")
    follow(page, "Free delivery")
    press(page, "Guided")
    write(page, "Compared with: value", "75")
    save(page)
    follow(page, "Review and publish")
    press(page, "Backtest on the last 2 runs")
    expect(page.get_by_role("main")).to_contain_text("1 of 2 decisions changes", timeout=30_000)


def assert_answer(server, token, shown):
    command = SHOWN["sh"].replace("http://127.0.0.1:8000", server.url)
    printed = subprocess.check_output(
        ["sh", "-c", command], env=os.environ | {"TOKEN": token, "no_proxy": "*"}
    )
    wanted, found = (loads(each, parse_float=Decimal) for each in (shown, printed))
    assert {key: found.get(key) for key in wanted} == wanted


def test_the_tutorial_goes_as_it_says(open_window, tmp_path):
    program("curl")
    before, after = (text for kind, text in BLOCKS if kind == "json answer")
    with serving(tmp_path) as server:
        page = open_window(server.url)
        page.goto(server.setup_link)
        page.get_by_label("Username").fill("ada")
        for field in page.locator("[type=password]").all():
            field.fill(PASSWORD)
        page.keyboard.press("Enter")
        describe_the_facts(page)
        write_two_rules(page)
        try_them(page)
        publish(page, 1)
        token = create_a_token(page)
        assert_answer(server, token, before)
        change_a_rule(page)
        publish(page, 2)
        assert_answer(server, token, after)
        page.close()
