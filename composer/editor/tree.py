"""A rule as the builder shows it. The browser edits this as JSON, finding each part by its id."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import count
from typing import Any, Literal

from msgspec import Struct, field

# A rule past these is edited as text.
MAX_PARTS = 600
MAX_DEPTH = 16


class TooLarge(Exception):
    pass


class Source(StrEnum):
    """Where a term comes from, if it is not picked from the list."""

    UNREAD = ":unread"
    LITERAL = ":literal"
    FORMULA = ":formula"
    CALCULATION = ":calculation"
    COUNT = ":COUNT"
    SUM = ":SUM"
    AVG = ":AVG"
    MIN = ":MIN"
    MAX = ":MAX"


class Part(Struct, kw_only=True, tag=True, tag_field="kind"):
    id: int = 0
    above: tuple[str, ...] = ()
    beside: str = ""
    # What the template needs to draw it; set after the tree is encoded.
    look: Any = None

    @property
    def template(self) -> str:
        return f"composer/editor/builder.html#{type(self).__name__.lower()}"


class Range(Part):
    type: str = ""
    alias: str = ""
    parent: str = ""


class Group(Part):
    mode: Literal["all", "any", "none", "not all"] = "all"
    tests: list[Group | Test | Exists] = []


class Term(Part):
    """`source` is a Source, or the text of what was picked. `formula` always follows the term."""

    source: str = ""
    literal: str = ""
    formula: str = ""
    # Before an operand of a calculation, other than the first.
    sign: Literal["+", "-", "*", "/", "MOD"] = "+"
    # Of a calculation; an aggregate's one operand is the value that it takes from each fact.
    operands: list[Term] = []
    range: Range | None = None
    where: Group | None = None


class Test(Part):
    left: Term = field(default_factory=Term)
    operator: str = "="
    right: Term = field(default_factory=lambda: Term(source=Source.LITERAL))
    upper: Term = field(default_factory=lambda: Term(source=Source.LITERAL))
    # The type that the operator was chosen for; None as long as the test is as its author wrote it.
    fitted: str | None = ""


class Exists(Part):
    mode: Literal["some", "no", "every"] = "some"
    range: Range = field(default_factory=Range)
    where: Group = field(default_factory=Group)
    then: Group = field(default_factory=lambda: Group(tests=[Test()]))


class Argument(Part):
    """Of a new fact: for `member`, or with COPY a fact to copy members from."""

    member: str = ""
    value: Term = field(default_factory=lambda: Term(source=Source.LITERAL))


COPY = ":copy"
NEW_ACTION = ":new"

type Verb = Literal[
    "Set", "Append", "Create", "Call", "Update", "Assert", "Retract", "RetractByType", "Clear", "Halt"
]


class Step(Part):
    verb: Verb = "Set"
    target: str = ""
    # Of an ACTION that is not declared yet.
    name: str = ""
    value: Term = field(default_factory=lambda: Term(source=Source.LITERAL))
    arguments: list[Argument] = []
    parent: str = ""
    # The verb and target that the other fields were last fitted to.
    fitted: tuple[str, str] = ("", "")


class Rule(Part):
    name: str = ""
    note: str = ""
    priority: str = "0"
    group: str = ""
    enabled: bool = True
    newest_first: bool = False
    bindings: list[Range] = []
    condition: Group = field(default_factory=Group)
    steps: list[Step] = []
    below: tuple[str, ...] = ()


def parts_of(part: Part, depth: int = 0) -> Iterator[Part]:
    """The part and all under it."""
    if depth > MAX_DEPTH:
        raise TooLarge
    yield part
    for name in part.__struct_fields__:
        value = getattr(part, name)
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, Part):
                yield from parts_of(each, depth + 1)


def number_parts(rule: Rule) -> list[Part]:
    """Gives each new part an id, and returns them all."""
    parts = list(parts_of(rule))
    if len(parts) > MAX_PARTS:
        raise TooLarge
    unused = count(max(part.id for part in parts) + 1)
    for part in parts:
        part.id = part.id or next(unused)
    return parts
