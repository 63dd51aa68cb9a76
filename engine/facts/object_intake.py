"""Python objects in working memory: which declared types they are, what they hold, and new ones."""

from abc import ABCMeta
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from engine.errors import RunError
from engine.executor.memory import Fact, at
from engine.executor.state import Maker, State
from engine.facts.convert import Unfit
from engine.facts.objects import ObjectFact, as_attribute, described, host_failure
from engine.language.types import FactType, Kind

if TYPE_CHECKING:
    from engine.translator.machine import Machine


class ObjectIntake:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._declared = [each for each in machine.program.types.values() if each.kind is Kind.CLASS]

    def types_of(self, s: State, data: object, known: FactType | None = None) -> tuple[FactType, ...]:
        """The most specific first. A nested type counts only for an object that was found under a parent."""
        classes, parent = s.host.classes, known.parent if known else None
        found = [
            each
            for each in self._declared
            if each is known
            or (
                each.parent in (None, parent)
                and each.name in classes
                and isinstance(data, classes[each.name])
            )
        ]
        if len(found) > 1:
            ancestry = {cls: depth for depth, cls in enumerate(type(data).__mro__)}

            def generality(each: FactType) -> tuple[object, ...]:
                depth = ancestry.get(classes.get(each.name, object), len(ancestry))
                return each.parent is not parent, -len(each.lineage), depth

            found.sort(key=generality)
        return tuple(found)

    def maker_for(self, s: State, data: object) -> Maker | None:
        """For a top-level input. Its class decides for the whole run, unless a protocol is involved."""
        if not (types := self.types_of(s, data)):
            return None
        make = self._machine.maker(types, given=True)
        if all(type(cls) in (type, ABCMeta) for cls in s.host.classes.values()):
            s.known_classes[data.__class__] = make
        return make

    def take(self, s: State, data: object, make: Maker, *, given: bool = True) -> None:
        if (identity := id(data)) not in s.objects:
            number = s.count + 1
            try:
                s.objects[identity] = fact = make(s, data, None, None)
                if fact.layout.nested:
                    self._load_nested(s, fact, given)
            except Unfit as cause:
                raise at(f"{type(data).__name__} (fact {number})", cause) from cause.__cause__

    def _load(
        self, s: State, data: object, known: FactType, parent: Fact, position: int, given: bool
    ) -> None:
        make = self._machine.maker(self.types_of(s, data, known), given=given)
        self._load_nested(s, make(s, data, parent, position), given)

    def _load_nested(self, s: State, parent: Fact, given: bool) -> None:
        for nested in parent.layout.nested:
            # A subtype with no place of its own is told from the others by its class.
            if nested is _listed_as(nested):
                for position, child in enumerate(_children(parent.data, nested), 1):
                    try:
                        self._load(s, child, nested, parent, position, given)
                    except Unfit as cause:
                        raise at(f"{_attribute(nested)} #{position}", cause) from cause.__cause__

    def constructor(self, fact_type: FactType, names: tuple[str, ...], stand_in: Any) -> Callable[..., None]:
        keywords = [fact_type.members[name].path or name for name in names]

        def create(s: State, parent: Fact | None, *values: object) -> None:
            cls = s.host.classes.get(fact_type.name)
            if not (isinstance(parent, ObjectFact) if parent else cls):
                stand_in(s, parent, *values)
                return
            if cls is None:
                raise RunError(f"Assert new {fact_type.name} needs its class, which the host did not give.")
            try:
                data = cls(**dict(zip(keywords, map(as_attribute, values), strict=True)))
                if parent is not None:
                    siblings = attrgetter(_attribute(_listed_as(fact_type)))(parent.data)
                    siblings.append(data)
            except Exception as error:
                raise RunError(f"Assert new {fact_type.name} raised {described(error)}") from error
            if parent is None:
                self.take(
                    s, data, self._machine.maker(self.types_of(s, data, fact_type), given=False), given=False
                )
            else:
                self._load(s, data, fact_type, parent, len(siblings), False)

        return create


def _attribute(nested: FactType) -> str:
    return nested.path or nested.name


def _listed_as(nested: FactType) -> FactType:
    """The type under whose attribute a parent holds objects of this one."""
    for base in nested.bases:
        if base.parent is nested.parent and nested.path in (None, base.path):
            return _listed_as(base)
    return nested


def _children(data: object, nested: FactType) -> list[object]:
    try:
        found = attrgetter(_attribute(nested))(data)
        return list(found) if isinstance(found, Iterable) else [] if found is None else [found]
    except Exception as error:
        raise host_failure(_attribute(nested), "reading it", error) from error
