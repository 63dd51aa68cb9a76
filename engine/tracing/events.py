"""The events of a trace. They hold plain data, so a trace reads the same after a trip through JSON.

Facts are named by number, below zero for the rows of reference data.
A value that is itself a fact is a `FactReference`; dates come back as ISO text.
"""

from enum import IntEnum
from typing import Any, TypedDict

from msgspec import Struct

FORMAT = 1
# The number that stands for the VALUEs, which belong to no fact.
VALUES = 0

type Facts = tuple[int, ...]


class Level(IntEnum):
    """Each level holds all that the one before it does."""

    OUTCOME = 0
    FIRINGS = 1
    AGENDA = 2
    EVERYTHING = 3


class FactReference(TypedDict):
    """By number or, where a host function was handed the fact's own object, by type name."""

    fact: int | str


class _Event(Struct, array_like=True, frozen=True, gc=False, tag_field="kind"):
    """Stored by position under its tag: add fields only at the end, with a default."""


class Asserted(_Event, frozen=True, tag=1):
    fact: int
    type: str
    parent: int | None
    members: dict[str, Any]
    position: int | None


class Updated(_Event, frozen=True, tag=2):
    """`published` is empty for an Update of the whole fact. `members` leaves out long lists."""

    fact: int
    published: tuple[str, ...]
    members: dict[str, Any]


class Retracted(_Event, frozen=True, tag=3):
    fact: int


class Tested(_Event, frozen=True, tag=4):
    """`compares` is false for a test with one operand, such as EXISTS. A `result` of None is unknown."""

    __test__ = False

    rule: str
    test: str
    facts: Facts
    left: Any
    right: Any
    result: bool | None
    compares: bool


class Queued(_Event, frozen=True, tag=5):
    rule: str
    facts: Facts


class Dropped(_Event, frozen=True, tag=6):
    """A match left the agenda unfired."""

    rule: str
    facts: Facts


class Fired(_Event, frozen=True, tag=7):
    """`step` counts the firings from 1."""

    rule: str
    facts: Facts
    step: int


class Assigned(_Event, frozen=True, tag=8):
    fact: int
    member: str
    old: Any
    new: Any


class Called(_Event, frozen=True, tag=9):
    action: str
    arguments: tuple[Any, ...]


class Returned(_Event, frozen=True, tag=10):
    function: str
    arguments: tuple[Any, ...]
    result: Any


class Omitted(_Event, frozen=True, tag=11):
    """Stands for the middle of a trace that grew past its limit or, with no count, for all the rest."""

    count: int | None


class Given(_Event, frozen=True, tag=12):
    """The VALUEs that the run began with."""

    members: dict[str, Any]


class Appended(_Event, frozen=True, tag=13):
    """Stands for an assignment that made a long list longer, which would repeat the list twice."""

    fact: int
    member: str
    item: Any


type Event = (
    Asserted
    | Updated
    | Retracted
    | Tested
    | Queued
    | Dropped
    | Fired
    | Assigned
    | Appended
    | Called
    | Returned
    | Omitted
    | Given
)

KINDS: dict[type[Event], str] = {
    Given: "values",
    Asserted: "assert",
    Updated: "update",
    Retracted: "retract",
    Tested: "test",
    Queued: "agenda-add",
    Dropped: "agenda-remove",
    Fired: "fire",
    Assigned: "assign",
    Appended: "append",
    Called: "action",
    Returned: "function",
    Omitted: "omitted",
}


class Trace(Struct, frozen=True, array_like=True):
    format: int
    level: Level
    events: list[Event]
    # Where the Omitted event stands.
    gap: int | None

    def fact_types(self) -> dict[int, str]:
        return {event.fact: event.type for event in self.events if type(event) is Asserted}

    def start(self) -> list[Event]:
        """The events up to the omitted middle: those from which the state of the run can be followed."""
        return self.events if self.gap is None else self.events[: self.gap]


def facts_of(event: Event) -> Facts:
    match event:
        case Asserted() | Updated() | Retracted() | Assigned() | Appended():
            return (event.fact,)
        case Given():
            return (VALUES,)
        case Tested() | Queued() | Dropped() | Fired():
            return event.facts
        case Called():
            named = (argument["fact"] for argument in event.arguments if isinstance(argument, dict))
            return tuple(number for number in named if isinstance(number, int))
        case _:
            return ()
