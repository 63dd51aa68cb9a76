"""Python objects as facts: attributes and properties as members."""

from contextlib import suppress
from operator import attrgetter
from sys import intern
from types import MemberDescriptorType
from typing import Any

from engine.executor.memory import Fact, at, missing
from engine.facts.convert import Unfit, converter
from engine.language.types import Member

_UNSEEN = object()


def described(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def host_failure(place: str, doing: str, error: Exception) -> Unfit:
    failure = at(place, Unfit(f"{doing} raised {described(error)}"))
    failure.__cause__ = error
    return failure


class ObjectField:
    def __init__(self, member: Member, *, required: bool) -> None:
        self.member = member
        self._required = required
        self._steps = (member.path or member.name).split(".")
        self._outer = self._steps[:-1]
        self.get = attrgetter(".".join(self._steps))
        # Where there is one step, generated code takes it itself.
        self.attribute = None if self._outer else intern(self._steps[0])
        self._convert = converter(member.type)

    def converted(self, found: object) -> object:
        try:
            value = self._convert(found)
        except Unfit as cause:
            raise at(self.member.name, cause) from None
        return self.member.default if value is None else value

    def read(self, data: Any) -> object:
        try:
            found = self.get(data)
        except Exception as error:
            self.excuse(error)
            found = None
        return self.converted(found)

    def excuse(self, error: Exception) -> None:
        """Raises, unless the error only says that a member which may be missing is."""
        # An AttributeError about another name comes from a fault inside a property.
        if not (isinstance(error, AttributeError) and error.name in (*self._steps, None)):
            raise host_failure(self.member.name, "reading it", error) from error
        if self._required and (error.name is None or error.obj is not None):
            raise missing(self.member, f" {described(error)}.") from None

    def peek(self, data: Any) -> object:
        """The value, where it can be had without running the host's code."""
        for step in self._steps:
            declared = getattr(type(data), step, None)
            if hasattr(declared, "__get__") and not isinstance(declared, MemberDescriptorType):
                data = getattr(data, "__dict__", {}).get(step, _UNSEEN)
            else:
                try:
                    data = object.__getattribute__(data, step)
                except AttributeError:
                    data = None
            if data is _UNSEEN:
                return data
        with suppress(Unfit):
            return self.converted(data)
        return _UNSEEN

    def write(self, data: Any, value: object) -> None:
        try:
            for step in self._outer:
                data = getattr(data, step)
            setattr(data, self._steps[-1], as_attribute(value) if type(value) is tuple else value)
        except Exception as error:
            raise self.refusal(error) from error

    def refusal(self, error: Exception) -> Unfit:
        return host_failure(self.member.name, "assigning it", error)


def as_attribute(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value


class ObjectFact(Fact):
    __slots__ = ("answers",)

    # What CACHED methods have returned since the last publication.
    answers: dict[tuple[str, tuple[object, ...]], object]

    def members(self) -> dict[str, object]:
        found = {}
        for slot, field in self.layout.fields.items():
            live = isinstance(field, ObjectField) and slot not in self.layout.stored
            value = field.peek(self.data) if live else getattr(self, f"m{slot}")  # type: ignore[attr-defined]
            if value is not _UNSEEN:
                found[field.member.name] = value
        return found

    def for_host(self) -> object:
        return self.data
