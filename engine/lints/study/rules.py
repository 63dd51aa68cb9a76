"""What one rule looks at and what it changes."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from engine.language import model as m
from engine.language import program as p
from engine.language.printer import quote
from engine.language.types import FactType
from engine.regions.space import Region, Space

# A member of a type or, with "", the coming and going of its facts.
type Channel = tuple[FactType, str]


def channel_of(read: p.Read) -> Channel:
    return read.variable.type, read.member.name


def label(channel: Channel) -> str:
    return ".".join(filter(None, (channel[0].name, channel[1])))


def channels_in(roots: Iterable[p.Expression]) -> Iterator[Channel]:
    for node in p.walk(*roots):
        if isinstance(node, p.Read):
            yield channel_of(node)
        elif isinstance(node, p.Range):
            yield node.variable.type, ""


class Studied:
    """An enabled rule or a table's row. `rank` is its place in firing order."""

    def __init__(self, rule: p.Rule, node: m.Rule | m.Table, rank: int, space: Space) -> None:
        self.rule = rule
        self.node = node
        self.rank = rank
        self._space = space
        self.name = quote(rule.name)
        self.computed = [each for action in rule.actions for each in p.computed_by(action)]
        # Dicts, as sets with an order.
        self.tested = dict.fromkeys(channels_in(rule.tests))
        self.used = dict.fromkeys(channels_in(self.computed))
        self.writes = [each for each in rule.actions if isinstance(each, p.Assign | p.Append)]
        self.creates = [each for each in rule.actions if isinstance(each, p.Create)]
        self.changes = dict.fromkeys([channel_of(each.target) for each in self.writes])
        self.changes |= dict.fromkeys([(each.type, "") for each in self.creates])
        self.retracted: set[p.Variable] = set()
        # The facts whose matches it refreshes, and whether that means all of them, as after an Assert.
        self.refreshes: dict[p.Variable, bool] = {}
        self.stops = False
        for action in rule.actions:
            self._note(action)

    def _note(self, action: p.Action) -> None:
        match action:
            case p.Update(variable, ()) if variable.number:
                self.refreshes.setdefault(variable, False)
            case p.Reassert(variable):
                self.refreshes[variable] = True
                self.retracted.discard(variable)
            case p.Retract(variable):
                self.retracted.add(variable)
                self.changes[variable.type, ""] = None
            case p.RetractAll(FactType() as kind):
                self.retracted.update(each for each in self.rule.bindings if kind in each.type.lineage)
                self.changes[kind, ""] = None
            case p.RetractAll() | p.Halt():
                self.stops = True

    @cached_property
    def region(self) -> Region:
        self._space.enter(self.rule.bindings)
        return self._space.region(self.rule.tests)

    def identity(self, node: p.Expression) -> int:
        self._space.enter(self.rule.bindings)
        return self._space.identity(node)

    @cached_property
    def ends_its_match(self) -> bool:
        return self.stops or bool(self.retracted)

    @cached_property
    def calls_methods(self) -> bool:
        """A method may change its object in ways that no rule shows."""
        return any(isinstance(each, p.Perform) and each.target for each in self.rule.actions) or any(
            isinstance(each, p.HostCall) and each.target for each in p.walk(*self.computed)
        )

    @cached_property
    def repeatable(self) -> bool:
        """Whether firing twice leaves what firing once does."""
        if any(isinstance(each, p.Append | p.Create | p.Perform) for each in self.rule.actions):
            return False
        return self.used.keys().isdisjoint(self.changes)

    def assigned_on(self, variable: p.Variable) -> list[str]:
        targets = (each.target for each in self.writes)
        return list(dict.fromkeys(each.member.name for each in targets if each.variable == variable))

    def publishes(self, read: p.Read) -> bool:
        """By an action of its own, as explicit chaining requires."""
        return read.variable in self.refreshes or any(
            isinstance(each, p.Update) and each.variable == read.variable and read.member in each.members
            for each in self.rule.actions
        )
