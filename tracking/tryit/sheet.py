"""The generated form: a card for each fact, a cell for each member. Its only state is what is posted."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from engine.analysis.needs import Needs
from engine.facts.convert import Unfit, converter, items_in, plain
from engine.language.types import FactType, ListOf, Member, Scalar
from engine.wording import sentence

MAX_CARDS = 200
MOST_CARDS_AT_FIRST = 12


def _typed(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(plain(value))


@dataclass
class Cell:
    key: str
    member: Member
    text: str
    required: bool = False
    error: str = ""

    @property
    def type(self) -> str:
        return str(self.member.type)

    @property
    def options(self) -> list[str]:
        """What to choose from, with whatever is there already; nothing where the value is typed."""
        choices, type = self.member.choices, self.member.type
        if choices and not choices.is_range and not isinstance(type, ListOf):
            offered = list(map(_typed, choices.values))
        else:
            offered = ["true", "false"] * (type is Scalar.BOOLEAN)
        return offered + [self.text] * bool(offered and self.text and self.text not in offered)

    @property
    def hint(self) -> str:
        """The default, or else how to write a value."""
        if (default := plain(self.member.default)) is not None:
            return ", ".join(map(_typed, default if isinstance(default, list) else [default]))
        if (choices := self.member.choices) and choices.is_range:
            return " to ".join(map(_typed, choices.values))
        if isinstance(self.member.type, ListOf):
            return "one, another, …"
        return "2026-01-31 09:30" if self.member.type is Scalar.DATETIME else ""

    def value(self) -> object:
        """None where it is empty, or does not fit and now has an error."""
        text, type = self.text.strip(), self.member.type
        if not text:
            self.error = "The rules need this." if self.required else ""
            return None
        try:
            return converter(type)(items_in(text) if isinstance(type, ListOf) else text)
        except Unfit as cause:
            self.error = sentence(cause)
            return None


@dataclass
class Card:
    key: str
    type: FactType
    inputs: list[Cell]
    # Members that rules assign, which an input seldom gives.
    outputs: list[Cell]
    groups: list[Group] = field(default_factory=list)

    @property
    def cells(self) -> list[Cell]:
        return [*self.inputs, *self.outputs]

    @property
    def shows_outputs(self) -> bool:
        return any(cell.text for cell in self.outputs)


@dataclass
class Group:
    """The facts of one type in one place."""

    key: str
    type: FactType
    cards: list[Card]

    @property
    def numbers(self) -> str:
        return " ".join(card.key.rpartition(".")[2] for card in self.cards)


class Sheet:
    def __init__(self, needs: Needs, posted: Mapping[str, str]) -> None:
        self.needs, self._posted = needs, posted
        self.cells: list[Cell] = []
        self._cards = 0
        self.values = self._card("value", needs.values)
        self.groups = list(self._groups("fact", None, ()))
        self.answers = [
            self._cell("answer", Member(name, function.result or Scalar.TEXT))
            for name, function in needs.functions.items()
        ]
        self.clock = self._cell("clock", Member("Run as of", Scalar.DATETIME)) if needs.reads_clock else None

    @property
    def is_full(self) -> bool:
        return self._cards >= MAX_CARDS

    @property
    def has_errors(self) -> bool:
        return any(cell.error for cell in self.cells)

    def _groups(self, holder: str, parent: FactType | None, above: tuple[FactType, ...]) -> Iterator[Group]:
        for fact_type in self.needs.inside(parent):
            group = Group(f"{holder}.{fact_type.name}", fact_type, [])
            for number in self._numbers(group, fact_type not in above):
                key = f"{group.key}.{number}"
                if not self.is_full and key != self._posted.get("remove"):
                    self._cards += 1
                    group.cards.append(card := self._card(key, fact_type))
                    card.groups = list(self._groups(key, fact_type, (*above, fact_type)))
            yield group

    def _numbers(self, group: Group, may_start_filled: bool) -> list[int]:
        if (listed := self._posted.get(group.key)) is None:
            has_room = may_start_filled and self._cards < MOST_CARDS_AT_FIRST
            return [1] * (has_room and self.needs.is_expected(group.type))
        numbers = sorted({int(number) for number in listed.split() if number.isdecimal() and len(number) < 9})
        return [*numbers, max(numbers, default=0) + 1] if self._posted.get("add") == group.key else numbers

    def _card(self, key: str, owner: FactType) -> Card:
        card = Card(key, owner, [], [])
        for member in owner.members.values():
            cell = self._cell(key, member, self.needs.is_required(owner, member))
            (card.outputs if self.needs.is_output(owner, member) else card.inputs).append(cell)
        return card

    def _cell(self, holder: str, member: Member, required: bool = False) -> Cell:
        # A colon keeps a member apart from a nested type of the same name.
        key = f"{holder}:{member.name.replace(' ', '-')}"
        self.cells.append(cell := Cell(key, member, self._posted.get(key, ""), required))
        return cell
