"""Help for tests that drive a browser or need another program."""

import os
import shutil
from pathlib import Path

import pytest

PASSWORD = "correct horse battery"
EXAMPLES = Path(__file__).parent.parent / "examples"
AXE = Path(__file__).parent / "vendor" / "axe-core" / "axe.min.js"


def program(*names):
    """The path of a program that the test needs. Without it the test skips, or in CI fails."""
    for name in names:
        if path := shutil.which(name):
            return path
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return give_up(f"{names[0]} is not on PATH")


def assert_accessible(page):
    """axe-core finds nothing serious, in light and in dark, and nothing spills sideways at 400 px."""
    page.evaluate(AXE.read_text(encoding="utf-8"))
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        found = [
            f"{scheme} {violation['id']}: {node['html'][:200]}\n{node['failureSummary']}"
            for violation in page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
        assert not found, "\n".join(found)
    size = page.viewport_size
    page.set_viewport_size({"width": 400, "height": 800})
    width = page.evaluate("document.documentElement.scrollWidth")
    page.set_viewport_size(size)
    assert width <= 400, f"{page.url} is {width} px wide in a window of 400"


def type_rules(page, text):
    """Types over everything in the page's editor of rule text."""
    page.locator(".cm-content").locator("visible=true").first.focus()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(text)
