"""Tells the parts of rule text apart for colouring. Any text will do, however broken."""

from collections.abc import Iterator
from typing import Literal

from engine.language import words
from engine.language.lexer import TOKEN

type Style = Literal["keyword", "type", "function", "number", "string", "comment", ""]

_BY_GROUP: dict[int | None, Style] = {3: "number", 4: "string", 5: "comment"}


def scan(text: str) -> Iterator[tuple[Style, str]]:
    """The parts, which together are the text."""
    plain_from = 0
    for found in TOKEN.finditer(text):
        start, end = found.span()
        if found.lastindex == 1:
            style = _word_style(found[0], text[start - 1 : start], text[end : end + 1])
        else:
            style = _BY_GROUP.get(found.lastindex, "")
        if style:
            yield "", text[plain_from:start]
            yield style, found[0]
            plain_from = end
    yield "", text[plain_from:]


def _word_style(word: str, before: str, after: str) -> Style:
    if before == "." or after == ":":
        return ""
    if after == ".":
        return "type"
    if word.upper() in words.KEYWORDS:
        return "keyword"
    if after == "(":
        return "function"
    return "type" if word in (*words.TYPE_WORDS, "list", "of") else ""
