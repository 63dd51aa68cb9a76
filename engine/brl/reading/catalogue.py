"""The fact types and constants that a BRL document uses, gathered as it is read."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.brl import dotnet
from engine.brl.naming import declarable, free_name
from engine.brl.origins import (
    BARE_MEMBER,
    BareValue,
    Connection,
    DotNetClass,
    Selection,
    WholeDocument,
    as_comments,
)
from engine.brl.reading.members import Member, Method, Slot
from engine.brl.reading.sources import Source
from engine.brl.xpaths import Prefixes, any_namespace, is_just, step_names, steps_of
from engine.language import model as m
from engine.language.printer import print_expression
from engine.wording import capitalised

# BRL writes a public field as it does a method without arguments, so the name has to tell.
_VERB = re.compile(
    r"(Get|Is|Has|Can|Should|To|Find|Check|Calc|Calculate|Compute|Validate|Create|Build|Generate|New|Next"
    r"|Move|Read|Load|Fetch|Lookup|Retrieve|Execute|Evaluate|Determine|Trim|Exists)(?![a-z])"
)


def looks_like_field(name: str) -> bool:
    return not name.startswith("get_") and not _VERB.match(capitalised(name))


@dataclass(eq=False)
class FactType:
    name: str
    source: Source
    phrase: str = ""
    description: str = ""
    instances: int | None = None
    selectivity: str | None = None
    members: dict[str, Member | Method] = field(default_factory=dict)
    _by_path: dict[str, Member] = field(default_factory=dict)
    _overloads: defaultdict[tuple[str, int], list[Method]] = field(default_factory=lambda: defaultdict(list))

    @property
    def kind(self) -> m.Kind | None:
        origin = self.source.origin
        return (
            "XML" if isinstance(origin, Selection) else "CLASS" if isinstance(origin, DotNetClass) else None
        )

    def member(self, path: str, *names: str) -> Member:
        """`path` is a field's XPath, a property or a column."""
        if path not in self._by_path:
            name = free_name(self.members, *names)
            # As in SQL, a row with a null drops out of a query and spoils nothing.
            member = Member(name, path=path, may_be_missing=isinstance(self.source.origin, Connection))
            self.members[name] = self._by_path[path] = member
        return self._by_path[path]

    def xml_member(self, path: str, alias: str, label: str) -> Member:
        """`label` is the name of a vocabulary's definition."""
        if attribute := self.source.attribute:
            path = attribute if path == "." else path.removeprefix("../")
        if path in self._by_path:
            return self._by_path[path]
        steps, label = step_names(path), re.sub(r"^[GgSs]et[ _]*(?=[A-Z])|^[GgSs]et[ _]+", "", label)
        first = next(iter(step_names(alias)[-1:]), "") or label
        return self.member(path, first, *steps[-1:], " ".join(steps[-2:]))

    def class_member(self, name: str, arguments: list[Slot], is_field: bool) -> Member | Method:
        accessor = name[:4] if len(arguments) == {"get_": 0, "set_": 1}.get(name[:4]) else ""
        if not accessor and not (is_field and len(arguments) < 2):
            return self._method(name, arguments)
        member = self.member(name.removeprefix(accessor), name.removeprefix(accessor))
        member.is_field = not accessor
        return member

    def _method(self, called: str, arguments: list[Slot]) -> Method:
        """The language has no overloading, so each overload gets a name of its own."""
        overloads = self._overloads[called, len(arguments)]
        fitting = (
            each for each in overloads if all(map(Slot.takes, each.parameters, arguments, strict=True))
        )
        # A text can hold whatever an argument of unknown type turns out to be.
        method = max(
            fitting, key=lambda each: [p.known == dotnet.STRING for p in each.parameters], default=None
        )
        if method is None:
            parameters = [Slot(fact=each.fact) for each in arguments]
            method = Method(free_name(self.members, called), called=called, parameters=parameters)
            overloads.append(method)
            self.members[method.name] = method
        for parameter, argument in zip(method.parameters, arguments, strict=True):
            parameter.state(argument.known)
            parameter.guess(argument.guessed)
        return method

    def slots(self) -> Iterator[Slot]:
        for each in self.members.values():
            yield from (
                [each.slot] if isinstance(each, Member) else filter(None, [*each.parameters, each.result])
            )


class Catalogue:
    def __init__(self) -> None:
        self.types: dict[tuple[str, ...], FactType] = {}
        self.constants: dict[tuple[str, str], m.Const] = {}
        self.names: set[str] = set()

    def type_of(self, source: Source) -> FactType:
        if source.key not in self.types:
            self.types[source.key] = entry = FactType(self._claim(*source.names), source)
            if isinstance(source.origin, BareValue):
                entry.member(BARE_MEMBER, BARE_MEMBER).slot.state(source.origin.type)
        return self.types[source.key]

    def constant(self, wish: m.Const) -> m.Const:
        """Two versions of a vocabulary may give one name two values."""
        key = wish.name, print_expression(wish.value)
        if key not in self.constants:
            wish.name = self._claim(wish.name)
            wish.phrase = "" if wish.phrase == wish.name else wish.phrase
            self.constants[key] = wish
        return self.constants[key]

    def _claim(self, *wishes: str) -> str:
        name = free_name(self.names, *map(declarable, wishes))
        self.names.add(name)
        return name

    def known_types(self) -> list[str | None]:
        return [slot.type for each in self.types.values() for slot in each.slots()]

    def of_document(self, whole: FactType) -> list[FactType]:
        """The other types that select from the same kind of document."""
        return [
            each
            for key, each in self.types.items()
            if key[:2] == whole.source.key[:2] and each is not whole and each.kind == "XML"
        ]

    def declarations(self) -> list[m.Declaration]:
        prefixes = Prefixes()
        facts = [self._fact(each, prefixes) for each in self.types.values()]
        namespaces = [m.Namespace(prefix, uri) for prefix, uri in prefixes.namespaces.items()]
        return [*namespaces, *self.constants.values(), *facts]

    def _fact(self, entry: FactType, prefixes: Prefixes) -> m.Fact:
        selector = (
            self._root_of(entry) if isinstance(entry.source.origin, WholeDocument) else entry.source.selector
        )
        plain = selector in ("", "/" + any_namespace(entry.name))
        path = None if plain else m.Text(prefixes.shortened(selector))
        members = [
            each.node(_path(each, entry, prefixes), entry.kind == "CLASS")
            if isinstance(each, Member)
            else each.node()
            for each in entry.members.values()
        ]
        return m.Fact(
            entry.name,
            entry.kind,
            path=path,
            instances=entry.instances,
            selectivity=entry.selectivity,
            members=tuple(members),
            phrase="" if entry.phrase == entry.name else entry.phrase,
            above=(*as_comments(entry.description), str(entry.source.origin)),
        )

    def _root_of(self, whole: FactType) -> str:
        """A fact is an element here, so the root element stands for the document."""
        paths = [each.source.selector for each in self.of_document(whole)]
        paths += [_from_top(each.path) for each in whole.members.values() if isinstance(each, Member)]
        roots = {steps[1] for steps in map(steps_of, paths) if len(steps) > 1 and not steps[0]}
        return f"/{roots.pop()}" if len(roots) == 1 and step_names(*roots) else "/*"


def _from_top(path: str) -> str:
    return "/*" if path == "." else path if path.startswith("/") or not step_names(path) else f"/{path}"


def _path(member: Member, owner: FactType, prefixes: Prefixes) -> str | None:
    if owner.kind != "XML":
        return None if member.path == member.name else member.path
    path = _from_top(member.path) if isinstance(owner.source.origin, WholeDocument) else member.path
    if member.only_asked_for:
        # It may be empty, or hold other elements, which only a member with AT can.
        member.slot = Slot()
        return prefixes.shortened(path)
    return None if is_just(path, member.name) else prefixes.shortened(path)
