"""Cuts one declaration into tokens, and steps through them."""

import re
import unicodedata
from collections.abc import Iterable

from engine.errors import closest
from engine.language.problems import Refusal
from engine.language.words import GAP
from engine.wording import shorten

# Every character past ASCII may be part of a word; `_check_word` then refuses those that are no letter.
WORD = r"[^\s\x00-@\[-^`{-\x7f][^\s\x00-/:-@\[-^`{-\x7f]*+"
TEXT = r'"(?:[^"\\\n]|\\.)*+"'
# Its groups: a word, a symbol, a number, a text, a comment, a gap or anything else.
TOKEN = re.compile(
    rf"({WORD})|([<>!=]=|<>|[-+*/=<>()\[\],;:]|\.(?![0-9]))|([0-9]*\.[0-9]+%?|[0-9]+%?)"
    rf"|({TEXT})|(#.*)|(\?(?:{TEXT})?|\S)"
)
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Max(x, 2,000) would be read as three arguments.
_THOUSANDS = re.compile(r"(?<=[0-9],)[0-9]{3}(?![0-9])")
_CURLY_CLOSE = re.compile(r'[^"\n]*?([“”])')
_ESCAPE = re.compile(r'\\(["\\nrt])')
_ESCAPED = {'"': '"', "\\": "\\", "n": "\n", "r": "\r", "t": "\t"}

# The keys of the tokens that are no word or symbol. A word's key is the word in capitals.
NUMBER, STRING, END = "<number>", "<text>", "<end>"

_STRAIGHT_QUOTES = 'A text goes between straight double quotes, as in "gold".'
_ADVICE = {
    '"': 'This text has no closing quote on its line. Write \\" for a quote inside it.',
    **dict.fromkeys("'`“”„«»\u2018\u2019", _STRAIGHT_QUOTES),
    "&": "Write AND.",
    "|": "Write OR.",
    "!": "Write NOT, or != for “is not”.",
    "%": "Write MOD for a remainder. In a percentage, % follows its number directly: 15%.",
    "^": "Write Power(x, exponent).",
    **dict.fromkeys("$€£¥", "Write an amount without its currency."),
}
_STAND_INS = {"≥": ">=", "≤": "<=", "≠": "!=", "\u00d7": "*", "÷": "/", "\u2212": "-", "\u2013": "-"}


def unquote(literal: str) -> str:
    """A backslash before any other character stands for itself, so patterns need no doubling."""
    inner = literal[1:-1]
    return _ESCAPE.sub(lambda found: _ESCAPED[found[1]], inner) if "\\" in inner else inner


def _stray(character: str, offset: int) -> Refusal:
    stand_in = _STAND_INS.get(character)
    shown = character if character.isprintable() else f"U+{ord(character):04X}"
    if not character.isascii() and (name := unicodedata.name(character, "")):
        shown += f" ({name.lower()})"
    advice = f"Write {stand_in}." if stand_in else _ADVICE.get(character, "")
    message = advice if character == '"' else f"The character {shown} cannot stand here. {advice}"
    return Refusal(message.strip(), offset, offset + 1, stand_in, "syntax")


def _check_word(word: str, start: int) -> None:
    for index, character in enumerate(word):
        if not (f"a{character}" if index else character).isidentifier():
            raise _stray(character, start + index)


class Tokens:
    def __init__(self, source: str) -> None:
        if unprintable := _UNPRINTABLE.search(source):
            raise _stray(unprintable[0], unprintable.start())
        self.source = source
        self.comments: list[re.Match[str]] = []
        self._keys: list[str] = []
        self._found: list[re.Match[str]] = []
        for found in TOKEN.finditer(source):
            kind, key = found.lastindex, found[0]
            if kind == 1:
                if key.isascii():
                    key = key.upper()
                else:
                    _check_word(key, found.start())
            elif kind == 3:
                if key[0] == "0" and _THOUSANDS.match(source, found.start()):
                    message = "Write a number without commas, as in 1000. A comma parts two numbers."
                    raise Refusal(message, found.start() - 1, found.end(), code="syntax")
                key = NUMBER
            elif kind == 4:
                key = STRING
            elif kind == 5:
                self.comments.append(found)
                continue
            elif kind == 6:
                if key == '"' and (curly := _CURLY_CLOSE.match(source, found.end())):
                    raise _stray(curly[1], curly.start(1))
                if key[0] != GAP:
                    raise _stray(key, found.start())
                key = GAP
            self._keys.append(key)
            self._found.append(found)
        self.count = len(self._found)
        self._keys += [END] * 3
        self.position = 0
        self.key = self._keys[0]

    def peek(self, ahead: int = 1) -> str:
        return self._keys[self.position + ahead]

    @property
    def start(self) -> int:
        """Of the next token."""
        return self.end if self.key is END else self._found[self.position].start()

    @property
    def end(self) -> int:
        """Of the token that was taken last."""
        return self._found[self.position - 1].end() if self.position else 0

    @property
    def at_word(self) -> bool:
        return self.key is not END and self._found[self.position].lastindex == 1

    @property
    def starts_line(self) -> bool:
        return self.source.find("\n", self.end, self.start) >= 0

    @property
    def opens_call(self) -> bool:
        """Whether a bracket follows the next token with no space between."""
        return self.source.startswith("(", self._found[self.position].end())

    def take(self) -> str:
        text = self._found[self.position][0]
        self.position += 1
        self.key = self._keys[self.position]
        return text

    def rewind(self, position: int) -> None:
        self.position = position
        self.key = self._keys[position]

    def accept(self, key: str) -> bool:
        if self.key != key:
            return False
        self.position += 1
        self.key = self._keys[self.position]
        return True

    def expect(self, key: str, wanted: str = "") -> str:
        if self.key != key:
            raise self.unexpected(wanted or key, [key])
        return self.take()

    def word(self, wanted: str) -> str:
        if not self.at_word:
            raise self.unexpected(wanted)
        return self.take()

    def string(self, wanted: str) -> str:
        if self.key is not STRING:
            raise self.unexpected(f"{wanted} in double quotes")
        return unquote(self.take())

    def refusal(self, message: str, suggestion: str | None = None) -> Refusal:
        """Marks the next token, or at the end the last one."""
        found = self._found[min(self.position, self.count - 1)].span() if self.count else (0, 0)
        return Refusal(message, *found, suggestion, "syntax")

    def unexpected(self, wanted: str, keywords: Iterable[str] = ()) -> Refusal:
        if self.key is END:
            return self.refusal(f"Expected {wanted} after this." if self.count else f"Expected {wanted}.")
        text = shorten(self._found[self.position][0])
        meant = closest(text, filter(str.isalpha, keywords)) if self.at_word else None
        if meant is None or meant.upper() == self.key:
            return self.refusal(f"Expected {wanted}, but found {text}.")
        return self.refusal(f"Expected {wanted}, but found {text}. Did you mean {meant}?", meant)
