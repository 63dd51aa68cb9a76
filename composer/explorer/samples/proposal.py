"""Shapes as fact types. What repeats becomes a nested type or a list, and the rest members."""

import re
from collections import deque
from collections.abc import Iterator

from msgspec import Struct

from composer.explorer.fields import name_fault
from composer.explorer.paths import readable
from composer.explorer.samples.naming import first_free, member_names, word_from
from composer.explorer.samples.shapes import Key, Route, Samples, Shape, singular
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
            if name in self.vocabulary.values.members or self._is_full():
                continue
            if name_fault(name) or (name in self.names and not (known and known.kind is not Kind.XML)):
                self._leave_out(
                    name, "a type or value cannot have that name. Give the sample a type name instead"
                )
            elif obstacle := _obstacle(Kind.JSON, (shape,)):
                self._leave_out(name, obstacle)
            elif shape.occurrences or known:
                if self._has_room_for_type():
                    self._add_type(ProposedType(name, Kind.JSON, declared=bool(known)), shape)
            else:
                self.names.add(name)
                self._add_member(values, name, (shape,), _may_be_absent(whole, shape), shape)

    def _type(self, kind: Kind, parent: ProposedType | None, route: Route) -> None:
        if not self._has_room_for_type():
            return
        key, inside = route[-1].key, parent.name if parent else ""
        path = ("" if parent else "/") + self._path(kind, route)
        known = next(
            (each for each in self.vocabulary.types.values() if _is_at(each, kind, inside, path)), None
        )
        if known:
            name = known.name
        else:
            name = word_from(singular(key.name) if kind is Kind.JSON else key.name, capital=True)
            name = first_free([name, inside + name, f"{name}Fact"], self.names)
        placed = bool(parent or key.namespace) or name != key.name
        self._add_type(ProposedType(name, kind, inside, path, placed, bool(known)), route[-1])

    def _is_full(self) -> bool:
        if self.member_count >= MAX_MEMBERS:
            self._note(f"Only the first {MAX_MEMBERS:,} members are proposed.")
        return self.member_count >= MAX_MEMBERS

    def _has_room_for_type(self) -> bool:
        if len(self.proposal.types) > MAX_TYPES:
            self._note(f"Only the first {MAX_TYPES} types are proposed.")
        return len(self.proposal.types) <= MAX_TYPES

    def _add_type(self, proposed: ProposedType, shape: Shape) -> None:
        self.names.add(proposed.name)
        self.proposal.types.append(proposed)
        self.waiting.append((proposed, shape))

    def _fill(self, proposed: ProposedType, shape: Shape) -> None:
        known = self.vocabulary.types.get(proposed.name)
        declared = list(known.members.values()) if known else []
        places = {_place(member).casefold() for member in declared}
        capital = any(key.name[:1].isupper() for key in shape.children)
        namespaced = {key.name.casefold() for key in shape.children if key.namespace}
        taken = {member.name for member in declared}
        for route, optional in self._parts(proposed, shape, (), False):
            if self._is_full():
                return
            last = route[-1] if route else shape
            if route and last.repeats and (last.children or "an object" in last.forms):
                self._type(proposed.kind, proposed, route)
            elif places.isdisjoint([self._path(proposed.kind, route).casefold(), _bare(route).casefold()]):
                taken.add(name := first_free(member_names(route, capital), taken, member=True))
                member = self._add_member(proposed, name, route, optional, last)
                # Without a path it would also find its namesakes in other namespaces.
                member.placed |= name.casefold() in namespaced

    def _parts(
        self, proposed: ProposedType, shape: Shape, route: Route, optional: bool
    ) -> Iterator[tuple[Route, bool]]:
        """The way to each value and each repeating part, and whether it may be absent."""
        if (shape.types and proposed.kind is Kind.XML) or (
            route and not shape.children and "an object" not in shape.forms
        ):
            yield route, optional
        for child in shape.children.values():
            way, absent = (*route, child), optional or _may_be_absent(shape, child)
            if obstacle := _obstacle(proposed.kind, way):
                self._leave_out(f"{proposed.name}: {self._path(proposed.kind, way)}", obstacle)
            elif child.repeats:
                yield way, absent
            else:
                yield from self._parts(proposed, child, way, absent)

    def _add_member(
        self, proposed: ProposedType, name: str, route: Route, optional: bool, shape: Shape
    ) -> ProposedMember:
        self.member_count += 1
        is_list = bool(route) and shape.repeats
        type = f"list of {_widest(shape.types)}" if is_list else _widest(shape.types).value
        path = self._path(proposed.kind, route)
        example = shape.example[:60].replace("\0", "")
        proposed.members.append(
            ProposedMember(name, type, path, path != name, optional or is_list or shape.blank, example)
        )
        return proposed.members[-1]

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
            last_word = ["ns", *re.findall(r"[A-Za-z]+", namespace)][-1].lower()[:8]
            wishes = [word_from(self.samples.prefixes.get(namespace, last_word)), "ns"]
            self.prefixes[namespace] = prefix = first_free(wishes, {"xml", "xmlns", *self.prefixes.values()})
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
    """Why nothing can be proposed for the route's end, if so."""
    shape, names = route[-1], [each.key.name for each in route]
    if shape.obstacle:
        return shape.obstacle
    is_object = kind is Kind.JSON and shape.occurrences
    if len(forms := sorted(shape.forms | ({"a text"} if is_object and shape.blank else set()))) > 1:
        return f"it is {forms[0]} in one place and {forms[1]} in another"
    unnameable = not names[-1] or not names[-1].isprintable() or (len(names) > 1 and "." in "".join(names))
    return "a path cannot name that key" if kind is Kind.JSON and unnameable else ""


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
