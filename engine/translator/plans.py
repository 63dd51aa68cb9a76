"""How one rule's matches are found.

A change to a fact is routed to *patterns* (a rule's bindings) and waits there as a *seed*. A rule joins its
seeds only once nothing ahead of it can fire. An *eager* rule joins them at the end of each block instead:
it has a volatile test, or an interceptor watches the agenda.
"""

from collections.abc import Callable, Iterator
from itertools import count
from typing import TypeGuard

from msgspec import Struct

from engine.executor.agenda import FIRST_EAGER_TASK, FIRST_TASK
from engine.language import program as p
from engine.language.types import Scalar
from engine.translator.census import Counts
from engine.translator.discrimination import Constraints
from engine.translator.effects import Effects
from engine.translator.planner import Join, Planner
from engine.translator.signs import signed
from engine.translator.source import Source
from engine.translator.terms import Term, attribute_of

# Binding order lets matches be found one at a time, which is worth this much more work in all.
LAZY_ALLOWANCE = 2
# Python limits how deep loops can nest, and a block adds its own.
MOST_LOOPS_WALKED = 8


class Mode(Struct, frozen=True):
    """One ruleset is translated once for each way in which it is used."""

    traced: bool = False
    watching: bool = False
    hosted: bool = False
    limited: bool = False
    counts: Counts = ()

    def tick(self, source: Source, *, before_loop: bool = False) -> None:
        """A host's limits are kept at every step. For the default ones, once for each inner loop will do."""
        if self.limited != before_loop:
            source.line("s.ticks -= 1")
            source.line("if s.ticks < 0: s.ticks = check_limits(s)")


class Pattern:
    """One binding of one rule, or the VALUEs as it sees them."""

    def __init__(self, plan: RulePlan, variable: p.Variable, number: int, mode: Mode) -> None:
        self.plan = plan
        self.variable = variable
        self.number = number
        self.slots = {slot for test in plan.tests for slot in test.slots_of(variable.number)}
        self.named = variable in plan.rule.named
        self.constraints = Constraints(variable.number, () if mode.watching else plan.tests)
        # Its other tests on the fact alone, tried before it becomes a seed; and their generated function.
        own = [test for test in plan.tests if test.is_key_of(variable.number) and not test.live]
        self.filters = [] if mode.watching else [t for t in own if t not in self.constraints.answered]
        self.passes: Callable[..., bool] | None = None
        self.join = plan.planner.join(variable, plan.rule.bindings, plan.tests, ordered=False)
        self.lazy = False
        if not plan.eager and self.join.steps and not self._is_one_lookup(self.join):
            ordered = plan.planner.join(variable, plan.rule.bindings, plan.tests, ordered=True)
            if ordered.cost <= LAZY_ALLOWANCE * self.join.cost:
                self.join, self.lazy = ordered, True
        # A seed that is a whole match goes straight to the rule's queue.
        self.direct = plan.carried == (variable,) and not plan.eager and not plan.newest_first
        # Whether it is direct, and the indexes answer all of the rule's tests without a loop.
        self.quick_to_test = False
        # Whether a change to a fact can bring it new matches, and whether any seeds come after the start.
        self.rises = False
        self.reseeded = False
        # Whether its matches must be found again by fact.
        self.watched = plan.eager

    @property
    def early_tests(self) -> list[Term]:
        """Those that a fact has passed by the time it is a seed."""
        return [*self.constraints.answered, *self.filters]

    @property
    def restarts(self) -> bool:
        """Whether a seed can come again while its stream of matches is still being read."""
        return self.lazy and self.reseeded and not self.plan.settled

    def rises_by(self, attribute: str) -> bool:
        number, plan = self.variable.number, self.plan
        return self.rises and (
            plan.eager or any(test.can_rise and test.reads_of(number, attribute) for test in plan.tests)
        )

    def slope_in(self, attribute: str) -> int:
        slope = self.plan.slope
        return (
            slope.sign
            if slope and (slope.variable, slope.attribute) == (self.variable.number, attribute)
            else 0
        )

    def gate(self, attribute: str) -> list[Term]:
        """The tests on this fact alone through which the attribute reaches a join, if that is its only way.

        While they stay true, as a limit on a running total does, the join has nothing new to find.
        """
        if self.direct or self.plan.eager:
            return []
        tests = [test for test in self.plan.tests if test.reads_of(self.variable.number, attribute)]
        # A changed value always changes an equality, and tables find those for all rules at once.
        alone = all(test.is_key_of(self.variable.number) and not test.sides for test in tests)
        return tests if alone else []

    @staticmethod
    def _is_one_lookup(join: Join) -> bool:
        return len(join.steps) == 1 and join.steps[0].joined

    @property
    def task(self) -> int:
        return self.plan.task if self.direct or self.plan.uninterrupted else self.number


class Slope(Struct, frozen=True):
    """The one member through which a join can gain matches, and the direction in which it must move for that.

    While it moves the other way, as a budget that is being spent does, nothing needs testing again.
    """

    variable: int
    attribute: str
    sign: int


class RulePlan:
    def __init__(
        self,
        rule: p.Rule,
        tests: list[Term],
        effects: Effects,
        mode: Mode,
        numbers: Numbers,
        planner: Planner,
    ) -> None:
        self.planner = planner
        self.rule = rule
        self.tests = tests
        self.volatile = any(test.volatile for test in self.tests)
        self.eager = self.volatile or mode.watching
        self.newest_first = rule.newest_first and bool(rule.bindings)
        self.can_rise = any(test.can_rise for test in self.tests)
        # A fired match that goes false must be noticed only if it can come true again.
        self.doubts = self.eager or (self.can_rise and any(test.can_fall for test in self.tests))
        values = p.Variable(0, effects.program.values, "")
        self.carried = rule.bindings or (values,)
        variables = list(self.carried)
        if rule.bindings and any(0 in test.variables or test.ranges for test in self.tests):
            variables.append(values)
        tasks = numbers.eager if self.eager else numbers.lazy
        self.patterns = {v.number: Pattern(self, v, next(tasks), mode) for v in variables}
        self.task = next(numbers.lazy)
        self.driver = self._choose_driver()
        self.slope = self._find_slope(effects)
        self.lock_lifts = rule.group is not None and any(effects.may_update(v.type) for v in rule.bindings)
        # Whether it gets a single turn, and whether no other task can cut into that.
        self.settled = self.uninterrupted = False
        # Whether it must record what has fired, because the same match can be found again.
        self.remembers = self.eager
        refreshed = [(action, action.variable) for action in rule.actions if _is_refresh(action)]
        self.refreshes = bool(refreshed)
        # Whether each firing refreshes its own match, which so never counts as fired.
        self.repeats = not self.eager and any(
            isinstance(action, p.Reassert) or variable in rule.named for action, variable in refreshed
        )

    def _find_slope(self, effects: Effects) -> Slope | None:
        rising = [test for test in self.tests if test.can_rise]
        if self.eager or not rising or any(test.ranges for test in rising):
            return None
        slopes = {
            Slope(part.variable.number, attribute_of(part, effects, published=True), sign)
            for test in rising
            for part, sign in signed(test.node)
            if isinstance(part, p.Read)
            and effects.may_change(part.variable.type, effects.slot(part.variable.type, part.member))
        }
        slope = slopes.pop()
        ordered = all(read.type is not Scalar.BOOLEAN for test in rising for read in test.reads)
        return (
            slope
            if slope.sign and ordered and not slopes and not self.patterns[slope.variable].direct
            else None
        )

    def _choose_driver(self) -> Pattern:
        """The pattern whose facts, as seeds, find the first matches."""
        options = [self.patterns[variable.number] for variable in self.carried]
        # Starting from reference data would cost each run a walk through it.
        given = [each for each in options if each.variable.type.rows is None]
        options = given or ([self.patterns[0]] if 0 in self.patterns else options)
        if len(options) == 1:
            return options[0]
        return min(options, key=lambda pattern: self.planner.total_cost(pattern.join, self.tests))

    def walks(self, effects: Effects) -> bool:
        """Whether the join's loops meet the matches in firing order, so that each can fire on the spot."""
        join = self.driver.join
        if not self.uninterrupted or self.newest_first or len(join.steps) > MOST_LOOPS_WALKED:
            return False
        keeps_order = self.driver.lazy or all(step.stays(effects) and not step.bounds for step in join.steps)
        return keeps_order and (join.seed, *[step.variable for step in join.steps]) == self.carried

    @property
    def streams(self) -> bool:
        return any(pattern.lazy for pattern in self.joined)

    @property
    def joined(self) -> list[Pattern]:
        """The patterns that need a join function."""
        patterns = self.patterns.values()
        return [each for each in patterns if not each.direct and (each.reseeded or each is self.driver)]


class Numbers:
    """Tasks run lowest number first, so handing numbers out in firing order is conflict resolution."""

    def __init__(self) -> None:
        self.eager: Iterator[int] = count(FIRST_EAGER_TASK)
        self.lazy: Iterator[int] = count(FIRST_TASK)


def _is_refresh(action: p.Action) -> TypeGuard[p.Update | p.Reassert]:
    return isinstance(action, p.Reassert) or (isinstance(action, p.Update) and not action.members)
