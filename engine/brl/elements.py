"""Reading BRL's elements."""

import re
from collections.abc import Iterator

from lxml import etree

from engine.facts.xml_paths import Element

NAMESPACE = "http://schemas.microsoft.com/businessruleslanguage/2002"
LINK = "vocabularylink"


class NotUnderstood(Exception):
    """Its argument says what, in words that can start a sentence about a rule."""


def tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2].lower()


def parts(element: Element) -> list[Element]:
    """The children, but for comments and the link that labels it."""
    return [child for child in element.iterchildren("*") if tag(child) != LINK]


def children(element: Element, name: str) -> Iterator[Element]:
    return element.iterchildren(f"{{*}}{name}")


def child(element: Element, name: str) -> Element | None:
    return next(children(element, name), None)


def text_of(element: Element, name: str) -> str:
    """Of a child; empty if there is none."""
    found = child(element, name)
    return "" if found is None else content(found).strip()


def content(element: Element) -> str:
    return "".join([element.text or "", *(each.tail or "" for each in element)])


def flag(element: Element, name: str, default: bool) -> bool:
    return element.get(name, str(default)).strip().lower() in ("true", "1")


def one_line(text: str) -> str:
    return " ".join(text.split())


def markup(element: Element) -> str:
    """Without the namespace, to be shown to a person."""
    return re.sub(r' xmlns(:\w+)?="[^"]*"', "", etree.tostring(element, encoding="unicode", with_tail=False))
