"""A call of one ruleset, ready to paste: in curl, and in Python with no library."""

import shlex
from datetime import UTC, date, datetime
from pprint import pformat
from typing import Any

from msgspec import json

from engine.analysis.needs import Needs
from engine.errors import InputError
from engine.facts.assembling import Assembler, Record
from engine.facts.files import dump_json
from engine.facts.xml import document_text
from engine.language.program import Program
from engine.language.types import FactType, ListOf, Member, Scalar

MOST_FACTS = 12

_PLACEHOLDERS = {
    Scalar.INTEGER: 1,
    Scalar.DECIMAL: 100,
    Scalar.TEXT: "text",
    Scalar.BOOLEAN: True,
    Scalar.DATE: date(2026, 1, 31),
    Scalar.DATETIME: datetime(2026, 1, 31, 9, 30, tzinfo=UTC),
}
_PYTHON = """import json
import os
from decimal import Decimal
from urllib.request import Request, urlopen

facts = {facts}
request = Request(
    {address!r},
    json.dumps(facts).encode(),
    {{
        'Authorization': 'Bearer ' + os.environ['RULEWRIGHT_TOKEN'],
        'Content-Type': 'application/json',
    }},
)
with urlopen(request) as answer:
    result = json.load(answer, parse_float=Decimal)
print(result['id'], result['fired'])"""


def sample_body(program: Program) -> Any:
    """One fact of each type that is expected, with the members that rules do not assign."""
    needs = Needs(program)
    room = iter(range(MOST_FACTS))

    def records(parent: FactType | None) -> list[Record]:
        expected = zip(filter(needs.is_expected, needs.inside(parent)), room, strict=False)
        return [Record(each, values(each), records(each)) for each, _ in expected]

    def values(owner: FactType) -> dict[str, object]:
        given = (each for each in owner.members.values() if not needs.is_output(owner, each))
        return {member.name: _placeholder(member) for member in given}

    assembler, given = Assembler(needs.namespaces), Record(needs.values, values(needs.values))
    try:
        inputs = assembler.inputs(given, records(None))
    except InputError:
        # A computed XPath does not say how to make its document.
        return [*assembler.inputs(given, []), "<your-document/>"]
    parts = [each if isinstance(each, dict) else document_text(each) for each in inputs] or [{}]
    return parts[0] if len(parts) == 1 and isinstance(parts[0], dict) else parts


def in_curl(address: str, body: Any) -> str:
    return (
        f"curl {shlex.quote(address)} \\\n"
        '  -H "Authorization: Bearer $RULEWRIGHT_TOKEN" \\\n'
        "  -H 'Content-Type: application/json' \\\n"
        f"  -d {shlex.quote(dump_json(body, 2))}"
    )


def in_python(address: str, body: Any) -> str:
    facts = pformat(json.decode(dump_json(body)), width=100, sort_dicts=False)
    return _PYTHON.format(facts=facts.replace("\n", "\n" + " " * len("facts = ")), address=address)


def _placeholder(member: Member) -> object:
    if member.default is not None:
        return member.default
    item = member.type.item if isinstance(member.type, ListOf) else member.type
    value = member.choices.values[0] if member.choices and member.choices.values else _PLACEHOLDERS[item]
    return (value,) if isinstance(member.type, ListOf) else value
