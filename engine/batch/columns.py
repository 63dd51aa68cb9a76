"""Which member each column of a spreadsheet stands for."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from engine.analysis.needs import Needs
from engine.errors import InputError, closest, did_you_mean
from engine.facts.convert import shown
from engine.facts.sheets.reading import folded
from engine.language.types import FactType, Member, holders


class Target(NamedTuple):
    type: FactType
    member: Member

    def __str__(self) -> str:
        return f"{self.type.name}.{self.member.name}".lstrip(".")


def type_for(needs: Needs, file_name: str, given: str | None) -> FactType | None:
    """The type that was given for a file, or else the one that the file is named after."""
    if given is not None:
        if given not in needs.types:
            raise InputError(
                f"{shown(given)} is not a fact type of the input.{did_you_mean(given, needs.types)}"
            )
        return needs.types[given]
    stem = folded(PurePath(file_name).stem)
    names = {folded(name): each for name, each in needs.types.items()}
    return names.get(stem) or names.get(stem.removesuffix("s"))


def headings_of(needs: Needs, only: FactType | None = None) -> dict[str, list[Target]]:
    """What each folded heading can mean: `Order.Total`, `Total`, or the member's path."""
    meanings = defaultdict(list)
    for owner in [only] if only else [needs.values, *needs.types.values()]:
        for member in owner.members.values():
            for heading in {
                folded(each) for each in (owner.name + member.name, member.name, member.path or "")
            }:
                meanings[heading].append(Target(owner, member))
    meanings.pop("", None)
    return dict(meanings)


class Wanted(NamedTuple):
    type: str
    required: bool


def usual_headings(needs: Needs) -> dict[str, Wanted]:
    """The columns that a usual input has, each under the shortest heading that is clear."""
    owners = [needs.values, *filter(needs.is_expected, needs.types.values())]
    targets = [Target(owner, member) for owner in owners for member in owner.members.values()]
    namesakes = Counter(folded(target.member.name) for target in targets)
    return {
        target.member.name if namesakes[folded(target.member.name)] == 1 else str(target): Wanted(
            str(target.member.type), needs.is_required(*target)
        )
        for target in targets
        if not needs.is_output(*target)
    }


class Columns:
    """`targets` holds each column's member by its place. A row makes one fact of each of `types`."""

    def __init__(self, needs: Needs, header: Sequence[str], likely: FactType | None, only: bool) -> None:
        """With `only`, the `likely` type takes every column; otherwise it just settles doubts."""
        self.needs, self.header = needs, header
        meanings = headings_of(needs, likely if only else None)
        options = {
            place: _narrowed(needs, meanings[key], heading, likely)
            for place, heading in enumerate(header)
            if (key := folded(heading)) in meanings
        }
        certain = {found[0].type for found in options.values() if len(found) == 1}
        self.targets = {place: _chosen(header[place], found, certain) for place, found in options.items()}
        self.unused = [heading for place, heading in enumerate(header) if place not in self.targets]
        given = {outer for target in self.targets.values() for outer in holders(target.type)}
        self.types = [each for each in needs.types.values() if each in given]
        self._refuse_doubles()
        if not self.targets:
            wanted = ", ".join(sorted({str(found[0]) for found in meanings.values()})[:5])
            raise InputError(f"no heading names a member or a value, such as {wanted}")

    def refuse_gaps(self, *, values_too: bool) -> None:
        """A required member without a column would fail every row."""
        for owner in [*self.types, *[self.needs.values] * values_too]:
            for member in owner.members.values():
                target = Target(owner, member)
                if self.needs.is_required(owner, member) and target not in self.targets.values():
                    near = closest(member.name, self.unused)
                    advice = f"; is {shown(near)} meant to be it?" if near else ""
                    raise InputError(f"the rules need {target}, and no column has that heading{advice}")

    def _refuse_doubles(self) -> None:
        first: dict[str, int] = {}
        for place, target in self.targets.items():
            if (other := first.setdefault(str(target), place)) != place:
                both = f"{shown(self.header[other])} and {shown(self.header[place])}"
                raise InputError(f"the columns {both} are both {target}; keep one")


def _narrowed(needs: Needs, found: list[Target], heading: str, likely: FactType | None) -> list[Target]:
    found = [target for target in found if target.type is likely] or found
    found = [target for target in found if needs.is_expected(target.type)] or found
    exact = [target for target in found if heading in (str(target), target.member.name)]
    return exact or found


def _chosen(heading: str, found: list[Target], certain: set[FactType]) -> Target:
    """A type that other columns name for certain wins over one that none does."""
    found = [target for target in found if target.type in certain] or found
    if len(found) > 1:
        raise InputError(
            f"the column {shown(heading)} could be {found[0]} or {found[1]}; head it with one of these"
        )
    return found[0]
