"""Shared vocabularies: linking each USE to the one that it names, and what a ruleset then declares."""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from engine.language import model as m
from engine.language.parser import parse_declaration
from engine.language.printer import print_declaration, quote
from engine.language.problems import Refusal, refuse
from engine.language.splitting import split

type Shared = m.Namespace | m.Const | m.Value | m.Fact | m.Function | m.Data
type Part = m.Member | m.Method
# Gives the vocabulary that a USE names, or a sentence on why it cannot.
type Library = Callable[[m.Use], m.Ruleset | str]

SHARED = (m.Namespace, m.Const, m.Value, m.Fact, m.Function, m.Data)

_MAY_USE = re.compile(r"^[\ufeff \t]*+USE\b", re.IGNORECASE | re.MULTILINE)


def link(ruleset: m.Ruleset, library: Library) -> m.Ruleset:
    return m.Ruleset(
        tuple([replace(n, found=library(n)) if isinstance(n, m.Use) else n for n in ruleset.declarations])
    )


def uses_in(text: str) -> list[m.Use]:
    """Quick with thousands of rules, which it does not parse."""
    if not _MAY_USE.search(text):
        return []
    nodes = (parse_declaration(piece.text) for piece in split(text) if _MAY_USE.search(piece.text))
    return [node for node in nodes if isinstance(node, m.Use)]


def heading_in(declarations: Sequence[m.Declaration]) -> m.Title | None:
    return next((node for node in declarations if isinstance(node, m.Title)), None)


def version_order(version: str | None) -> tuple[int, ...]:
    """1.10 comes after 1.9."""
    return tuple([int(part or 0) for part in f"{version or 0}.0".split(".")[:2]])


def shared_by(use: m.Use) -> list[Shared]:
    found = use.found.declarations if isinstance(use.found, m.Ruleset) else ()
    return [node for node in found if isinstance(node, SHARED)]


class Expansion:
    """A ruleset's declarations with those of its vocabularies, where two FACTs of one name are one."""

    def __init__(self, declarations: Sequence[m.Declaration]) -> None:
        # Each declaration, with the one in the ruleset's own text that answers for it.
        self.entries: list[tuple[m.Declaration, m.Declaration]] = []
        self.refusals: list[tuple[m.Declaration, Refusal]] = []
        self._places: dict[tuple[str, str], tuple[int, m.Use]] = {}
        used: set[str] = set()
        for use in (node for node in declarations if isinstance(node, m.Use)):
            if fault := "A ruleset uses one version of a vocabulary." if use.name in used else _fault(use):
                self.refusals.append((use, refuse(use, fault, code="vocabulary")))
            else:
                for shared in shared_by(use):
                    self._add(shared, use)
            used.add(use.name)
        for node in declarations:
            self._add(node, node)

    @property
    def declarations(self) -> list[m.Declaration]:
        return [node for node, _ in self.entries]

    def _add(self, node: m.Declaration, answering: m.Declaration) -> None:
        key = key_of(node) if isinstance(node, SHARED) else None
        if key is None or key not in self._places:
            if key and isinstance(answering, m.Use):
                self._places[key] = len(self.entries), answering
            self.entries.append((node, answering))
            return
        index, use = self._places[key]
        earlier = self.entries[index][0]
        if isinstance(earlier, m.Fact) and isinstance(node, m.Fact):
            clash = next(_clashes(earlier, node), None)
            self.entries[index] = _merged(earlier, node), answering
            if node is answering:
                del self._places[key]
        else:
            clash = None if same(earlier, node) else key[1]
        if clash:
            message = f"The vocabulary {quote(use.name)} declares {clash} in another way."
            self.refusals.append((answering, refuse(answering, message, code="vocabulary")))


def key_of(node: Shared) -> tuple[str, str]:
    return type(node).__name__ if isinstance(node, m.Namespace | m.Data) else "", node.name


def same(one: m.Declaration | Part, other: m.Declaration | Part) -> bool:
    """Comments and wording aside."""
    return _bare(one) == _bare(other)


def _bare(node: m.Declaration | Part) -> str:
    blank = {"above": (), "beside": "", "below": (), "phrase": "", "setting": ""}
    node = replace(node, **{name: value for name, value in blank.items() if hasattr(node, name)})
    return print_declaration(m.Fact("", members=(node,)) if isinstance(node, m.Member | m.Method) else node)


def _fault(use: m.Use) -> str | None:
    if not isinstance(use.found, m.Ruleset):
        return use.found or f"The vocabulary {quote(use.name)} was not given."
    broken = (node.problem for node in use.found.declarations if isinstance(node, m.Broken))
    return next(
        (f"This vocabulary has a mistake on its line {each.line}: {each.message}" for each in broken), None
    )


def place_of(fact: m.Fact) -> tuple[object, ...]:
    bases = [each.name for each in fact.bases]
    return fact.kind, fact.path and fact.path.value, fact.parent and fact.parent.name, bases or None


def _clashes(shared: m.Fact, later: m.Fact) -> Iterator[str]:
    kind, *rest = place_of(shared)
    if later.parent and not shared.parent and (later.path or not shared.path):
        # Which facts belong together is for each ruleset to say.
        rest[:2] = place_of(later)[1:3]
    if any(
        own not in (None, given) for own, given in zip(place_of(later), (kind or "JSON", *rest), strict=True)
    ):
        yield shared.name
    types = {each.name: each.type.name.lower() for each in shared.members if isinstance(each, m.Member)}
    for member in later.members:
        if isinstance(member, m.Member) and types.get(member.name) not in (None, member.type.name.lower()):
            yield f"{shared.name}.{member.name}"


def _merged(shared: m.Fact, later: m.Fact) -> m.Fact:
    """The later one adds members and settings. A member that it repeats keeps what it does not mention."""
    own = {each.name: each for each in later.members}
    members = [_repeated(each, own.pop(each.name)) if each.name in own else each for each in shared.members]
    settings = ("kind", "bases", "parent", "path", "instances", "selectivity", "phrase", "above")
    return replace(
        _completed(later, shared, settings),
        members=(*members, *(each for each in later.members if each.name in own)),
    )


def _repeated(shared: Part, later: Part) -> Part:
    if type(shared) is not type(later):
        return later
    settings = ("path", "default", "optional", "side_effects", "sensitive", "choices", "phrase", "setting")
    return _completed(later, shared, settings if isinstance(later, m.Member) else ("phrase",))


def _completed[T: m.Node](later: T, shared: m.Node, settings: Sequence[str]) -> T:
    def unsaid(name: str) -> bool:
        value = getattr(later, name)
        return value is None if name in ("side_effects", "instances") else not value

    return replace(later, **{name: getattr(shared, name) for name in filter(unsaid, settings)})
