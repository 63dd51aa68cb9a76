"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
from decimal import Decimal
from json import loads
from pathlib import Path

import pytest

from engine.facts.files import dump_json
from rulewright import Ruleset

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(.*)\n((?s:.*?))^```$", re.MULTILINE)


def pages_with(text):
    return [pytest.param(page, id=page.name) for page in PAGES if text in page.read_text(encoding="utf-8")]


@pytest.mark.parametrize("page", pages_with("```pycon"))
def test_python_examples_print_what_the_page_shows(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    outcome = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


@pytest.mark.parametrize("page", pages_with("```json result"))
def test_rules_give_the_result_that_the_page_shows(page):
    latest = {}
    for kind, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        latest[kind] = text
        if kind == "json result":
            result = Ruleset.parse(latest["rules"]).run(loads(latest["json facts"], parse_float=Decimal))
            shown, found = (loads(each, parse_float=Decimal) for each in (text, dump_json(result.as_dict())))
            assert {key: found[key] for key in shown} == shown


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", pages_with("]("))
def test_links_lead_to_a_page_and_a_heading(page):
    broken = []
    for path, anchor in re.findall(
        r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text(encoding="utf-8"))
    ):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []
