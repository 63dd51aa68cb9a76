"""The types of the language, and fact types with inheritance resolved."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cached_property
from typing import Any

from msgspec import Struct


class Scalar(StrEnum):
    """In a run: int; Decimal or int; str; bool; date; datetime, always with a time zone."""

    INTEGER = "integer"
    DECIMAL = "decimal"
    TEXT = "text"
    BOOLEAN = "boolean"
    DATE = "date"
    DATETIME = "datetime"
    NULL = "null"


class ListOf(Struct, frozen=True):
    """In a run, a tuple."""

    item: Scalar

    def __str__(self) -> str:
        return f"list of {self.item}"


class Kind(StrEnum):
    JSON = "JSON"
    XML = "XML"
    CLASS = "CLASS"


class Choices(Struct, frozen=True):
    """A named value set, or a range's two ends."""

    name: str
    values: tuple[Any, ...]
    is_range: bool = False


class Member(Struct, frozen=True):
    name: str
    type: Scalar | ListOf
    # None where the author wrote no AT, so that the name stands in.
    path: str | None = None
    default: object = None
    optional: bool = False
    side_effects: bool = False
    sensitive: bool = False
    choices: Choices | None = None


class Signature(Struct, frozen=True):
    """A FUNCTION, an ACTION or a method."""

    name: str
    parameters: tuple[Type, ...]
    result: Scalar | ListOf | None = None
    side_effects: bool = True


class FactType:
    """Compared by identity. `members` and `methods` include the inherited ones."""

    def __init__(self, name: str, kind: Kind = Kind.JSON) -> None:
        self.name = name
        self.kind = kind
        self.bases: tuple[FactType, ...] = ()
        self.parent: FactType | None = None
        self.path: str | None = None
        self.instances: int | None = None
        # A share from 0 to 1.
        self.selectivity: float | None = None
        # Reference data: the facts that every run sees, by member name. No rule or input changes them.
        self.rows: tuple[dict[str, object], ...] | None = None
        self.members: dict[str, Member] = {}
        self.methods: dict[str, Signature] = {}

    @cached_property
    def lineage(self) -> frozenset[FactType]:
        """This type and all that it extends. Ask only once `bases` is final."""
        return frozenset({self}).union(*(base.lineage for base in self.bases))

    def __repr__(self) -> str:
        return self.name


type Type = Scalar | ListOf | FactType


def holders(fact_type: FactType | None) -> Iterator[FactType]:
    """The type and those that it is nested in."""
    while fact_type:
        yield fact_type
        fact_type = fact_type.parent


def ancestry(fact_type: FactType) -> list[FactType]:
    """The types that it is nested in, the parent first."""
    return list(holders(fact_type.parent))


def subtypes_among(types: Iterable[FactType]) -> dict[FactType, list[FactType]]:
    """For each type, itself and all that extend it."""
    found: dict[FactType, list[FactType]] = {}
    for each in types:
        for base in each.lineage:
            found.setdefault(base, []).append(each)
    return found
