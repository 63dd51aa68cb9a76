"""A saved test, in the shape that it has in a file."""

import re
from datetime import datetime
from typing import Any

from msgspec import Struct

from engine.facts.files import Input, read_facts

LONGEST_NAME = 200

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class Answer(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Stands in for a FUNCTION. Without `args` it answers every call that no other answer fits."""

    function: str
    args: list[Any] | None = None
    returns: Any


class Expectations(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    # By place: see engine.testing.places.
    values: dict[str, Any] = {}
    # Rules, rows of tables, or whole tables.
    fired: list[str] = []
    not_fired: list[str] = []
    # All of them, in any order. None leaves the calls unchecked.
    calls: list[str] | None = None
    # Part of the message. Empty where the run must end well.
    error: str = ""


class SavedTest(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    # The reason why it is not run.
    skip: str = ""
    # Its facts were a real run's, so a server masks their sensitive values.
    recorded: bool = False
    now: datetime | None = None
    # Objects of JSON facts, and XML documents as text.
    facts: list[dict[str, Any] | str] = []
    answers: list[Answer] = []
    expect: Expectations

    def inputs(self) -> list[Input]:
        return [
            read_facts(given, f"Input {number}") if isinstance(given, str) else given
            for number, given in enumerate(self.facts, 1)
        ]


def as_fact(given: Input) -> dict[str, Any] | str:
    if isinstance(given, dict):
        return given
    # Loading lxml would slow the start of every test on JSON.
    from engine.facts.xml import document_text

    return document_text(given)


def fault_in_name(name: str) -> str:
    if not (name.strip() and len(name) <= LONGEST_NAME) or _CONTROL.search(name):
        return f"A test needs a name on one line, of at most {LONGEST_NAME} characters."
    return ""
