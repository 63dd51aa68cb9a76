"""A fact in working memory. The translator derives a class from it for each kind of fact in a ruleset."""

from collections.abc import Iterable
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, runtime_checkable

from engine.executor.state import State
from engine.facts.convert import Unfit, plain
from engine.language.types import Member

if TYPE_CHECKING:
    from engine.translator.layouts import Layout

by_number = attrgetter("number")


class Field(Protocol):
    """How one member is kept in a fact's `data`. Its methods raise Unfit with the member's name."""

    member: Member

    def read(self, data: Any) -> object: ...

    def write(self, data: Any, value: object) -> None: ...


@runtime_checkable
class GrowingField(Field, Protocol):
    def append(self, data: Any, item: object) -> None:
        """To a list that `write` put there."""


class Fact:
    __slots__ = ("data", "number")

    layout: ClassVar[Layout]
    type_name: ClassVar[str]

    number: int
    # The dict, element or object that the fact stands for.
    data: Any
    # These become slots where facts can be retracted or are nested.
    alive: bool = True
    parent: Fact | None = None
    position: int | None = None

    def shown(self) -> dict[str, Any]:
        """As a result's `calls` lists it."""
        return {name: plain(value) for name, value in self.members().items()}

    def for_host(self) -> object:
        return self.shown()

    def __repr__(self) -> str:
        return f"<{self.type_name} #{self.number}>"

    if TYPE_CHECKING:
        # Generated, each only where the ruleset can need it.
        def members(self) -> dict[str, object]: ...
        def update(self, s: State) -> None: ...
        def reassert(self, s: State) -> None: ...
        def revive(self, s: State) -> None: ...
        def retract(self, s: State) -> None: ...


def frozen(value: object) -> object:
    return tuple(value) if type(value) is list else value


def at(place: str, error: Exception) -> Unfit:
    """The same complaint, further out: `Order #2, lines #1, Qty: …`."""
    located = Unfit(f"{place}{', ' if getattr(error, 'located', False) else ': '}{error}")
    located.located = True  # type: ignore[attr-defined]
    return located


def missing(member: Member, hint: str = "") -> Unfit:
    advice = hint or " Give it, or declare it OPTIONAL or with a DEFAULT."
    sought = f" at {member.path}" if member.path else ""
    return at(member.name, Unfit(f"it is missing{sought}, and the rules need it.{advice}"))


def retract_all(s: State, memories: Iterable[Iterable[Fact]]) -> None:
    for fact in sorted({fact for memory in memories for fact in memory}, key=by_number):
        fact.retract(s)


def drop_memos(s: State, numbers: frozenset[int]) -> None:
    for number in s.memos.keys() & numbers:
        del s.memos[number]
