"""Which rules feed which: what one rule's actions change, another's condition or actions look at."""

from collections import defaultdict
from collections.abc import Iterator

from engine.language.footprints import computed_in, label, ranged_types
from engine.language.program import (
    Append,
    Assign,
    Create,
    Program,
    Read,
    Reassert,
    Retract,
    RetractAll,
    Rule,
    Update,
    walk,
)
from engine.language.types import FactType, subtypes_among

# A type and one of its members or, with "", its facts coming, going and being updated whole; and
# whether it is the published value, which conditions see, or the assigned one, which actions see.
type Channel = tuple[FactType, str, bool]


class Feeds:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._subtypes = subtypes_among([program.values, *program.types.values()])
        self._readers: dict[Channel, list[Rule]] = defaultdict(list)
        self._writers: dict[Channel, list[Rule]] = defaultdict(list)
        for rule in program.rules:
            if rule.enabled:
                for table, channels in ((self._readers, self._read), (self._writers, self._written)):
                    for channel in set(channels(rule)):
                        table[channel].append(rule)

    def fed_by(self, rule: Rule) -> dict[Rule, list[str]]:
        """The rules that this one feeds, each with what it is through."""
        return self._linked(rule, self._written(rule), self._readers)

    def feeding(self, rule: Rule) -> dict[Rule, list[str]]:
        return self._linked(rule, self._read(rule), self._writers)

    def _linked(
        self, rule: Rule, channels: Iterator[Channel], table: dict[Channel, list[Rule]]
    ) -> dict[Rule, list[str]]:
        found: dict[Rule, dict[str, None]] = defaultdict(dict)
        for channel in dict.fromkeys(channels):
            for other in table.get(channel, ()):
                # Changing a value by its own old one, as a counter does, is no news.
                if channel[2] or other is not rule:
                    found[other][label(channel[:2])] = None
        return {other: list(through) for other, through in found.items()}

    def _of(self, kind: FactType, member: str = "", published: bool = True) -> Iterator[Channel]:
        return ((subtype, member, published) for subtype in self._subtypes[kind])

    def _read(self, rule: Rule) -> Iterator[Channel]:
        computed = computed_in(rule)
        for kind in (*(binding.type for binding in rule.bindings), *ranged_types([*rule.tests, *computed])):
            yield from self._of(kind)
        for roots, published in ((rule.tests, True), (computed, False)):
            for node in walk(*roots):
                if isinstance(node, Read):
                    yield from self._of(node.variable.type, node.member.name, published)

    def _written(self, rule: Rule) -> Iterator[Channel]:
        program = self._program
        for action in rule.actions:
            match action:
                case Assign(target=read) | Append(target=read):
                    yield from self._of(read.variable.type, read.member.name, published=False)
                    if not (program.explicit_chaining and read.variable.number):
                        yield from self._of(read.variable.type, read.member.name)
                case Create():
                    yield action.type, "", True
                case Update(members=members) if members:
                    for member in members:
                        yield from self._of(action.variable.type, member.name)
                case Update() | Reassert() | Retract():
                    yield from self._of(action.variable.type)
                case RetractAll():
                    for kind in [action.type] if action.type else program.types.values():
                        yield from self._of(kind)
