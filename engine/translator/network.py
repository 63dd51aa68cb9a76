"""The discrimination network: which changes reach which rules, and what the rules share."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from engine.language import program as p
from engine.language.types import FactType
from engine.translator.effects import Effects
from engine.translator.floats import rough_slots
from engine.translator.indexes import Index, Indexes
from engine.translator.planner import Planner, find_key
from engine.translator.plans import Mode, Numbers, Pattern, RulePlan
from engine.translator.signs import signed_ranges
from engine.translator.terms import Term, leaves, signature
from engine.translator.turns import settle


class Watcher(Struct):
    """Carries a change in a type that a rule ranges over to the bound facts that it can affect."""

    pattern: Pattern
    sign: int
    slots: set[int]
    # The changed fact's `key` finds them in `index`; with no index, the change reaches every match.
    key: list[Term]
    index: Index | None


class Network:
    def __init__(self, program: p.Program, mode: Mode) -> None:
        self.program = program
        self.mode = mode
        self.effects = Effects(program, mode.hosted)
        self.indexes = Indexes(self.effects)
        self.patterns: dict[FactType, list[Pattern]] = defaultdict(list)
        self.watchers: dict[FactType, list[Watcher]] = defaultdict(list)
        # The kinds of `Assert new`, numbered as the rules' code asks for them.
        self.constructors: dict[tuple[FactType, tuple[str, ...]], int] = {}
        numbers, planner = Numbers(), Planner(mode.counts)
        rules = sorted((rule for rule in program.rules if rule.enabled), key=lambda rule: -rule.priority)
        # The rows of a table share the tests of equal cells.
        tests = {id(test): test for rule in rules for test in rule.tests}
        terms = {key: Term(test, self.effects) for key, test in tests.items()}
        self.plans = [
            RulePlan(rule, [terms[id(test)] for test in rule.tests], self.effects, mode, numbers, planner)
            for rule in rules
        ]
        settle(self.plans, self.effects)
        for plan in self.plans:
            for pattern in plan.patterns.values():
                self.patterns[pattern.variable.type].append(pattern)
            if plan.settled:
                self._connect_driver(plan.driver)
            else:
                self._connect(plan)
        self.rough = set() if mode.traced or mode.hosted else rough_slots(self.plans, self.effects)
        uses = Counter(signature(node, self.effects) for rule in rules for node in _costly_parts(rule))
        self.shared = {name for name, times in uses.items() if times > 1}

    def is_rough(self, node: p.Expression) -> bool:
        return isinstance(node, p.Read) and self.effects.slot(node.variable.type, node.member) in self.rough

    def _connect_driver(self, driver: Pattern) -> None:
        """All that a settled rule needs is a seed for each fact that passes the tests on it alone."""
        driver.rises = any(test.can_rise for test in driver.early_tests)
        driver.reseeded = driver.rises or self.effects.may_insert(driver.variable.type)

    def _connect(self, plan: RulePlan) -> None:
        effects = self.effects
        moves = effects.may_publish if plan.volatile else effects.may_change
        for pattern in plan.patterns.values():
            owner = pattern.variable.type
            changes = any(moves(owner, slot) for slot in pattern.slots)
            refreshed = effects.may_reassert(owner) or (pattern.named and effects.may_update(owner))
            helped = any(test.can_rise and pattern.variable.number in test.variables for test in plan.tests)
            pattern.rises = (changes or refreshed) if plan.eager else (changes and helped)
            pattern.reseeded = pattern.rises or effects.may_insert(owner)
            pattern.watched |= refreshed or (changes and plan.doubts)
            # A new fact of any other pattern could find a match that the driver finds too.
            plan.remembers |= refreshed or (pattern.reseeded and pattern is not plan.driver)
        plan.remembers |= plan.can_rise
        # A group's lock that nothing lifts already stops a second firing.
        locked = plan.rule.group is not None and not plan.lock_lifts and not plan.eager
        if locked or plan.repeats:
            plan.remembers = plan.doubts = False
        for test in plan.tests:
            for inner, sign in signed_ranges(test.node) if test.ranges else ():
                self._watch(plan, test, inner, sign)

    def _watch(self, plan: RulePlan, test: Term, inner: p.Range, sign: int) -> None:
        if not (plan.eager or test.can_rise or (plan.doubts and test.can_fall)):
            return
        number = inner.variable.number
        where = [] if plan.volatile else [Term(node, self.effects) for node in inner.where]
        parts = find_key(number, where, live=False)
        by_binding = [[part for part in parts if part.outer.is_key_of(v.number)] for v in plan.rule.bindings]
        key = max(by_binding, key=len, default=[])
        pattern = plan.patterns[plan.rule.bindings[by_binding.index(key)].number if key else 0]
        index = self.indexes.index(pattern.variable.type, [part.outer for part in key]) if key else None
        pattern.reseeded |= plan.eager or test.can_rise
        pattern.watched |= plan.doubts
        watcher = Watcher(pattern, sign, test.slots_of(number), [part.inner for part in key], index)
        self.watchers[inner.variable.type].append(watcher)


def is_costly(node: p.Expression) -> bool:
    """Whether looking a result up beats working it out again."""
    if isinstance(node, p.Compare):
        return node.operator is p.Operator.MATCHES
    return isinstance(node, p.Arithmetic | p.Builtin | p.Choice)


def _costly_parts(rule: p.Rule) -> Iterator[p.Expression]:
    for test in rule.tests:
        for leaf in leaves(test):
            parts = (leaf, leaf.left, leaf.right) if isinstance(leaf, p.Compare) else (leaf,)
            yield from filter(is_costly, parts)
