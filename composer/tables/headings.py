"""What the headings of somebody's spreadsheet mean in this ruleset."""

import re
from collections import defaultdict
from collections.abc import Sequence

from composer.tables.proposing import member_name
from engine.facts.sheets.reading import folded
from engine.language import model as m
from engine.language.names import Names
from engine.language.tables.cells import NOTE
from engine.language.types import Member

_PARTS = re.compile(r"(?:(IF|THEN)\s+)?(?:Append\s*\((.*)\)|(.*))", re.IGNORECASE)
_NOTE_WORDS = ("note", "notes", "comment", "comments", "remark", "remarks", "description")


class Headings:
    """A heading keeps the meaning that it has in the grid. A new one is a member's name, if one fits."""

    def __init__(self, node: m.Grid, present: Sequence[str], names: Names) -> None:
        self._is_table = isinstance(node, m.Table)
        self.guessed = ""
        self.members: dict[str, Member] = {}
        if self._is_table:
            self.members |= names.values.members
            for kind in names.types.values():
                self.members |= {f"{kind.name}.{name}": member for name, member in kind.members.items()}
        elif node.name in names.types:
            self.members = names.types[node.name].members
        self._present = _by_spelling({each: _subject(each) for each in present if each})
        self._known = _by_spelling({each: each for each in self.members})

    @property
    def expected(self) -> list[str]:
        return [*self._present, *self._known]

    @property
    def suggestions(self) -> list[str]:
        if not self._is_table:
            return list(self.members)
        return [*(f"{role} {name}" for role in ("IF", "THEN") for name in self.members), NOTE]

    def resolve(self, written: Sequence[str]) -> list[str]:
        """Where nothing says which columns are results, the last one is, and `guessed` names it."""
        found = [self._one(each) for each in written]
        if not self._is_table:
            return found
        open_ = [index for index, each in enumerate(found) if each != NOTE and not _role(each)]
        needs_result = "THEN" not in map(_role, found)
        self.guessed = found[open_[-1]] if needs_result and open_ else ""
        for index in open_:
            found[index] = f"{'THEN' if needs_result and index == open_[-1] else 'IF'} {found[index]}"
        return found

    def _one(self, heading: str) -> str:
        if len(same := self._present.get(folded(heading), [])) == 1:
            return same[0]
        role = _role(heading) if self._is_table else ""
        subject = heading[len(role) :].strip()
        if len(members := self._known.get(folded(subject), [])) == 1:
            return f"{role} {members[0]}".strip()
        if not self._is_table:
            return heading if self.members else member_name(heading)
        return NOTE if folded(heading) in _NOTE_WORDS else heading

    def member_of(self, heading: str) -> Member | None:
        return self.members.get(_subject(heading))


def _role(heading: str) -> str:
    parts = _PARTS.match(heading)
    return parts[1].upper() if parts and parts[1] else ""


def _subject(heading: str) -> str:
    parts = _PARTS.match(heading)
    return (parts[2] or parts[3]).strip() if parts else heading


def _by_spelling(subjects: dict[str, str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for heading, subject in subjects.items():
        for spelling in {folded(heading), folded(subject), folded(subject.rpartition(".")[2])}:
            found[spelling].append(heading)
    return found
