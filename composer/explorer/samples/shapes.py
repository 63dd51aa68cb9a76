"""What samples show of the data's structure, whatever their format."""

from dataclasses import dataclass, field
from typing import NamedTuple

from engine.language.types import Scalar
from engine.wording import words_in

_PLURALS = (("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ches", "ch"), ("List", ""), ("s", ""))


class Key(NamedTuple):
    """A JSON key, an element or an attribute."""

    name: str
    namespace: str = ""
    attribute: bool = False


@dataclass
class Shape:
    """All that was found under one key, over every place where the key occurs."""

    key: Key
    repeats: bool = False
    stands_alone: bool = False
    optional: bool = False
    # Whether it was ever an empty text.
    blank: bool = False
    # What it was, in words. No member can take more than one of these.
    forms: set[str] = field(default_factory=set)
    # The types of its own values; empty where it had none.
    types: set[Scalar] = field(default_factory=set)
    example: str = ""
    children: dict[Key, Shape] = field(default_factory=dict)
    occurrences: int = 0
    # In how many occurrences of its parent it was given.
    given: int = 0
    # Why no member can stand for it.
    obstacle: str = ""

    def child(self, key: Key) -> Shape:
        if key not in self.children:
            self.children[key] = Shape(key)
        return self.children[key]


# The shapes on the way from a fact to something inside it.
type Route = tuple[Shape, ...]


@dataclass
class Samples:
    """The children of `json` are the top-level keys, and those of `xml` the root elements."""

    json: Shape = field(default_factory=lambda: Shape(Key("")))
    xml: Shape = field(default_factory=lambda: Shape(Key("")))
    # The prefix that the samples use for each namespace.
    prefixes: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def last_word(name: str) -> str:
    """Of `PostCode` or `post_code`, `code`."""
    words = words_in(name)
    return words[-1].lower() if words else ""


def singular(name: str) -> str:
    if not name.endswith(("ss", "us", "is")):
        for plural, one in _PLURALS:
            if name.endswith(plural) and name != plural:
                return name.removesuffix(plural) + one
    return name
