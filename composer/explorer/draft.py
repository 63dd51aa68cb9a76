"""What a draft declares for its rules to name."""

from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from msgspec.structs import replace

from composer.explorer.paths import path_to
from composer.models import Declaration, Ruleset
from composer.services import compiled
from composer.services.drafts import node_of
from engine.language import model as m
from engine.language.printer import print_declaration
from engine.language.types import Kind
from engine.language.vocabulary import Vocabulary

type Named = m.Fact | m.Member | m.Method | m.Value | m.Const | m.Function | m.Namespace


@dataclass(frozen=True)
class Entry:
    """A declaration, or with an `owner` a member of that fact type. A new one has no name yet."""

    node: Named
    row: Declaration | None = None
    owner: m.Fact | None = None

    @property
    def is_new(self) -> bool:
        return not self.node.name

    @property
    def title(self) -> str:
        return f"{self.owner.name}.{self.node.name}" if self.owner else self.node.name

    @property
    def target(self) -> tuple[str, str | None]:
        """As `engine.language.uses` names it."""
        return (self.owner.name, self.node.name) if self.owner else (self.node.name, None)

    @property
    def description(self) -> str:
        return "\n".join(line.removeprefix("#").strip() for line in self.node.above).strip()

    @property
    def members(self) -> list[Entry]:
        node = self.node
        return [Entry(member, self.row, node) for member in node.members] if isinstance(node, m.Fact) else []

    def text_with(self, node: Named | None) -> str:
        """The row's text with this entry changed, or for None a member taken out."""
        if self.owner is None:
            assert node is not None and not isinstance(node, m.Member | m.Method)
            return print_declaration(node)
        members = [node if member is self.node else member for member in self.owner.members]
        members += [node] * self.is_new
        return print_declaration(replace(self.owner, members=tuple(filter(None, members))))


class Draft:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        rows: list[Declaration] = [*ruleset.facts.all(), *ruleset.others.all()]
        self.rows = [(row, node_of(row)) for row in sorted(rows, key=attrgetter("position"))]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(compiled.vocabulary(self.ruleset).declarations)

    @cached_property
    def types(self) -> dict[str, Entry]:
        return {node.name: Entry(node, row) for row, node in reversed(self.rows) if isinstance(node, m.Fact)}

    @property
    def broken(self) -> list[Declaration]:
        return [row for row, node in self.rows if isinstance(node, m.Broken)]

    def entries(self, keyword: str = "") -> list[Entry]:
        return [
            Entry(node, row)
            for row, node in self.rows
            if isinstance(node, m.Fact | m.Value | m.Const | m.Function | m.Namespace)
            and keyword in ("", getattr(row, "keyword", "FACT"))
        ]

    def implied_path(self, entry: Entry) -> str | None:
        """The AT that would read, after a renaming, what its name alone reads now."""
        node, kind = entry.node, self.kind_of(entry.target[0])
        if isinstance(node, m.Member) and not node.path:
            return path_to(node.name, kind)
        if isinstance(node, m.Fact) and not node.path and (node.parent or kind is Kind.XML):
            return path_to(node.name, kind, root=not node.parent)
        return None

    def kind_of(self, type_name: str) -> Kind:
        known = self.vocabulary.types.get(type_name)
        return known.kind if known else Kind.JSON
