"""What one rule looks at and what it changes."""

from functools import cached_property

from engine.language import model as m
from engine.language import program as p
from engine.language.footprints import channel_of, channels_in, computed_in
from engine.language.printer import quote
from engine.language.types import FactType
from engine.regions.space import Region, Space


class Studied:
    """An enabled rule or a table's row. `rank` is its place in firing order."""

    def __init__(self, rule: p.Rule, node: m.Rule | m.Table, rank: int, space: Space) -> None:
        self.rule = rule
        self.node = node
        self.rank = rank
        self._space = space
        self.name = quote(rule.name)
        self.computed = computed_in(rule)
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
