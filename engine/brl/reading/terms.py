"""A value in a rule with its .NET type, and the conversions that Microsoft's engine makes unasked."""

from msgspec import Struct

from engine.brl import dotnet
from engine.brl.elements import NotUnderstood
from engine.brl.reading.catalogue import FactType
from engine.brl.reading.members import Member, Slot
from engine.language import model as m
from engine.language.choices import literal_for
from engine.language.printer import print_expression
from engine.wording import shorten


class Term(Struct):
    node: m.Expression
    # None for null, for a whole fact, and while it is not known.
    type: str | None = None
    # Learns the type from its use, where BRL does not give one.
    slot: Slot | None = None
    member: Member | None = None
    fact: FactType | None = None

    @property
    def spelling(self) -> str | None:
        return dotnet.spelling(self.node)

    @property
    def as_argument(self) -> Slot:
        if self.slot and not self.slot.known:
            return Slot(guessed=self.type)
        return Slot(self.type, fact=self.fact.name if self.fact else None)

    def handed_on(self, wanted: str | None) -> m.Expression:
        """As an argument, or as what is assigned."""
        if self.slot:
            self.slot.guess(wanted)
            if wanted != dotnet.STRING and not self.slot.takes(Slot(wanted)):
                # It has met a number and a boolean, say, so it may be any object.
                self.slot.hint(wanted)
            self.type = self.slot.type
        return self._as(wanted)

    def hint(self, of: str | None) -> None:
        if self.slot:
            self.slot.hint(of)
            self.type = self.slot.type

    def converted(self, wanted: str | None) -> m.Expression:
        self.hint(wanted)
        return self._as(wanted)

    def _as(self, wanted: str | None) -> m.Expression:
        if wanted is None or (self.type is None and self.fact is None):
            return self.node
        if self.type and dotnet.SCALARS[self.type] is dotnet.SCALARS[wanted]:
            return self.node
        if wanted in dotnet.NUMBERS and self.type in dotnet.WHOLE:
            return self.node
        if (spelling := self.spelling) is not None:
            node = dotnet.literal(spelling, wanted)
            return _whole(node) if wanted in dotnet.WHOLE else node
        return self._computed(wanted)

    def _computed(self, wanted: str) -> m.Expression:
        node = self.node
        if self.type and wanted in (dotnet.STRING, "char"):
            return m.Call("Text", (node,))
        if wanted in dotnet.NUMBERS and self.type in (dotnet.STRING, *dotnet.NUMBERS):
            number = m.Call("Number", (node,)) if self.type == dotnet.STRING else node
            return _whole(number) if wanted in dotnet.WHOLE else number
        if wanted == dotnet.BOOLEAN and self.type == dotnet.STRING:
            return m.Comparison("IN", node, dotnet.TRUTHS)
        raise NotUnderstood(f"{shorten(print_expression(node))} is used as a value of type {wanted}")


def _whole(node: m.Expression) -> m.Expression:
    whole, _, fraction = (dotnet.spelling(node) or "").partition(".")
    return literal_for(int(whole)) if whole and not fraction.strip("0") else m.Call("Round", (node,))


def alike(*terms: Term) -> list[m.Expression]:
    """For a comparison: a text gives way to any other type."""
    stated = [each.type for each in terms if each.type and (not each.slot or each.slot.stated)]
    types = stated or [each.type for each in terms if each.type]
    common = next((of for of in types if of != dotnet.STRING), types[0] if types else None)
    convert = Term.converted if stated else Term.handed_on
    return [convert(each, dotnet.DECIMAL if common in dotnet.NUMBERS else common) for each in terms]
