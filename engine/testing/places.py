"""Where an expected value stands: `Discount`, `Order.Total`, `Line[2].Net` or `COUNT(Line)`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from engine.errors import InputError, did_you_mean
from engine.facts.convert import shown
from engine.language.types import FactType, ListOf, Scalar

_NAME = r"[^\s.\[\]()]+"
_COUNT = re.compile(rf"COUNT\(\s*({_NAME})\s*\)", re.IGNORECASE)
_MEMBER = re.compile(rf"(?:({_NAME})(?:\[([1-9][0-9]{{0,8}})\])?\.)?({_NAME})")


class Place(NamedTuple):
    """With no `type_name` a VALUE; with no `member` the number of facts. `position` counts from 1."""

    type_name: str
    member: str
    position: int | None = None

    def __str__(self) -> str:
        if not self.member:
            return f"COUNT({self.type_name})"
        position = f"[{self.position}]" if self.position else ""
        return f"{self.type_name}{position}.{self.member}".removeprefix(".")

    def type_in(self, values: FactType, types: Mapping[str, FactType]) -> Scalar | ListOf:
        """Raises InputError where the ruleset declares no such place."""
        if self.type_name and self.type_name not in types:
            raise InputError(f"There is no fact type {self.type_name}.{did_you_mean(self.type_name, types)}")
        if not self.member:
            return Scalar.INTEGER
        members = (types[self.type_name] if self.type_name else values).members
        if self.member not in members:
            lack = f"{self.type_name} has no member" if self.type_name else "There is no VALUE"
            raise InputError(f"{lack} {self.member}.{did_you_mean(self.member, members)}")
        return members[self.member].type


def read_place(text: str) -> Place:
    if found := _COUNT.fullmatch(text):
        return Place(found[1], "")
    if found := _MEMBER.fullmatch(text):
        return Place(found[1] or "", found[3], int(found[2]) if found[2] else None)
    raise InputError(
        f"{shown(text)} is not a place such as Discount, Order.Total, Line[2].Net or COUNT(Line)."
    )
