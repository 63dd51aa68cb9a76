"""Between text and rows: cutting a text into declarations, and the columns that each one gives."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from operator import attrgetter
from typing import Any

from composer.models import Declaration, FactBinding, OtherDeclaration, Rule
from composer.services.errors import Refused
from engine.errors import RulesError
from engine.language import model
from engine.language.parser import parse_declaration
from engine.language.splitting import split

TABLES: tuple[type[Declaration], ...] = (Rule, FactBinding, OtherDeclaration)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_KEYWORDS: dict[type, str] = {
    model.Title: "RULESET",
    model.Use: "USE",
    model.Limit: "LIMIT",
    model.Chaining: "CHAINING",
    model.Repeats: "REPEATS",
    model.Namespace: "NAMESPACE",
    model.Const: "CONST",
    model.Value: "VALUE",
    model.Fact: "FACT",
    model.Rule: "RULE",
    model.Table: "TABLE",
    model.Data: "DATA",
    model.Remark: "",
}


@dataclass(frozen=True)
class Piece:
    text: str
    blank_lines_before: int

    @cached_property
    def node(self) -> model.Declaration:
        """Parsed on demand, since most of a long text is usually the same as before."""
        return parse_declaration(self.text)

    @property
    def keyword(self) -> str:
        match self.node:
            case model.Broken(keyword=keyword):
                return keyword
            case model.Title(vocabulary=True):
                return "VOCABULARY"
            case model.Function(result=result):
                return "FUNCTION" if result else "ACTION"
        return _KEYWORDS[type(self.node)]

    @property
    def table(self) -> type[Declaration]:
        return {"RULE": Rule, "TABLE": Rule, "FACT": FactBinding}.get(self.keyword, OtherDeclaration)

    @property
    def columns(self) -> dict[str, Any]:
        """What its row holds. Text that does not parse tells only its name, and the rest stays as it was."""
        node = self.node
        columns: dict[str, Any] = {"text": self.text, "name": getattr(node, "name", "")}
        if isinstance(node, model.Rule):
            return columns | {
                "priority": node.priority,
                "enabled": node.enabled,
                "group": node.group or "",
            }
        if isinstance(node, model.Table):
            return columns | {"priority": node.priority, "enabled": node.enabled, "group": ""}
        if isinstance(node, model.Fact):
            return columns | {
                "kind": node.kind or "",
                "instances": node.instances,
                "selectivity": None if node.selectivity is None else float(node.selectivity),
            }
        return columns | ({"keyword": self.keyword} if self.table is OtherDeclaration else {})

    def row(self, **columns: Any) -> Declaration:
        return self.table(blank_lines_before=self.blank_lines_before, **self.columns, **columns)

    @cached_property
    def label(self) -> str:
        return self.row().label


def check_storable(text: str) -> None:
    if _UNSTORABLE.search(text):
        raise Refused("The text holds a NUL or a broken character. Save it as plain UTF-8 and try again.")


def cut(text: str) -> list[Piece]:
    check_storable(text)
    try:
        parts = split(text)
    except RulesError as error:
        raise Refused(error.problems[0].message) from None
    return [Piece(part.text, part.blank_lines_before) for part in parts]


def counterparts(old: Sequence[Piece | Declaration], new: Sequence[Piece]) -> dict[int, int]:
    """For each new piece that has one, the index of the old with the same text, or else the same name."""
    paired: dict[int, int] = {}
    for key in (attrgetter("text"), attrgetter("label")):
        claimed = set(paired.values())
        waiting: dict[str, deque[int]] = defaultdict(deque)
        for index, part in enumerate(old):
            if index not in claimed:
                waiting[key(part)].append(index)
        for position, piece in enumerate(new):
            if position not in paired and (alike := waiting.get(key(piece))):
                paired[position] = alike.popleft()
    return paired


def title_in(text: str) -> str:
    return next((piece.node.text for piece in cut(text) if isinstance(piece.node, model.Title)), "")


def joined(parts: Iterable[tuple[str, int]]) -> str:
    """The text of declarations, each given with the number of blank lines before it."""
    return "".join("\n" * blank_lines + text + "\n" for text, blank_lines in parts).lstrip("\n")


def digest_of(text: str) -> str:
    return sha256(text.encode()).hexdigest()
