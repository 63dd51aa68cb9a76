"""Cuts a ruleset's text into its declarations by the look of each line, so a mistake spoils only its own."""

import re
from collections.abc import Iterable

from msgspec import Struct

from engine.errors import Problem, RulesError
from engine.language.lexer import WORD
from engine.language.words import DECLARATIONS, MAX_DECLARATIONS, MAX_RULESET_LENGTH

_OPERATOR_WORDS = "AND|OR|NOT|IN|IS|MOD|BETWEEN|CONTAINS|STARTS|ENDS|MATCHES|THEN|IF|FOR|WHERE"
# A member or a value may be named like a keyword, but then a symbol or an operator follows it.
HEADING = re.compile(
    rf"""\s*+({"|".join(DECLARATIONS)})"""
    rf"""(?:\s*+(?=["'])|\s++(?=[0-9]|{WORD})(?!(?:{_OPERATOR_WORDS})\b(?!\(|\s*[:=])))""",
    re.IGNORECASE,
)
_LONE_KEYWORDS = frozenset(DECLARATIONS)


class Piece(Struct, frozen=True):
    """One declaration with its comments, or comments that stand apart. `text` has no final line end."""

    text: str
    line: int = 1
    blank_lines_before: int = 1


def normalize(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def split(text: str) -> list[Piece]:
    if len(text) > MAX_RULESET_LENGTH:
        message = f"A ruleset may be {MAX_RULESET_LENGTH:,} characters long, and this one has {len(text):,}."
        raise RulesError([Problem(message, 1, 1, code="limit")])
    lines = normalize(text).split("\n")
    spans: list[list[int]] = []
    # The last span that holds code; those after it are comments that the next line of code may claim.
    owner = -1
    for number, line in enumerate(lines):
        stripped = line.strip()
        if not stripped:
            continue
        touches = bool(spans) and spans[-1][1] == number
        after_comment = touches and owner < len(spans) - 1
        if stripped[0] == "#":
            if after_comment or (touches and line[0] != "#"):
                spans[-1][1] += 1
            else:
                spans.append([number, number + 1])
        elif owner < 0 or HEADING.match(line) or line.rstrip() in _LONE_KEYWORDS:
            first = spans.pop()[0] if after_comment else number
            _keep_closing_comment(spans, owner)
            spans.append([first, number + 1])
            owner = len(spans) - 1
        else:
            del spans[owner + 1 :]
            spans[owner][1] = number + 1
    _keep_closing_comment(spans, owner)
    if len(spans) > MAX_DECLARATIONS:
        message = f"A ruleset may have {MAX_DECLARATIONS:,} declarations."
        raise RulesError([Problem(message, spans[MAX_DECLARATIONS][0] + 1, 1, code="limit")])
    ends = [0, *(end for _, end in spans)]
    return [
        Piece("\n".join(lines[first:end]), first + 1, first - before)
        for (first, end), before in zip(spans, ends, strict=False)
    ]


def _keep_closing_comment(spans: list[list[int]], owner: int) -> None:
    """A comment right under a declaration, and over none, belongs to it."""
    if 0 <= owner < len(spans) - 1 and spans[owner][1] == spans[owner + 1][0]:
        spans[owner][1] = spans.pop(owner + 1)[1]


def join(pieces: Iterable[Piece]) -> str:
    return "".join(["\n" * piece.blank_lines_before + piece.text + "\n" for piece in pieces])
