"""Takes typed fields out of a mapping, noting each mistake and going on."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from engine.errors import Problem
from engine.flows import expressions as e
from engine.flows.data import number_in
from engine.flows.definition import Read
from engine.flows.document import Node
from engine.flows.expression_parser import Mistake, parse_expression
from engine.flows.hints import Hints, asking

SUFFIX = ".$"
EARLY = ("Input", "Global", "Context")
LATE = (*EARLY, "Output")
LONGEST_NAME = 200

_NAME = re.compile(f"[^\0-\x1f\x7f-\x9f\u2028\u2029]{{1,{LONGEST_NAME}}}")
_IN_CURLY_QUOTES = re.compile("[“„\u2018][^“”]*[”“\u2019]")


def respelt(given: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """For each given name, the known one that it is but for letter case and spaces, or else itself."""
    spellings = {name: name for name in given}
    missing = {name.casefold(): name for name in known if name not in spellings}
    return {name: missing.pop(name.strip().casefold(), name) for name in spellings}


class Notes:
    """What reading a flow has found so far."""

    def __init__(self) -> None:
        self.errors: list[Problem] = []
        self.findings: list[Problem] = []
        self.hints = Hints()
        self.rulesets: list[Node] = []
        # Of the state being read.
        self.reads: list[Read] = []
        self.probes: set[str] = set()

    def error(self, place: Node, message: str) -> None:
        self.errors.append(place.problem(message))

    def unknown(self, place: Node, message: str, known: Collection[str]) -> None:
        meant = self.hints.closest(place.text, known)
        self.errors.append(place.problem(message + asking(meant), suggestion=meant))

    def expression(self, node: Node, variables: Sequence[str] = EARLY) -> e.Expression:
        if isinstance(node.value, list | dict):
            self.error(node, "An expression is a string. Put it in single quotes.")
            return e.Literal(None)
        try:
            tree, uses = parse_expression(node.text, variables)
        except Mistake as mistake:
            self.errors.append(_placed(mistake, node))
            return e.Literal(None)
        for use in uses:
            if use.key is not None and use.optional:
                self.probes.add(use.key)
            elif use.key is not None:
                self.reads.append(Read(use.key, node, late="Output" in variables))
        return tree

    def constructor(self, node: Node, variables: Sequence[str]) -> e.Expression:
        if isinstance(node.value, list):
            return e.Array(tuple(self.constructor(item, variables) for item in node.value))
        if not isinstance(node.value, dict):
            if node.text.startswith(tuple(f"${name}." for name in variables)) and node.key:
                message = (
                    f"This is a string, not a path. For its value, write the key as {node.key.text}{SUFFIX}."
                )
                self.findings.append(node.key.problem(message, "literal-path", node.key.text + SUFFIX))
            elif not node.quoted and _IN_CURLY_QUOTES.fullmatch(node.text):
                message = "These curly quotes become part of the string. Use straight ones."
                self.findings.append(node.problem(message, "curly-quotes"))
            return e.Literal(node.value)
        members = {}
        for key, child in node.value.items():
            name = key.removesuffix(SUFFIX)
            if name in members:
                self.error(child.key, f"Both {name} and {name}{SUFFIX} are given.")
            members[name] = (self.constructor if name == key else self.expression)(child, variables)
        return e.Object(members)


def _placed(mistake: Mistake, node: Node) -> Problem:
    if node.length != len(node.text) + 2 * node.quoted:
        # Escapes or line breaks stand between the expression and its source.
        return node.problem(str(mistake))
    column = node.column + node.quoted + mistake.token.start
    length = max(len(mistake.token.text), 1)
    return Problem(str(mistake), node.line, column, length, suggestion=mistake.suggestion)


class Fields:
    def __init__(self, node: Node, what: str, notes: Notes) -> None:
        self.node, self.what, self.notes = node, what, notes
        self.given: dict[str, Node] = node.value if isinstance(node.value, dict) else {}
        self.spellings = {key.strip().casefold(): key for key in self.given}
        self.asked: list[str] = []
        self.taken: set[str] = set()
        self.missing: list[str] = []

    def get(self, name: str, *, required: bool = False) -> Node | None:
        self.asked.append(name)
        key = name if name in self.given else self.spellings.get(name.casefold(), name)
        self.taken.add(key)
        node = self.given.get(key)
        if node is not None and node.value is not None:
            return node
        if required:
            self.missing.append(name)
        return None

    def text(self, name: str) -> str:
        node = self.get(name)
        if node and isinstance(node.value, list | dict):
            self.notes.error(node, f"{name} must be a string.")
        return node.text if node else ""

    def name(self, name: str, *, required: bool = True) -> Node | None:
        node = self.get(name, required=required)
        if node:
            # Names that look the same are the same.
            node.text = unicodedata.normalize("NFC", node.text).replace("\xa0", " ").strip(" ")
        if node and not _NAME.fullmatch(node.text):
            self.notes.error(node, f"{name} must be one line of 1 to {LONGEST_NAME} printable characters.")
            return None
        return node

    def word(self, name: str, allowed: Collection[str], *, required: bool = False) -> str:
        if not (node := self.get(name, required=required)):
            return ""
        if (word := respelt([node.text], allowed)[node.text]) not in allowed:
            *others, last = allowed
            choice = f"{', '.join(others)} or {last}" if others else last
            self.notes.unknown(node, f"{name} must be {choice}.", allowed)
            return ""
        return word

    def number(self, name: str, default: float, least: float, most: float, *, whole: bool = False) -> float:
        if not (node := self.get(name)):
            return default
        value = number_in(node.value)
        if value is None or not least <= value <= most or (whole and value != int(value)):
            kind = "whole number" if whole else "number"
            self.notes.error(node, f"{name} must be a {kind} from {least:,} to {most:,}.")
            return default
        return float(value)

    def items(self, name: str, *, required: bool = False) -> list[Node]:
        if not (node := self.get(name, required=required)):
            return []
        if not isinstance(node.value, list) or (required and not node.value):
            self.notes.error(node, f"{name} must be a list{' of at least one' if required else ''}.")
            return []
        return node.value

    def constructor(self, name: str, variables: Sequence[str] = EARLY) -> e.Expression | None:
        """Given as a mapping, or as `Name.$` with one expression for the whole."""
        if computed := self.computed(name, variables):
            return computed
        node = self.get(name)
        if node and not isinstance(node.value, dict):
            self.notes.error(node, f"{name} must be a mapping. For one expression, write {name}{SUFFIX}.")
        return self.notes.constructor(node, variables) if node else None

    def computed(self, name: str, variables: Sequence[str] = EARLY) -> e.Expression | None:
        if not (node := self.get(name + SUFFIX)):
            return None
        if plain := self.get(name):
            self.notes.error(plain, f"Both {name} and {name}{SUFFIX} are given.")
        return self.notes.expression(node, variables)

    def close(self) -> None:
        if not isinstance(self.node.value, dict):
            return self.notes.error(
                self.node, f"{self.what} must be a mapping, with {', '.join(self.missing) or 'its fields'}."
            )
        unknown = [node.key for name, node in self.given.items() if name not in self.taken and node.key]
        for key in unknown:
            self.notes.unknown(key, f"{self.what} has no field {key.text}.", self.asked)
        for name in self.missing:
            if not self.notes.hints.closest(name, [key.text for key in unknown]):
                first = next(iter(self.given.values()), self.node)
                self.notes.error(first.key or first, f"{self.what} needs {name}.")
        return None


@contextmanager
def fields_of(node: Node, what: str, notes: Notes) -> Iterator[Fields]:
    """At the end, what nobody asked for is a mistake."""
    fields = Fields(node, what, notes)
    yield fields
    fields.close()
