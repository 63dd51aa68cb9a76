"""A call of one ruleset, ready to paste: in curl, and in Python with no library."""

import shlex
from datetime import UTC, date, datetime
from pprint import pformat

from msgspec import json

from engine.analysis.needs import Needs
from engine.errors import InputError
from engine.facts.assembling import Assembler, Record
from engine.language.program import Program
from engine.language.types import FactType, ListOf, Member, Scalar
from tracking.tryit.inputs import as_text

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
    {body}.encode(),
    {{
        'Authorization': 'Bearer ' + os.environ['RULEWRIGHT_TOKEN'],
        'Content-Type': {content_type!r},
    }},
)
with urlopen(request) as answer:
    result = json.load(answer, parse_float=Decimal)
print(result['id'], result['fired'])"""


def sample_body(program: Program) -> str:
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
        return f"{as_text(assembler.inputs(given, []))}\n<your-document/>".strip()
    return as_text(inputs or [{}])


def _content_type(body: str) -> str:
    if not body.endswith(">"):
        return "application/json"
    return "application/xml" if body.startswith("<") else "text/plain"


def in_curl(address: str, body: str) -> str:
    return (
        f"curl {shlex.quote(address)} \\\n"
        '  -H "Authorization: Bearer $RULEWRIGHT_TOKEN" \\\n'
        f"  -H 'Content-Type: {_content_type(body)}' \\\n"
        f"  -d {shlex.quote(body)}"
    )


def in_python(address: str, body: str) -> str:
    if (content_type := _content_type(body)) == "application/json":
        facts = pformat(json.decode(body), width=100, sort_dicts=False)
        facts, sent = facts.replace("\n", "\n" + " " * len("facts = ")), "json.dumps(facts)"
    else:
        escaped = body.replace("\\", "\\\\").replace("'", "\\'")
        facts, sent = "'''" + escaped + "'''", "facts"
    return _PYTHON.format(facts=facts, body=sent, content_type=content_type, address=address)


def _placeholder(member: Member) -> object:
    if member.default is not None:
        return member.default
    item = member.type.item if isinstance(member.type, ListOf) else member.type
    value = member.choices.values[0] if member.choices and member.choices.values else _PLACEHOLDERS[item]
    return (value,) if isinstance(member.type, ListOf) else value
