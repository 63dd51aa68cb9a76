"""Shapes as fact types. What repeats becomes a nested type or a list, and the rest members."""

import re
from collections import deque
from collections.abc import Collection, Iterator
from itertools import chain, count

from msgspec import Struct

from composer.explorer.fields import name_fault
from composer.explorer.paths import readable
from composer.explorer.samples.shapes import Key, Samples, Shape, singular
from engine.language.types import FactType, Kind, Member, Scalar
from engine.language.vocabulary import Vocabulary

MAX_MEMBERS = 1000
MAX_TYPES = 200
MAX_NOTES = 20


class ProposedMember(Struct):
    name: str
    type: str
    # Where it is under any name. `placed` is false while its present name is enough to find it.
    path: str
    placed: bool
    optional: bool
    example: str


class ProposedType(Struct):
    """With an empty name, the VALUEs. `members` holds only those that are not declared yet."""

    name: str
    kind: Kind
    parent: str = ""
    path: str = ""
    placed: bool = False
    declared: bool = False
    members: list[ProposedMember] = []


class Proposal(Struct):
    types: list[ProposedType] = []
    namespaces: dict[str, str] = {}
    notes: list[str] = []


def propose(samples: Samples, vocabulary: Vocabulary) -> Proposal:
    return _Proposer(samples, vocabulary).proposal


type Route = tuple[Shape, ...]


class _Proposer:
    def __init__(self, samples: Samples, vocabulary: Vocabulary) -> None:
        self.samples, self.vocabulary = samples, vocabulary
        self.proposal = Proposal(notes=list(samples.notes))
        self.prefixes = {namespace: prefix for prefix, namespace in vocabulary.namespaces.items()}
        self.names = {*vocabulary.types, *vocabulary.values.members, *vocabulary.constants}
        self.names |= {*vocabulary.functions, *vocabulary.actions}
        self.member_count = 0
        self.waiting: deque[tuple[ProposedType, Shape]] = deque()
        self._inputs(samples.json)
        for root in samples.xml.children.values():
            self._type(Kind.XML, None, (root,))
        # Outer types first, so that a limit cuts off the deepest.
        while self.waiting:
            self._fill(*self.waiting.popleft())
        types = self.proposal.types
        self.proposal.types = [each for each in types if each.members or not each.declared]

    def _inputs(self, whole: Shape) -> None:
        values = ProposedType("", Kind.JSON, declared=True)
        self.proposal.types.append(values)
        for shape in whole.children.values():
            name, known = shape.key.name, self.vocabulary.types.get(shape.key.name)
            if name in self.vocabulary.values.members:
                continue
            if name_fault(name) or (name in self.names and not (known and known.kind is not Kind.XML)):
                self._leave_out(
                    name, "a type or value cannot have that name. Give the sample a type name instead"
                )
            elif shape.obstacle:
                self._leave_out(name, shape.obstacle)
            elif shape.occurrences or known:
                self._add_type(ProposedType(name, Kind.JSON, declared=bool(known)), shape)
            else:
                self.names.add(name)
                self._add_member(values, name, (shape,), _may_be_absent(whole, shape))

    def _type(self, kind: Kind, parent: ProposedType | None, route: Route) -> None:
        key, inside = route[-1].key, parent.name if parent else ""
        path = ("" if parent else "/") + self._path(kind, route)
        known = next(
            (each for each in self.vocabulary.types.values() if _is_at(each, kind, inside, path)), None
        )
        if known:
            name = known.name
        else:
            name = _word(singular(key.name) if kind is Kind.JSON else key.name, capital=True)
            name = _free([name, inside + name, f"{name}Fact"], self.names)
        placed = bool(parent or key.namespace) or name != key.name
        self._add_type(ProposedType(name, kind, inside, path, placed, bool(known)), route[-1])

    def _add_type(self, proposed: ProposedType, shape: Shape) -> None:
        if len(self.proposal.types) > MAX_TYPES:
            self._note(f"Only the first {MAX_TYPES} types are proposed.")
            return
        self.names.add(proposed.name)
        self.proposal.types.append(proposed)
        self.waiting.append((proposed, shape))

    def _fill(self, proposed: ProposedType, shape: Shape) -> None:
        known = self.vocabulary.types.get(proposed.name)
        declared = list(known.members.values()) if known else []
        places = {_place(member).casefold() for member in declared}
        capital = any(key.name[:1].isupper() for key in shape.children)
        taken = {member.name for member in declared}
        for route, optional in self._parts(proposed, shape, (), False):
            last = route[-1] if route else shape
            if route and last.repeats and last.children:
                self._type(proposed.kind, proposed, route)
            elif places.isdisjoint([self._path(proposed.kind, route).casefold(), _bare(route).casefold()]):
                taken.add(name := _free(_member_names(route, capital), taken, member=True))
                self._add_member(proposed, name, route, optional, last)

    def _parts(
        self, proposed: ProposedType, shape: Shape, route: Route, optional: bool
    ) -> Iterator[tuple[Route, bool]]:
        """The way to each value and each repeating part, and whether it may be absent."""
        if (shape.types and proposed.kind is Kind.XML) or (route and not shape.children):
            yield route, optional
        for child in shape.children.values():
            way, absent = (*route, child), optional or _may_be_absent(shape, child)
            if obstacle := child.obstacle or _obstacle(proposed.kind, way):
                self._leave_out(f"{proposed.name}: {self._path(proposed.kind, way)}", obstacle)
            elif child.repeats:
                yield way, absent
            else:
                yield from self._parts(proposed, child, way, absent)

    def _add_member(
        self, proposed: ProposedType, name: str, route: Route, optional: bool, shape: Shape | None = None
    ) -> None:
        shape = shape or route[-1]
        self.member_count += 1
        if self.member_count > MAX_MEMBERS:
            self._note(f"Only the first {MAX_MEMBERS:,} members are proposed.")
            return
        is_list = bool(route) and shape.repeats
        type = f"list of {_widest(shape.types)}" if is_list else _widest(shape.types).value
        path = self._path(proposed.kind, route)
        example = shape.example[:60].replace("\0", "")
        proposed.members.append(ProposedMember(name, type, path, path != name, optional or is_list, example))

    def _path(self, kind: Kind, route: Route) -> str:
        if kind is Kind.JSON:
            return ".".join(shape.key.name for shape in route)
        return "/".join(self._step(shape.key) for shape in route) or "."

    def _step(self, key: Key) -> str:
        return "@" * key.attribute + (f"{self._prefix(key.namespace)}:" if key.namespace else "") + key.name

    def _prefix(self, namespace: str) -> str:
        if namespace == "http://www.w3.org/XML/1998/namespace":
            return "xml"
        if namespace not in self.prefixes:
            last_word = ["ns", *re.findall(r"[A-Za-z]{2,}", namespace)][-1].lower()[:8]
            wishes = [_word(self.samples.prefixes.get(namespace, last_word)), "ns"]
            self.prefixes[namespace] = prefix = _free(wishes, {"xml", "xmlns", *self.prefixes.values()})
            self.proposal.namespaces[prefix] = namespace
        return self.prefixes[namespace]

    def _leave_out(self, what: str, why: str) -> None:
        self._note(f"“{what[:200]}” is left out: {why}.".replace("\0", ""))

    def _note(self, text: str) -> None:
        if text not in self.proposal.notes and (
            len(self.proposal.notes) < MAX_NOTES or text.startswith("Only")
        ):
            self.proposal.notes.append(text)


def _may_be_absent(parent: Shape, child: Shape) -> bool:
    return child.optional or child.given < parent.occurrences


def _obstacle(kind: Kind, route: Route) -> str:
    names = [shape.key.name for shape in route]
    if kind is Kind.XML:
        return ""
    if not names[-1] or not names[-1].isprintable() or (len(names) > 1 and "." in "".join(names)):
        return "a path cannot name that key"
    return (
        "it is an object in one place and a value in another"
        if route[-1].types and route[-1].children
        else ""
    )


def _place(member: Member) -> str:
    return readable(member.path or member.name)


def _bare(route: Route) -> str:
    """A member without a path finds its element in any namespace."""
    return "/".join("@" * shape.key.attribute + shape.key.name for shape in route) or "."


def _is_at(known: FactType, kind: Kind, parent: str, path: str) -> bool:
    if (known.kind is Kind.XML) != (kind is Kind.XML) or (
        known.parent.name if known.parent else ""
    ) != parent:
        return False
    here = path.lstrip("/")
    return readable(known.path).lstrip("/") == here if known.path else known.name == here.rpartition(":")[2]


def _widest(types: set[Scalar]) -> Scalar:
    if len(types) == 1:
        return next(iter(types))
    widenings = {Scalar.DECIMAL: Scalar.INTEGER, Scalar.DATETIME: Scalar.DATE}
    return next((wide for wide, narrow in widenings.items() if types == {wide, narrow}), Scalar.TEXT)


def _word(*parts: str, capital: bool = False) -> str:
    """`ship`, `post-code` as `shipPostCode`."""
    first, *others = re.findall(r"\w+", " ".join(parts)) or ["Value"]
    others = [word[0].upper() + word[1:] for word in others]
    word = (first[0].upper() + first[1:] if capital else first) + "".join(others)
    return "".join(letter for letter in word if f"_{letter}".isidentifier())[:150] or "Value"


def _member_names(route: Route, capital: bool) -> list[str]:
    """A name joined from several keys follows the style of its neighbours."""
    names = [shape.key.name for shape in route]
    if len(names) > 1 and route[-1].repeats and singular(names[-2]) == names[-1]:
        names.pop()
    capital &= len(names) > 1
    return [_word(*names[-2:], capital=capital), _word(*names, capital=capital)]


def _free(wishes: list[str], taken: Collection[str], *, member: bool = False) -> str:
    last = wishes[-1] if wishes[-1].isidentifier() else f"_{wishes[-1]}"
    names = chain(wishes, [last], (f"{last}{number}" for number in count(2)))
    return next(name for name in names if name not in taken and not name_fault(name, member=member))
