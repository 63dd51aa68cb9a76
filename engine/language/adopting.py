"""Making a ruleset use a shared vocabulary, in place of its own copies of what that declares."""

from collections.abc import Iterator

from msgspec.structs import replace

from engine.language import model as m
from engine.language.parser import parse_declaration
from engine.language.printer import print_declaration
from engine.language.sharing import SHARED, Part, key_of, place_of, same, shared_by
from engine.language.splitting import Piece, join, split


def adopt(text: str, use: m.Use) -> str:
    """`use` is linked. It takes the place of one for another version. What stays keeps its layout."""
    shared = {key_of(node): node for node in shared_by(use)}
    pieces: list[Piece] = []
    line, place = Piece(print_declaration(use)), 0
    for piece in split(text):
        node = parse_declaration(piece.text)
        if isinstance(node, m.Use) and node.name == use.name:
            moved = replace(piece, text=print_declaration(replace(node, version=use.version)))
            return join([moved if each.line == piece.line else each for each in split(text)])
        twin = shared.get(key_of(node)) if isinstance(node, SHARED) else None
        if isinstance(node, m.Fact) and isinstance(twin, m.Fact) and place_of(node) == place_of(twin):
            pieces += [replace(piece, text=print_declaration(own)) for own in _beyond(node, twin)]
        elif twin is None or not same(node, twin):
            pieces.append(piece)
        if isinstance(node, m.Title | m.Use):
            place = len(pieces)
            line = replace(line, blank_lines_before=int(isinstance(node, m.Title)))
    if place < len(pieces):
        pieces[place] = replace(pieces[place], blank_lines_before=1)
    return join([*pieces[:place], line, *pieces[place:]]).lstrip("\n")


def _beyond(own: m.Fact, shared: m.Fact) -> Iterator[m.Fact]:
    """What the ruleset says of the type that the vocabulary does not, if anything."""
    twins = {each.name: each for each in shared.members}
    members = tuple(
        _unworded(each, twins.get(each.name))
        for each in own.members
        if each.name not in twins or not same(each, twins[each.name])
    )
    rest = replace(_unworded(own, shared), kind=None, path=None, parent=None, bases=(), members=members)
    hints = {(own.instances, own.selectivity)} - {(None, None), (shared.instances, shared.selectivity)}
    if members or hints:
        yield replace(rest, above=tuple([each for each in own.above if each not in shared.above]))


def _unworded[T: m.Fact | Part](own: T, shared: m.Fact | Part | None) -> T:
    """So that a later version's wording shows."""
    names = (name for name in ("phrase", "setting") if hasattr(own, name))
    return replace(own, **{name: "" for name in names if getattr(own, name) == getattr(shared, name, None)})
