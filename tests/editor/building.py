"""Drives the rule editor as a person does, by the names of its controls."""

from playwright.sync_api import expect


def settled(page):
    expect(page.locator("#builder:not([aria-busy]) #drawing")).to_be_attached()


def press(place, name):
    place.get_by_role("button", name=name, exact=True).last.click()


def follow(place, name):
    place.get_by_role("link", name=name, exact=True).first.click()


def line(place, name):
    return place.get_by_role("group", name=name, exact=True).first


def pick(place, control, option):
    place.get_by_label(control, exact=True).last.select_option(label=option)
    settled(place.page)


def write(place, control, text):
    place.get_by_label(control, exact=True).last.fill(text)


def add(place, name):
    press(place, name)
    settled(place.page)


def save(page):
    press(page, "Save")
    expect(page.locator(".toast")).to_contain_text("Saved")


def text_view(page):
    press(page, "Text")
    editor = page.get_by_role("textbox", name="The rule as text")
    expect(editor).to_be_visible()
    return editor


def guided_view(page):
    press(page, "Guided")
    expect(page.locator("#builder")).to_be_visible()
