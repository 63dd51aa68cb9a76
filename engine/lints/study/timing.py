"""When a rule can first fire. Priority decides only among rules that are ready: some must wait to be fed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from typing import TYPE_CHECKING

from engine.language import program as p
from engine.language.footprints import Channel, channel_of
from engine.lints.study.aftermath import values_of
from engine.lints.study.rules import Studied
from engine.regions import values as v
from engine.regions.space import Dimension

if TYPE_CHECKING:
    from engine.lints.study.survey import Survey

# The rules that are tried, of those that might make a test true.
_MOST_FEEDERS = 8


class Timing:
    """Assumes that what rules work out starts at its default, and that what they assert starts absent."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._starts: dict[Channel, v.Values] = {}
        self._created = {
            each.type for rule in survey.rules for each in rule.creates if not _binds(rule, each)
        }
        self._reached: dict[frozenset[Channel], set[Channel]] = {}
        self._leads_to: dict[Channel, set[Channel]] = {}
        self.turns = self._play()

    def start(self, channel: Channel) -> v.Values:
        if channel not in self._starts:
            if not (writers := self._survey.writers[channel]):
                return v.EVERYTHING
            member = channel[0].members[channel[1]]
            # A member that is only ever changed from what it was comes with the input.
            worked_out = any(self._sets_afresh(rule, channel) for rule in writers[:_MOST_FEEDERS])
            known = worked_out or member.default is not None
            self._starts[channel] = values_of(member.default, member.type) if known else v.EVERYTHING
        return self._starts[channel]

    def _sets_afresh(self, rule: Studied, channel: Channel) -> bool:
        return not self._survey.touches([channel], rule.tested | rule.used)

    def _needs(self, rule: Studied) -> Iterator[tuple[Channel, v.Values | None]]:
        """What some other rule must change before this one can hold, and where known, to what."""
        yield from (((each.type, ""), None) for each in rule.rule.bindings if each.type in self._created)
        first, *others = rule.region or [{}]
        for dimension in first:
            wanted = v.union(box.get(dimension, v.EVERYTHING) for box in (first, *others))
            yield from self._needed_for(dimension, wanted)

    def _needed_for(
        self, dimension: Dimension, wanted: v.Values
    ) -> Iterator[tuple[Channel, v.Values | None]]:
        node = dimension.node
        if isinstance(node, p.Read) and not dimension.other:
            if not wanted & self.start(channel_of(node)):
                yield channel_of(node), wanted
        elif isinstance(node, p.Range) and node.function in ("EXISTS", "COUNT") and not dimension.other:
            if not wanted & v.only(0, node.type):
                if node.variable.type in self._created:
                    yield (node.variable.type, ""), None
                for box in self._where(node)[:1]:
                    yield from (need for item in box.items() for need in self._needed_for(*item))
        elif not wanted.null:
            for read in strict_reads(*filter(None, (node, dimension.other))):
                if self.start(channel_of(read)) == v.NULL:
                    yield channel_of(read), None

    def _where(self, node: p.Range) -> list[dict[Dimension, v.Values]]:
        space = self._survey.space
        own = [test for test in node.where if p.free_variables(test) == [node.variable]]
        space.enter((node.variable,))
        region = space.region(own)
        return [dict(box) for box in region] if len(region) == 1 else []

    def _play(self) -> dict[Studied, int]:
        """Fires each rule once, in the mind. One that nothing here feeds must be fed by the input."""
        survey = self._survey
        waiting: defaultdict[Channel, defaultdict[v.Values | None, list[Studied]]] = defaultdict(
            lambda: defaultdict(list)
        )
        missing = {}
        for rule in survey.rules:
            needs = {
                need
                for need in self._needs(rule)
                if any(each is not rule for each in survey.writers[need[0]][:2])
            }
            missing[rule] = len(needs)
            for channel, wanted in needs:
                waiting[channel][wanted].append(rule)
        ready = [rule.rank for rule in survey.rules if not missing[rule]]
        turns: dict[Studied, int] = {}
        while ready:
            rule = survey.rules[heappop(ready)]
            turns[rule] = len(turns)
            for channel, given in self._gives(rule):
                wishes = waiting[channel]
                # Among many wishes only the exact one is looked for, which keeps long state machines linear.
                exact = len(wishes) > _MOST_FEEDERS**2 and given in wishes
                granted = [each for each in ((given,) if exact else wishes) if each is None or each & given]
                for wanted in granted:
                    for fed in wishes.pop(wanted):
                        missing[fed] -= 1
                        if not missing[fed]:
                            heappush(ready, fed.rank)
        return turns

    def _gives(self, rule: Studied) -> Iterator[tuple[Channel, v.Values]]:
        constants = {
            channel_of(each.target): values_of(each.value.value, each.target.type)
            for each in rule.writes
            if isinstance(each, p.Assign) and isinstance(each.value, p.Constant)
        }
        made = [(each.type, member.name) for each in rule.creates for member, _ in each.members]
        for kind, name in (*rule.changes, *made):
            for other in self._survey.kinship.overlapping[kind]:
                yield (other, name), constants.get((kind, name), v.EVERYTHING)

    def is_before(self, first: Studied, second: Studied) -> bool:
        """False where either's turn is unknown."""
        return first in self.turns and self.turns[first] < self.turns.get(second, -1)

    def leads_to(self, first: Studied, second: Studied) -> bool:
        """Whether what `first` changes reaches `second`, through however many other rules."""
        changes = frozenset(first.changes)
        if changes not in self._reached:
            reached, waiting = set(changes), list(changes)
            while waiting:
                more = self._next_from(waiting.pop()) - reached
                reached |= more
                waiting += more
            self._reached[changes] = reached
        bound: Iterable[Channel] = [(each.type, "") for each in second.rule.bindings]
        reached, overlapping = self._reached[changes], self._survey.kinship.overlapping
        return any(
            (other, name) in reached
            for kind, name in (*second.tested, *second.used, *bound)
            for other in overlapping[kind]
        )

    def _next_from(self, channel: Channel) -> set[Channel]:
        if channel not in self._leads_to:
            rules = [*self._survey.readers[channel], *self._survey.binders[channel]]
            self._leads_to[channel] = {each for rule in rules for each in rule.changes}
        return self._leads_to[channel]


def _binds(rule: Studied, created: p.Create) -> bool:
    return any(each.type in created.type.lineage for each in rule.rule.bindings)


def strict_reads(*nodes: p.Expression) -> Iterator[p.Read]:
    """The members without which the expressions are null."""
    for node in nodes:
        if isinstance(node, p.Read):
            yield node
        elif isinstance(node, p.Arithmetic | p.Builtin | p.Compare):
            yield from strict_reads(*p.operands(node))
