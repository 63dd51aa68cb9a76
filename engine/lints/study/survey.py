"""A ruleset's rules in firing order, by what they read and change."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from engine.errors import Problem
from engine.language import model as m
from engine.language import program as p
from engine.language.footprints import Channel, label
from engine.language.types import FactType
from engine.lints.findings import Finding, Fix, Severity
from engine.lints.silencing import allowed_codes
from engine.lints.study.aftermath import Aftermath
from engine.lints.study.index import RuleIndex
from engine.lints.study.kinship import Kinship
from engine.lints.study.rules import Studied
from engine.lints.study.timing import Timing
from engine.regions.space import Space

# The rows of a table are so alike that this many from each end stand for all.
SAMPLED_ROWS = 100
# The Instances and Selectivity that Microsoft's composer gives every type, so they say nothing of one.
_UNTUNED = (16, 1)


class Listing:
    """Rules by channel, in firing order. A channel also finds those of types that its facts may have."""

    def __init__(self, survey: Survey, channels_of: Callable[[Studied], Iterable[Channel]]) -> None:
        self._overlapping = survey.kinship.overlapping
        self._exact: defaultdict[Channel, list[Studied]] = defaultdict(list)
        self._merged: dict[Channel, list[Studied]] = {}
        self._indexes: dict[Channel, RuleIndex] = {}
        for rule in survey.rules:
            for channel in channels_of(rule):
                self._exact[channel].append(rule)

    def __getitem__(self, channel: Channel) -> list[Studied]:
        if channel not in self._merged:
            lists = [self._exact.get((each, channel[1]), ()) for each in self._overlapping[channel[0]]]
            self._merged[channel] = sorted(set().union(*lists), key=lambda rule: rule.rank)
        return self._merged[channel]

    def index(self, channel: Channel) -> RuleIndex:
        if channel not in self._indexes:
            self._indexes[channel] = RuleIndex(self[channel])
        return self._indexes[channel]


class Survey:
    def __init__(
        self, declarations: Sequence[m.Declaration], program: p.Program, problems: list[list[Problem]]
    ) -> None:
        self.declarations = declarations
        self.program = program
        self.sound = [node for node, found in zip(declarations, problems, strict=True) if not found]
        self.kinship = Kinship(program)
        self.space = Space(self.kinship.families)
        self.tables = {table.name: table for table in reversed(program.tables)}
        ordered = sorted(self._sound_rules(), key=lambda pair: -pair[0].priority)
        self.rules = [Studied(rule, node, rank, self.space) for rank, (rule, node) in enumerate(ordered)]
        self.writers = Listing(self, lambda rule: rule.changes)
        self.testers = Listing(self, lambda rule: rule.tested)
        self.readers = Listing(self, lambda rule: rule.tested | rule.used)
        self.binders = Listing(self, lambda rule: [(each.type, "") for each in rule.rule.bindings])
        self.aftermath = Aftermath(self)
        self._reported: set[tuple[int, str, tuple[str, ...]]] = set()

    def _sound_rules(self) -> Iterator[tuple[p.Rule, m.Rule | m.Table]]:
        checked = {rule.name: rule for rule in reversed(self.program.rules)}
        for node in self.sound:
            if isinstance(node, m.Rule) and node.enabled and node.name in checked:
                yield checked[node.name], node
            elif isinstance(node, m.Table) and node.enabled and node.name in self.tables:
                rows = self.tables[node.name].rules
                yield from ((row, node) for row in rows[:SAMPLED_ROWS] + rows[SAMPLED_ROWS:][-SAMPLED_ROWS:])

    @cached_property
    def timing(self) -> Timing:
        return Timing(self)

    @cached_property
    def numerous(self) -> set[FactType]:
        """The types of which the ruleset shows that a run has many."""
        found = {kind for rule in self.rules for kind, member in rule.tested | rule.used if not member}
        for rule in self.rules:
            bound = [each.type for each in rule.rule.bindings]
            found.update(each for each in bound if bound.count(each) > 1)
        found.update(
            each for each in self.program.types.values() if each.parent or each.rows or _is_counted(each)
        )
        return {each for each in found if each.instances != 1 and (each.rows is None or len(each.rows) > 1)}

    @cached_property
    def refreshed(self) -> set[FactType]:
        updated = {fact.type for rule in self.rules for fact in rule.refreshes}
        return {each for kind in updated for each in self.kinship.overlapping[kind]}

    def touches(self, channels: Iterable[Channel], others: Iterable[Channel]) -> list[Channel]:
        """Those of `channels` that may be one of the `others`."""
        wanted, overlapping = set(others), self.kinship.overlapping
        return [each for each in channels if any((kind, each[1]) in wanted for kind in overlapping[each[0]])]

    def finding(
        self,
        code: str,
        about: Studied | m.Declaration,
        message: str,
        *,
        others: Iterable[Studied | p.Rule] = (),
        members: Iterable[Channel] = (),
        fix: Callable[[], Fix | None] = lambda: None,
        severity: Severity = "warning",
        line: int | None = None,
    ) -> Finding | None:
        """None where it is silenced, or where another row of the same table already has it."""
        node = about.node if isinstance(about, Studied) else about
        labels = tuple(dict.fromkeys(map(label, members)))
        if isinstance(about, Studied):
            if (node.line, code, labels) in self._reported:
                return None
            self._reported.add((node.line, code, labels))
        if code in allowed_codes(node):
            return None
        involved = [about, *others] if isinstance(about, Studied) else others
        rules = [each.rule if isinstance(each, Studied) else each for each in involved]
        return Finding(
            code=code,
            severity=severity,
            message=message,
            subject=getattr(node, "name", ""),
            line=line or (rules[0].line if isinstance(about, Studied) else m.name_line(node)),
            declared_at=node.line,
            rules=tuple(dict.fromkeys(each.name for each in rules)),
            members=labels,
            fix=fix(),
        )


def _is_counted(kind: FactType) -> bool:
    return bool(kind.instances) and (kind.instances, kind.selectivity) != _UNTUNED
