"""What a ruleset's names stand for."""

from collections.abc import Iterable

from engine.language import model as m
from engine.language import program as p
from engine.language import words
from engine.language.problems import Refusal, Speller, already_reported, refuse
from engine.language.types import FactType, ListOf, Scalar, Signature, Type

_LIST = "list of "
# What people who know other languages write.
_OTHER_WORDS = {
    **dict.fromkeys(["string", "str", "varchar"], "text"),
    **dict.fromkeys(["int", "long"], "integer"),
    **dict.fromkeys(["number", "float", "double", "money"], "decimal"),
    "bool": "boolean",
    "timestamp": "datetime",
}


class Names:
    def __init__(self) -> None:
        self.types: dict[str, FactType] = {}
        self.values = FactType("")
        self.constants: dict[str, p.Constant] = {}
        # Those constants that are ranges, and so hold their two ends.
        self.ranges: set[str] = set()
        self.functions: dict[str, Signature] = {}
        self.actions: dict[str, Signature] = {}
        self.namespaces: dict[str, str] = {}
        # By name; a member's by `Type.Member`, and an assignment's by `Type.Member=`.
        self.phrases: dict[str, str] = {}
        # Names, and members as `Type.Member`, whose own declaration has a mistake: their uses get no message.
        self.spoilt: set[str] = set()
        self.speller = Speller()

    def phrase(self, owner: FactType, member: str) -> str:
        """Its own, or else an inherited one. Empty if there is none."""
        nearest_first = sorted(owner.lineage, key=lambda each: (-len(each.lineage), each.name))
        return next(filter(None, (self.phrases.get(f"{each.name}.{member}") for each in nearest_first)), "")

    def unknown(
        self, message: str, name: str, start: int, *candidates: Iterable[str], code: str = ""
    ) -> Refusal:
        if name in self.spoilt:
            return already_reported()
        known = (each for names in candidates for each in names)
        return self.speller.unknown(message, name, start, known, code)

    def fact_type(self, name: m.Name) -> FactType:
        if found := self.types.get(name.name):
            return found
        message = f"No fact type is called {name.name}."
        raise self.unknown(message, name.name, name.start, self.types, code="unknown-type")

    def value_type(self, name: m.Name) -> Scalar | ListOf:
        word = name.name.removeprefix(_LIST)
        if word.lower() in words.TYPE_WORDS:
            scalar = Scalar(word.lower())
            return scalar if word == name.name else ListOf(scalar)
        start = name.end - len(word)
        if word in self.types:
            raise refuse(name, f"Only a parameter can be a fact. To nest facts, write FACT {word} IN ….")
        message = (
            f"{word} is not a type. The types are {', '.join(words.TYPE_WORDS)}, and a list of one of them."
        )
        if meant := _OTHER_WORDS.get(word.lower()):
            raise Refusal(f"{message} Did you mean {meant}?", start, name.end, meant)
        raise self.unknown(message, word, start, words.TYPE_WORDS, self.types)

    def signature(self, node: m.Function | m.Method, side_effects: bool = True) -> Signature:
        parameters: list[Type] = [
            self.types.get(each.name) or self.value_type(each) for each in node.parameters
        ]
        name = node.path.value if isinstance(node, m.Method) and node.path else node.name
        return Signature(
            name, tuple(parameters), self.value_type(node.result) if node.result else None, side_effects
        )
