"""Which vocabularies a draft uses, and changing that."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User

from composer.models import OtherDeclaration, Ruleset, Version
from composer.services import compiled, drafts, rows, shared
from composer.services.comparing import Change, compare
from composer.services.errors import Refused
from composer.services.pieces import Piece
from engine.language import model
from engine.language.adopting import adopt


@dataclass(frozen=True)
class Breakage:
    declaration: str
    message: str


@dataclass(frozen=True)
class Usage:
    """One USE in a draft. Without a `version`, the one that it names does not exist."""

    row: OtherDeclaration
    vocabulary: Ruleset | None
    version: Version | None

    @property
    def newer(self) -> Version | None:
        """The live version, where the draft is not on it."""
        live = self.vocabulary.live if self.vocabulary else None
        return None if live == self.version else live

    @cached_property
    def changes(self) -> list[Change]:
        return (
            compare(self.version.source.text, self.newer.source.text) if self.version and self.newer else []
        )

    @cached_property
    def breakages(self) -> list[Breakage]:
        return would_break(self.row.ruleset, self.newer) if self.newer else []


def usages_in(ruleset: Ruleset) -> list[Usage]:
    return _usages(list(ruleset.others.filter(keyword="USE")))


def usages_of(vocabulary: Ruleset) -> list[Usage]:
    found = OtherDeclaration.objects.filter(keyword="USE", name=vocabulary.name, ruleset__archived=False)
    return _usages(list(found.select_related("ruleset").order_by("ruleset__name")))


def _usages(use_rows: list[OtherDeclaration]) -> list[Usage]:
    vocabularies = {name: shared.named(name) for name in {row.name for row in use_rows}}
    versions: dict[tuple[str, str | None], Version | None] = {}
    usages = []
    for row in use_rows:
        if isinstance(use := drafts.node_of(row), model.Use):
            if (key := (use.name, use.version)) not in versions:
                versions[key] = shared.version_of(use)
            usages.append(Usage(row, vocabularies[use.name], versions[key]))
    return usages


def would_break(ruleset: Ruleset, version: Version) -> list[Breakage]:
    """The mistakes that the draft would have with that version, and does not have now."""

    def mistakes(text: str) -> Counter[Breakage]:
        faults = compiled.faults_in(text)
        return Counter([Breakage(Piece(node.source, 0).label, each.message) for node, each in faults])

    text = drafts.text_of(ruleset)
    return list(mistakes(adopt(text, shared.use_of(version))) - mistakes(text))


def use(ruleset: Ruleset, version: Version, user: User) -> list[Breakage]:
    """Moves the draft to that version, or starts to use it. Returns what broke."""
    if ruleset.is_vocabulary:
        raise Refused("A vocabulary cannot use another.")
    with rows.locked(ruleset):
        broken = would_break(ruleset, version)
        text = adopt(drafts.text_of(ruleset), shared.use_of(version))
        drafts.replace(ruleset, text, user, note=f"Uses version {version.number} of “{version.ruleset}”")
    return broken
