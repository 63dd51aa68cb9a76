"""Shared vocabularies that are given as texts."""

from collections.abc import Iterable

from engine.language import model as m
from engine.language.parser import parse
from engine.language.printer import quote
from engine.language.sharing import heading_in, version_order

SUFFIX = ".vocabulary"


class Shelf:
    """A library for `link`."""

    def __init__(self, texts: Iterable[str]) -> None:
        headed = ((heading_in(each.declarations), each) for each in map(parse, texts))
        self._held = [(heading, each) for heading, each in headed if heading and heading.vocabulary]

    def __call__(self, use: m.Use) -> m.Ruleset | str:
        """Without a VERSION, a USE takes the newest."""
        named = [(version_order(title.version), each) for title, each in self._held if title.text == use.name]
        wanted = version_order(use.version) if use.version else max([order for order, _ in named], default=())
        found = [each for order, each in named if order == wanted]
        if not found:
            which = f"Version {use.version} of the" if named else "The"
            advice = f"For a ruleset in a file, put the {SUFFIX} file beside it."
            return f"{which} vocabulary {quote(use.name)} was not found. {advice}"
        if any(each != found[0] for each in found):
            return f"Two different texts claim to be this version of {quote(use.name)}."
        return found[0]
