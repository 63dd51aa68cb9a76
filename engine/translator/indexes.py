"""The hash indexes and remembered results that all rules of a ruleset share."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from engine.language.types import FactType
from engine.translator.effects import Effects
from engine.translator.terms import Term


class Index(Struct):
    """The facts of a type by a key; with no key, simply all of them."""

    name: str
    type: FactType
    key: list[Term]
    # Whether the key is as conditions see it, or as actions do.
    published: bool
    attributes: set[str]
    # Buckets that only grow are lists, oldest first. The others are dicts, for quick removal.
    grows_only: bool


class Indexes:
    def __init__(self, effects: Effects) -> None:
        self._effects = effects
        self._known: dict[tuple[object, ...], Index] = {}
        self._memos: dict[object, int] = {}
        # The memos to drop when an attribute is written, or when a type gains or loses a fact.
        self.memos_reading: dict[str | FactType, set[int]] = defaultdict(set)

    @property
    def all(self) -> list[Index]:
        return list(self._known.values())

    @property
    def has_memos(self) -> bool:
        return bool(self._memos)

    def index(self, owner: FactType, key: Sequence[Term] = (), *, published: bool = True) -> Index:
        identity = (owner, *[part.signature(published=published) for part in key])
        if identity not in self._known:
            effects = self._effects
            slots = {effects.slot(owner, read.member) for part in key for read in part.reads}
            moves = any(effects.may_assign(owner, slot) or effects.may_change(owner, slot) for slot in slots)
            self._known[identity] = Index(
                name=f"i{len(self._known)}",
                type=owner,
                key=list(key),
                published=published,
                attributes={name for part in key for name in part.attributes(published=published)},
                grows_only=not moves and not effects.may_retract(owner),
            )
        return self._known[identity]

    def memo_number(self, identity: object) -> int:
        return self._memos.setdefault(identity, len(self._memos))

    def memo(self, term: Term, *, published: bool, strict: bool) -> int:
        types = tuple(variable.type for variable in term.variables.values())
        number = self.memo_number((term.signature(published=published), types, published, strict))
        if not term.volatile:
            for attribute in term.attributes(published=published):
                self.memos_reading[attribute].add(number)
            for inner in term.ranges:
                self.memos_reading[inner.variable.type].add(number)
        return number
