"""Keeps from the schema library what it would take too long to check. Nothing can interrupt it."""

from collections.abc import Sequence
from functools import cache

from lxml import etree

from engine.errors import InputError
from engine.facts.xml_paths import Element

XSD = "{http://www.w3.org/2001/XMLSchema}"
MAX_SIZE = 30_000
# The library compares each element of a type with every other.
MAX_PAIRS = 10_000_000
# They say nothing of shape, and the library would try them on default values.
_TESTS_OF_VALUES = [XSD + name for name in ("pattern", "assert", "assertion", "alternative", "annotation")]


def trim(roots: Sequence[Element]) -> None:
    """Raises InputError for schemas that are too large even so."""
    for root in roots:
        etree.strip_elements(root, *_TESTS_OF_VALUES)
    if sum(1 for root in roots for _ in root.iter("*")) > MAX_SIZE or _pairs(roots) > MAX_PAIRS:
        raise InputError("this schema is too large to read; give a sample document instead")


def _pairs(roots: Sequence[Element]) -> int:
    named = {(each.tag, each.get("name")): each for root in roots for each in root}
    inside: set[Element] = set()

    @cache
    def width(node: Element | None) -> int:
        """Its elements, with those of the groups and base types that it names."""
        if node is None or node in inside:
            return 0
        if node.tag in (f"{XSD}element", f"{XSD}any"):
            return 1
        kind, name = ("group", node.get("ref")) if node.get("ref") else ("complexType", node.get("base"))
        source = named.get((XSD + kind, name.rpartition(":")[2])) if name else None
        inside.add(node)
        found = width(source) + sum(map(width, node.iterchildren("*")))
        inside.remove(node)
        return found

    try:
        return sum(width(each) ** 2 for root in roots for each in root.iter(f"{XSD}complexType"))
    except RecursionError:
        return MAX_PAIRS + 1
