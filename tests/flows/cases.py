"""Reads cases.toml, and judges a result by it."""

import json
import tomllib
from decimal import Decimal
from pathlib import Path

import pytest

_BOOK = tomllib.loads((Path(__file__).parent / "cases.toml").read_text(encoding="utf-8"))
FUNCTIONS = _BOOK["functions"]
CASES = [pytest.param(case, id=case["name"]) for case in _BOOK["case"]]


def flow_text(states, header=""):
    return f"Type: StateMachine\nSpecVersion: v1\nName: Test\nStartAt: A\n{header}States:\n{states}"


def text_of(case):
    return flow_text(case["states"], case.get("header", ""))


def exact(text):
    return json.loads(text, parse_float=Decimal)


def assert_as_expected(case, result):
    expected = exact(case.get("expect", "{}"))
    assert {key: result[key] for key in expected} == expected, result
    assert (result["error"] or {}).get("Code") == case.get("code"), result
    for words in case.get("detail", []):
        assert words in result["error"]["Detail"]
