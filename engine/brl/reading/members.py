"""The members of a fact type, with what their uses have told of them so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.brl import dotnet
from engine.brl.origins import FIELD, DotNetTypes, as_comments
from engine.language import model as m


@dataclass
class Slot:
    """Holds a .NET type's name. BRL states some types, and others can only be told from what they meet."""

    stated: str | None = None
    hinted: str | None = None
    # Counts only where nothing else tells, as Microsoft's engine converts what is handed on.
    guessed: str | None = None
    # For a parameter that takes a whole fact, its type's name.
    fact: str | None = None

    def state(self, of: str | None) -> None:
        self.stated = dotnet.wider(self.stated, of)

    def hint(self, of: str | None) -> None:
        """What is compared with 1000 may yet be 1000.5."""
        self.hinted = dotnet.wider(self.hinted, dotnet.DECIMAL if of in dotnet.NUMBERS else of)

    def guess(self, of: str | None) -> None:
        self.guessed = dotnet.wider(self.guessed, of)

    @property
    def known(self) -> str | None:
        return self.stated or self.hinted

    @property
    def type(self) -> str | None:
        return self.known or self.guessed

    @property
    def written(self) -> m.Name:
        return m.Name(self.fact or dotnet.SCALARS[self.type or dotnet.STRING].value)

    def takes(self, other: Slot) -> bool:
        if self.fact or other.fact:
            return self.fact == other.fact
        kinds = {self.known, other.known} - {None}
        return len(kinds) < 2 or kinds.issubset(dotnet.NUMBERS)


def _unusual_types(slots: Sequence[Slot]) -> str:
    names = [slot.fact or slot.type or dotnet.STRING for slot in slots]
    unusual = any(name in dotnet.SCALARS and name not in dotnet.USUAL.values() for name in names)
    return str(DotNetTypes(", ".join(names))) if unusual else ""


@dataclass
class Worded:
    name: str
    phrase: str = ""
    description: str = ""
    # The `sideeffects` of each read.
    uncached: set[bool] = field(default_factory=set)

    def side_effects(self, usual: bool) -> bool | None:
        """Only where it differs from what is usual for the kind of fact."""
        return not usual if self.uncached and any(self.uncached) is not usual else None


@dataclass
class Member(Worded):
    path: str = ""
    slot: Slot = field(default_factory=Slot)
    setting: str = ""
    choices: str = ""
    is_field: bool = False
    tested: bool = False
    assigned: bool = False
    may_be_missing: bool = False
    # The uses that need its value, as opposed to asking whether it is there.
    valued: int = 0

    @property
    def only_asked_for(self) -> bool:
        return bool(self.uncached) and not self.valued

    def node(self, path: str | None, of_class: bool) -> m.Member:
        return m.Member(
            self.name,
            self.slot.written,
            None if path is None else m.Text(path),
            optional=self.may_be_missing or (bool(self.uncached) and not self.tested),
            side_effects=self.side_effects(of_class),
            phrase=self.phrase if of_class or self.phrase != self.name else "",
            setting=self.setting,
            choices=m.Name(self.choices) if self.choices else None,
            above=(*as_comments(self.description), *([FIELD] if self.is_field else [])),
            beside=_unusual_types([self.slot]),
        )


@dataclass
class Method(Worded):
    called: str = ""
    parameters: list[Slot] = field(default_factory=list)
    result: Slot | None = None

    def node(self) -> m.Method:
        return m.Method(
            self.name,
            tuple([each.written for each in self.parameters]),
            self.result.written if self.result else None,
            self.side_effects(True),
            path=None if self.called == self.name else m.Text(self.called),
            phrase=self.phrase,
            above=as_comments(self.description),
            beside=_unusual_types([*self.parameters, *filter(None, [self.result])]),
        )
