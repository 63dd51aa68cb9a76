"""Takes typed fields out of a mapping, noting each mistake and going on."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from engine.errors import Problem, closest, did_you_mean
from engine.flows import expressions as e
from engine.flows.data import is_number
from engine.flows.definition import Read
from engine.flows.document import Node
from engine.flows.expression_parser import Mistake, parse_expression

SUFFIX = ".$"
EARLY = ("Input", "Global", "Context")
LATE = (*EARLY, "Output")
LONGEST_NAME = 200
# A suggestion costs a search, and nobody reads this far.
MOST_SUGGESTIONS = 50


class Notes:
    """What reading a flow has found so far."""

    def __init__(self) -> None:
        self.errors: list[Problem] = []
        self.findings: list[Problem] = []
        # Of the state being read.
        self.reads: list[Read] = []
        self.probes: set[str] = set()

    def error(self, place: Node, message: str) -> None:
        self.errors.append(place.problem(message))

    def unknown(self, place: Node, message: str, known: Collection[str]) -> None:
        known = known if len(self.errors) < MOST_SUGGESTIONS else ()
        message += did_you_mean(place.text[:LONGEST_NAME], known)
        self.errors.append(place.problem(message, suggestion=closest(place.text[:LONGEST_NAME], known)))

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
        self.asked: list[str] = []
        self.missing: list[str] = []

    def get(self, name: str, *, required: bool = False) -> Node | None:
        self.asked.append(name)
        node = self.given.get(name)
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
        if node and not (
            0 < len(node.text) <= LONGEST_NAME
            and "".join(node.text.split(" ")).replace("\u3000", "").isprintable()
        ):
            self.notes.error(node, f"{name} must be one line of at most {LONGEST_NAME} characters.")
            return None
        return node

    def word(self, name: str, allowed: Collection[str], *, required: bool = False) -> str:
        node = self.get(name, required=required)
        if node and node.text not in allowed:
            self.notes.unknown(node, f"{name} must be {' or '.join(allowed)}.", allowed)
            return ""
        return node.text if node else ""

    def number(self, name: str, default: float, least: float, most: float, *, whole: bool = False) -> float:
        if not (node := self.get(name)):
            return default
        value = node.value
        if not (is_number(value) and least <= value <= most) or (whole and value != int(value)):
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
        unknown = [node.key for name, node in self.given.items() if name not in self.asked and node.key]
        for key in unknown:
            self.notes.unknown(key, f"{self.what} has no field {key.text}.", self.asked)
        for name in self.missing:
            if not closest(name, [key.text for key in unknown[:MOST_SUGGESTIONS]]):
                first = next(iter(self.given.values()), self.node)
                self.notes.error(first.key or first, f"{self.what} needs {name}.")
        return None


@contextmanager
def fields_of(node: Node, what: str, notes: Notes) -> Iterator[Fields]:
    """At the end, what nobody asked for is a mistake."""
    fields = Fields(node, what, notes)
    yield fields
    fields.close()
