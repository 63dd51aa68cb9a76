"""Rule text as HTML, coloured by the look of each word, so that text with errors is coloured too."""

import re
from html import escape

from django.utils.safestring import SafeString

from engine.language import words
from engine.language.lexer import TEXT, WORD

_KEYWORDS = {
    *words.DECLARATIONS,
    *words.RESERVED,
    *(verb.upper() for verb in words.VERBS),
    *" ".join(words.COMPARISONS).split(),
    *("PRIORITY", "NEWEST", "FIRST", "GROUP", "DISABLED", "NEW", "MOD", "ANY", "FIRINGS", "EXPLICIT"),
    *("JSON", "XML", "CLASS", "EXTENDS", "AT", "INSTANCES", "SELECTIVITY"),
    *("DEFAULT", "OPTIONAL", "SIDE", "EFFECTS", "CACHED", "SENSITIVE"),
}
_TOKEN = re.compile(
    rf"(?P<comment>#.*)|(?P<string>{TEXT})|(?P<number>[0-9]*\.[0-9]+%?|[0-9]+%?)"
    rf"|(?P<member>\.{WORD}|{WORD}(?=:))|(?P<word>{WORD})|\"[^\n]*|[<>&]"
)


def highlighted(text: str) -> SafeString:
    return SafeString(_TOKEN.sub(_coloured, text))


def _coloured(token: re.Match[str]) -> str:
    kind = _kind_of_word(token) if token.lastgroup == "word" else token.lastgroup
    text = escape(token[0])
    return text if kind in (None, "member") else f'<span class="tok-{kind}">{text}</span>'


def _kind_of_word(token: re.Match[str]) -> str | None:
    following = token.string[token.end() : token.end() + 1]
    if following == ".":
        return "type"
    if token[0].upper() in _KEYWORDS:
        return "keyword"
    if following == "(":
        return "function"
    return "type" if token[0] in words.TYPE_WORDS else None
