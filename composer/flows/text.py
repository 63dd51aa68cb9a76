"""A flow's text: how it is stored, cut into states for comparing, and coloured."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from composer.services.errors import TooLarge
from composer.services.pieces import Piece, check_storable
from engine.errors import RulesError
from engine.flows.document import MAX_LENGTH, Node, read_document
from engine.language import model
from engine.language.splitting import normalize

_TOKEN = re.compile(
    r"""(?P<comment>(?<!\S)\#.*)
      | (?P<type>[\w.$-]++(?=:(?:\s|$)))
      | (?P<string>(?<!\w)(?:"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?))
      | (?P<keyword>\$\w+|\b(?:true|false|null)\b)
      | (?P<number>\b[0-9]+(?:\.[0-9]+)?\b)
      | [\w.-]+|\s+|.""",
    re.VERBOSE,
)

STARTER = """\
Type: StateMachine
SpecVersion: v1
Name: {name}
StartAt: Remember
States:
  - Type: Pass
    Name: Remember
    GlobalConstructor:
      name.$: get($Input, "name", "world")
    Next: Greet

  - Type: Task
    Name: Greet
    Action: Log:Write
    Parameters:
      message.$: format("Hello, {{}}!", $Global.name)
    End: true
"""


@dataclass(frozen=True)
class FlowPiece(Piece):
    """It holds no rule text."""

    title: str = "the flow"

    @property
    def node(self) -> model.Declaration:
        return model.Remark()

    @property
    def keyword(self) -> str:
        return "FLOW"

    @property
    def label(self) -> str:
        return self.title


def whole(text: str) -> list[Piece]:
    check_storable(text)
    if len(text := normalize(text)) > MAX_LENGTH:
        raise TooLarge(f"A flow may be at most {MAX_LENGTH:,} characters long.")
    return [FlowPiece(text.removesuffix("\n"), 0)] if text.strip() else []


def by_state(text: str) -> list[Piece]:
    """Its heading and each of its top-level states, if they start on lines of their own."""
    lines = normalize(text).split("\n")
    states = _field(_read(text), "States").value
    starts = {0: "the heading"}
    for state in states if isinstance(states, list) else ():
        start = state.line - 1
        while start > 0 and lines[start - 1].lstrip().startswith("#"):
            start -= 1
        if start <= max(starts):
            return whole(text)
        starts[start] = f"state “{_field(state, 'Name').text}”"
    if len(starts) == 1:
        return whole(text)
    spans = pairwise([*starts, len(lines)])
    return [FlowPiece("\n".join(lines[start:end]).rstrip(), 0, starts[start]) for start, end in spans]


def name_in(text: str) -> str:
    return _field(_read(text), "Name").text


def scan(text: str) -> Iterator[tuple[str, str]]:
    """Each part of the text, after its style."""
    return ((token.lastgroup or "", token[0]) for token in _TOKEN.finditer(text))


def _read(text: str) -> Node:
    try:
        return read_document(normalize(text))
    except RulesError:
        return Node(None, 1, 1)


def _field(node: Node, name: str) -> Node:
    found: Node | None = node.value.get(name) if isinstance(node.value, dict) else None
    return found or Node(None, 1, 1)
