import json
import tomllib
from decimal import Decimal
from pathlib import Path

import pytest
from lxml import etree

from engine.errors import RulewrightError
from engine.executor.interceptor import Interceptor
from engine.facts.files import dump_json, read_facts
from engine.ruleset import Ruleset
from tests.results import without_nulls

CASES = tomllib.loads(Path(__file__).with_name("rules.toml").read_text(encoding="utf-8"))["case"]

pytestmark = pytest.mark.parametrize("interceptor", [None, Interceptor()], ids=["untraced", "traced"])


def cases(*, failing):
    return [pytest.param(case, id=case["name"]) for case in CASES if ("error" in case) == failing]


def run(case, interceptor):
    ruleset = Ruleset.parse(case["rules"])
    inputs = [read_facts(text, "input") for text in (case.get("facts", "{}"), *case.get("documents", ()))]
    return dump_json(ruleset.run(*inputs, interceptor=interceptor).as_dict())


def parsed(text):
    return without_nulls(json.loads(text, parse_float=Decimal))


@pytest.mark.parametrize("case", cases(failing=False))
def test_a_run_gives_the_expected_result(case, interceptor):
    result, expected = parsed(run(case, interceptor)), parsed(case["expect"])
    assert {key: result[key] for key in expected} == expected
    for path, value in case.get("xpath", {}).items():
        assert value in [etree.fromstring(text).xpath(f"string({path})") for text in result["documents"]]


@pytest.mark.parametrize("case", cases(failing=True))
def test_a_mistake_is_refused_with_its_cause(case, interceptor):
    with pytest.raises(RulewrightError) as refusal:
        run(case, interceptor)
    for words in case["error"]:
        assert words.lower() in str(refusal.value).lower()
