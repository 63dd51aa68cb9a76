"""Where a name is used, and renaming it. Both work on a draft with mistakes, and keep its layout."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from engine.language import model as m
from engine.language.lexer import TOKEN
from engine.language.tables.cells import table_formulas
from engine.language.tables.grid import cell_span
from engine.language.types import FactType
from engine.language.vocabulary import Vocabulary

type Span = tuple[int, int]
# The name of each alias's type.
type Aliases = dict[str, str]


class Use(Struct, frozen=True):
    """`spans` are offsets into the declaration's source."""

    declaration: m.Declaration
    index: int
    spans: tuple[Span, ...]


def find_uses(declarations: Sequence[m.Declaration], name: str, member: str | None = None) -> list[Use]:
    """Of a declared name, or of a member of the type with that name. Where it is declared counts too."""
    search = _search(declarations, name, member)
    uses = (Use(node, index, tuple(search.spans(node))) for index, node in search.candidates(declarations))
    return [use for use in uses if use.spans]


def rename(declarations: Sequence[m.Declaration], name: str, member: str | None, new: str) -> dict[int, str]:
    """The new text of each declaration that changes, by its index."""
    search = _search(declarations, name, member)
    texts = {}
    for index, node in search.candidates(declarations):
        pieces: list[str] = []
        position = 0
        for (start, end), text in sorted(search.edits(node, new)):
            pieces += node.source[position:start], text
            position = end
        if pieces:
            texts[index] = "".join(pieces) + node.source[position:]
    return texts


def _search(declarations: Sequence[m.Declaration], name: str, member: str | None) -> _NameSearch:
    return (
        _NameSearch(name) if member is None else _MemberSearch(Vocabulary(declarations).types, name, member)
    )


def _in_scope(node: m.Node, aliases: Aliases) -> Iterator[tuple[m.Node, Aliases]]:
    """The node and all under it, each with the aliases that it can name."""
    if isinstance(node, m.Rule | m.Aggregate):
        bindings = node.bindings if isinstance(node, m.Rule) else [node.binding]
        aliases = aliases | {binding.name: binding.type.name for binding in bindings}
    yield node, aliases
    for child in m.children(node):
        yield from _in_scope(child, aliases)


class _NameSearch:
    def __init__(self, name: str) -> None:
        self.name = name

    def candidates(self, declarations: Sequence[m.Declaration]) -> Iterator[tuple[int, m.Declaration]]:
        return ((index, node) for index, node in enumerate(declarations) if self.name in node.source)

    def spans(self, declaration: m.Declaration) -> list[Span]:
        if isinstance(declaration, m.Broken):
            tokens = list(TOKEN.finditer(declaration.source))
            before = ["", "", *(token[0] for token in tokens)]
            return [
                token.span()
                for token, (owner, dot) in zip(tokens, pairwise(before), strict=False)
                if token[0] == self.name and self._looks_like_use(owner if dot == "." else None)
            ]
        starts = self._starts(declaration, {}, declaration.source)
        if isinstance(declaration, m.Table | m.Data):
            starts += self._in_cells(declaration)
        return [(start, start + len(self.name)) for start in starts]

    def _starts(self, root: m.Node, known: Aliases, source: str) -> list[int]:
        starts = (self._start(node, aliases, source) for node, aliases in _in_scope(root, known))
        return [start for start in starts if start is not None]

    def _in_cells(self, grid: m.Grid) -> list[int]:
        offsets = self._offsets_in_cells(grid)
        return [
            cell_span(grid.source, row, column)[0] + offset + cell.count("|", 0, offset)
            for row in ((grid.header, *grid.rows) if isinstance(grid, m.Table) else (grid.header,))
            for column, cell in enumerate(row.cells)
            for offset in offsets.get((column, cell), ())
        ]

    def _offsets_in_cells(self, grid: m.Grid) -> dict[tuple[int, str], set[int]]:
        """By a cell's column and text. Only formulas name anything."""
        offsets: dict[tuple[int, str], set[int]] = {}
        if isinstance(grid, m.Table):
            aliases = {binding.name: binding.type.name for binding in grid.bindings}
            for column, cell, formula in table_formulas(grid):
                text = cell.rjust(len(cell) - formula.offset)[max(0, formula.offset) :]
                starts = self._starts(formula.node, aliases, text)
                offsets.setdefault((column, cell), set()).update(formula.offset + each for each in starts)
        return offsets

    def edits(self, declaration: m.Declaration, new: str) -> list[tuple[Span, str]]:
        return [(span, new) for span in self.spans(declaration)]

    def _looks_like_use(self, owner: str | None) -> bool:
        """In text that does not parse, by what stands before the dot."""
        return owner is None

    def _start(self, node: m.Node, aliases: Aliases, source: str) -> int | None:
        match node:
            case m.Binding():
                named = node.alias == self.name
            case m.Access(owner) | m.Call(owner=str(owner)):
                named = owner == self.name
            case m.Name() | m.Call() | m.Fact() | m.Value() | m.Const() | m.Function():
                named = node.name == self.name
            case _:
                named = False
        return node.start if named else None


class _MemberSearch(_NameSearch):
    def __init__(self, types: dict[str, FactType], owner: str, member: str) -> None:
        super().__init__(member)
        self._types = types
        # The types in which it is the same member: those that pass it on, and those that inherit it.
        self._family = {owner}
        lines = [
            {each.name for each in fact_type.lineage if member in each.members or member in each.methods}
            for fact_type in types.values()
        ]
        while joined := [line for line in lines if line & self._family and not line <= self._family]:
            self._family.update(*joined)

    def candidates(self, declarations: Sequence[m.Declaration]) -> Iterator[tuple[int, m.Declaration]]:
        mention = re.compile(rf"{re.escape(self.name)}|(?i:\bnew\b)")
        return ((index, node) for index, node in enumerate(declarations) if mention.search(node.source))

    def spans(self, declaration: m.Declaration) -> list[Span]:
        """A fact that `Assert new` copies the member from, or into, uses it too."""
        copies = [
            (argument.start, argument.end)
            for created, argument, source in self._copies(declaration)
            if self._copied(created, source, self.name) and self._family & {created.type.name, source.name}
        ]
        return self._named_spans(declaration) + copies

    def edits(self, declaration: m.Declaration, new: str) -> list[tuple[Span, str]]:
        """`Assert new T(f)` copies by name, so where only one side is renamed, what it did is written out."""
        edits = [(span, new) for span in self._named_spans(declaration)]
        for created, argument, source in self._copies(declaration):
            into, out_of = created.type.name in self._family, source.name in self._family
            if into == out_of:
                continue
            fact, end = declaration.source[argument.start : argument.end], (argument.end, argument.end)
            if self._copied(created, source, self.name):
                edits.append((end, f", {new if into else self.name} = {fact}.{self.name if into else new}"))
            elif into and new in source.members and not _gives(created, self.name):
                edits.append((end, f", {new} = null"))
            if out_of and new in self._types[created.type.name].members and not _gives(created, new):
                edits.append((end, f", {new} = null"))
        return edits

    def _named_spans(self, declaration: m.Declaration) -> list[Span]:
        if not isinstance(declaration, m.Fact):
            return super().spans(declaration) + [
                (argument.start, argument.start + len(self.name))
                for created in getattr(declaration, "actions", ())
                if isinstance(created, m.Create) and created.type.name in self._family
                for argument in created.arguments
                if argument.member == self.name
            ]
        own = declaration.members if declaration.name in self._family else ()
        return [(each.start, each.start + len(self.name)) for each in own if each.name == self.name]

    def _offsets_in_cells(self, grid: m.Grid) -> dict[tuple[int, str], set[int]]:
        if isinstance(grid, m.Data) and grid.name in self._family:
            return {(column, self.name): {0} for column in range(len(grid.header.cells))}
        return super()._offsets_in_cells(grid)

    def _copies(self, declaration: m.Declaration) -> Iterator[tuple[m.Create, m.Argument, FactType]]:
        if not isinstance(declaration, m.Rule):
            return
        aliases = {binding.name: binding.type.name for binding in declaration.bindings}
        for created in declaration.actions:
            if isinstance(created, m.Create) and created.type.name in self._types:
                for argument in created.arguments:
                    name = argument.value.name if isinstance(argument.value, m.Name) else ""
                    if not argument.member and (source := self._types.get(aliases.get(name, name))):
                        yield created, argument, source

    def _copied(self, created: m.Create, source: FactType, member: str) -> bool:
        shared = member in source.members and member in self._types[created.type.name].members
        return shared and not _gives(created, member)

    def _looks_like_use(self, owner: str | None) -> bool:
        return owner in self._family

    def _start(self, node: m.Node, aliases: Aliases, source: str) -> int | None:
        match node:
            case m.Access(owner, name) | m.Call(name, _, str(owner)):
                if name == self.name and aliases.get(owner, owner) in self._family:
                    return source.index(name, node.start + len(owner))
        return None


def _gives(created: m.Create, member: str) -> bool:
    return any(argument.member == member for argument in created.arguments)
