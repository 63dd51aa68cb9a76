import re
from pathlib import Path

import pytest

from engine.language.checker import check_text
from engine.values.builtins import BUILTINS

MANUAL = (Path(__file__).parents[2] / "docs/language.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "text", re.findall(r"```rules\n(.*?)```", MANUAL, re.DOTALL), ids=lambda text: text[:9]
)
def test_the_examples_check(text):
    assert check_text(text).types


def test_every_built_in_is_described():
    assert [
        each.name for each in BUILTINS.values() if f"| `{each.usage}` | {each.help} |" not in MANUAL
    ] == []
