"""The indexes and remembered results that all rules of a ruleset share."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from engine.language.program import Read
from engine.language.types import FactType
from engine.translator.effects import Effects
from engine.translator.terms import Term


class Index(Struct):
    """The facts of a type that pass `tests`, by a key; with no key, in one bucket."""

    name: str
    type: FactType
    key: list[Term]
    tests: list[Term]
    # What a Bucket holds for each fact, to order or add by.
    values: list[Term]
    # Whether all these are as conditions see them, or as actions do.
    published: bool
    attributes: set[str]
    # Buckets that only grow are lists, oldest first. The others are dicts, for quick removal.
    grows_only: bool
    # Whether the dicts are Buckets.
    answers: bool
    adds: bool

    def only_adds(self, attribute: str) -> bool:
        """Whether the attribute is the amount itself, and has no say in which bucket holds the fact."""
        is_amount = self.adds and isinstance(self.values[0].node, Read)
        return is_amount and not any(
            attribute in term.attributes(published=self.published) for term in (*self.key, *self.tests)
        )

    def new_bucket(self, *targets: str) -> str:
        """The code that gives the targets an empty bucket."""
        assigned = " = ".join(targets)
        if self.answers:
            return f"{assigned} = Bucket(); {targets[0]}.{'sum = 0' if self.adds else 'view = None'}"
        return f"{assigned} = {'[]' if self.grows_only else '{}'}"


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

    def index(
        self,
        owner: FactType,
        key: Sequence[Term] = (),
        tests: Sequence[Term] = (),
        values: Sequence[Term] = (),
        *,
        published: bool = True,
        adds: bool = False,
    ) -> Index:
        parts = [
            tuple(term.signature(published=published) for term in terms) for terms in (key, tests, values)
        ]
        if (identity := (owner, adds, *parts)) not in self._known:
            terms = [*key, *tests, *values]
            stays = self._effects.stays(owner, [read for term in terms for read in term.reads])
            self._known[identity] = Index(
                name=f"i{len(self._known)}",
                type=owner,
                key=list(key),
                tests=list(tests),
                values=list(values),
                published=published,
                attributes={name for term in terms for name in term.attributes(published=published)},
                grows_only=stays and not values,
                answers=bool(values),
                adds=adds,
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
