"""Files, requests and uploads that are small to send but would be huge to read."""

import json

import pytest

from engine.facts.files import MAX_INPUTS
from tests.limits.bombs import ENTITY_BOMB, sparse_workbook, zip_bomb
from tests.service.samples import error

RULES = 'FACT N\n  V: integer\nFACT a XML\nRULE "R" IF N.V > 0 THEN Halt'
FILES = {
    "deep.json": ('{"N": ' + "[" * 100_000, "nested more than 100"),
    "deep.jsonl": ('{"N": ' + "[" * 100_000, "nested more than 100"),
    "deep.xml": ("<a>" * 100_000, "nested more than 256"),
    "number.json": ('{"N": {"V": 1e999999999}}', "1000 digits"),
    "text.json": ('{"N": {"V": "1e999999999"}}', "1e100 in size"),
    "number.csv": ("V\n1e999999999", "1e100 in size"),
    "entities.xml": (ENTITY_BOMB, "brings in"),
    "sparse.xlsx": (sparse_workbook(), "column XFD"),
    "bomb.xlsx": (zip_bomb(), "would unpack"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused(name, rulewright):
    content, cause = FILES[name]
    status, _, errors = rulewright("run", "r", name, r=RULES, **{name: content})
    assert (status, cause in errors) == (1, True), errors


@pytest.mark.parametrize(
    "body",
    ["{}" * (MAX_INPUTS + 1), json.dumps(["<a/>"] * (MAX_INPUTS + 1)), json.dumps([{}] * 30_000) * 2],
    ids=len,
)
def test_countless_inputs_in_one_request_are_refused(body, api, make_ruleset):
    make_ruleset(RULES)
    answer = api.generic("POST", "/api/rulesets/test/runs/?version=draft", body)
    assert "At most 50,000" in error(answer, 400)["message"]


def element(content, more=""):
    return f'<element name="Doc" {more}>{content}</element>'


def group(level, content):
    return f'<group name="g{level}"><sequence>{content}</sequence></group>'


SCHEMAS = {
    "pattern": element(
        '<simpleType><restriction base="string"><pattern value="(a+)+"/></restriction></simpleType>',
        f'default="{"a" * 60}!"',
    ),
    "groups": group(0, '<element name="Part" minOccurs="0"/>')
    + "".join(group(level + 1, f'<group ref="my:g{level}"/>' * 10) for level in range(12))
    + element('<complexType><group ref="my:g12"/></complexType>'),
    "nameless": element("<complexType><sequence><element/></sequence></complexType>"),
}


@pytest.mark.parametrize(
    ("name", "answer"),
    [("pattern", 'name="proposal"'), ("nameless", 'name="proposal"'), ("groups", "too large")],
)
def test_a_schema_that_is_slow_or_wrong_gets_an_answer(name, answer, signed_in, make_ruleset):
    make_ruleset("")
    names = 'xmlns="http://www.w3.org/2001/XMLSchema" xmlns:my="urn:my" targetNamespace="urn:my"'
    schema = f"<schema {names}>{SCHEMAS[name]}</schema>"
    assert answer in signed_in.post("/rulesets/test/facts/sample/", {"text": schema}).text
