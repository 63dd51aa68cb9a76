"""What only Microsoft's engine needs to know. An import writes it in comments, and an export reads them."""

import re
from collections.abc import Iterable, Iterator
from typing import ClassVar, Self

from msgspec import Struct, structs

from engine.brl.elements import one_line


class Remark(Struct, frozen=True):
    """`WORDING` has a slot for each field."""

    WORDING: ClassVar[str]

    def __str__(self) -> str:
        return one_line(f"# {self.WORDING.format(**structs.asdict(self))}")

    @classmethod
    def each_in(cls, comments: Iterable[str]) -> Iterator[Self]:
        """An empty field takes the space before it along."""
        pattern = re.sub(r"(\\ )?\\\{(\w+)\\\}", r" ?(?P<\2>.*?)", re.escape(f"# {cls.WORDING}"))
        short = (comment for comment in comments if len(comment) < 1000)
        return (cls(**found.groupdict()) for comment in short if (found := re.fullmatch(pattern, comment)))

    @classmethod
    def found_in(cls, comments: Iterable[str]) -> Self | None:
        return next(cls.each_in(comments), None)


class Selection(Remark, frozen=True):
    WORDING = "From the document type {doctype} ({schema})"
    doctype: str
    schema: str


class WholeDocument(Selection, frozen=True):
    WORDING = "The whole document of type {doctype} ({schema})"


class DotNetClass(Remark, frozen=True):
    WORDING = "From the .NET class {name} ({assembly})"
    name: str
    assembly: str


class DotNetEnum(DotNetClass, frozen=True):
    WORDING = "A value of the .NET enum {name} ({assembly})"


class BareValue(Remark, frozen=True):
    WORDING = "A bare .NET {type}, asserted as a fact"
    type: str


class Table(Remark, frozen=True):
    WORDING = "From the table {table} of the database {database} ({server})"
    table: str
    database: str
    server: str


class Connection(Table, frozen=True):
    WORDING = "From a connection to the table {table} of the database {database} ({server})"


class Saved(Remark, frozen=True):
    WORDING = "Version {number}, saved {date} by {author}"
    number: str
    date: str
    author: str


class DotNetTypes(Remark, frozen=True):
    """Beside a member or a method whose types are not the usual ones; a method's result comes last."""

    WORDING = ".NET: {names}"
    names: str


FIELD = "# A .NET field"
BARE_MEMBER = "Value"

type Origin = Selection | DotNetClass | BareValue | Table

_ORIGINS = (Selection, WholeDocument, DotNetClass, DotNetEnum, BareValue, Table, Connection)


def origin_in(comments: Iterable[str]) -> Origin | None:
    return next(filter(None, (kind.found_in(comments) for kind in _ORIGINS)), None)


def companion_description(ruleset: str) -> str:
    """Marks the vocabulary that an export adds only because a BRL ruleset cannot hold these itself."""
    return f"The constants and phrases of the ruleset {ruleset}."


def as_comments(description: str) -> tuple[str, ...]:
    return tuple([f"# {one_line(line)}" for line in description.splitlines() if line.strip()])


def as_description(comments: Iterable[str]) -> str:
    own = (each for each in comments if each != FIELD and not origin_in([each]))
    return "\n".join([each.removeprefix("#").strip() for each in own])
