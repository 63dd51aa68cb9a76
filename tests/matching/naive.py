"""The language's meaning as plainly as it can be run: after every block, try every combination of facts.

It shares the checked program with the engine, and nothing else. It takes clean JSON facts whose keys are
the members' names.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import product

from engine.language import program as p
from tests.matching.naive_values import ActionFailed, Fact, Scope


@dataclass
class Changes:
    """What one block did, for conditions to learn when it ends."""

    published: set = field(default_factory=set)
    updated: set = field(default_factory=set)
    asserted: set = field(default_factory=set)
    retracted: set = field(default_factory=set)

    def whole(self):
        return self.updated | self.asserted | self.retracted


class NaiveRun:
    def __init__(self, program, given, functions):
        self.program, self.functions = program, functions
        self.facts, self.calls, self.firings, self.agendas = [], [], [], []
        self.holding, self.spent, self.locks = set(), set(), set()
        self.halted, self.error = False, None
        # How often the harder parts of the language came into play.
        self.seen = Counter()
        self.changes = Changes()
        values = with_defaults(program.values, given)
        self.values = Fact(0, program.values, values, dict(values))
        for name, items in given.items():
            if name in program.types:
                for item in items:
                    self.load(program.types[name], item, None)
        self.match(first=True)
        self.fire_all()

    def load(self, fact_type, item, parent):
        fact = self.add(fact_type, item, parent)
        fact.given = True
        for nested in self.program.types.values():
            if nested.parent in fact_type.lineage:
                for child in item.get(nested.path, ()):
                    self.load(nested, child, fact)

    def add(self, fact_type, members, parent):
        fact = Fact(len(self.facts) + 1, fact_type, with_defaults(fact_type, members), {}, parent)
        self.facts.append(fact)
        if parent:
            parent.children.append(fact)
        self.changes.asserted.add(fact)
        return fact

    def fire_all(self):
        at_start = set(self.holding)
        while not self.halted:
            waiting = self.holding - self.spent
            agenda = [match for match in waiting if lock_of(*match) not in self.locks]
            self.seen["locked out"] += len(agenda) < len(waiting)
            if not agenda:
                return
            if len(self.firings) == self.program.firing_limit:
                self.error = "loop"
                return
            rule, facts = match = min(agenda, key=self.precedence)
            self.seen["chained"] += match not in at_start
            self.seen["fired again"] += (firing := (rule.name, numbers(facts))) in self.firings
            self.firings.append(firing)
            self.agendas.append(sorted((other.name, numbers(bound)) for other, bound in agenda))
            self.spent.add(match)
            if rule.group is not None:
                self.locks.add(lock_of(rule, facts))
            try:
                for action in rule.actions:
                    self.act(action, self.scope(rule, facts, in_action=True, strict=True))
            except ActionFailed:
                self.error = f"failed in {rule.name}"
                return
            self.match()

    def precedence(self, match):
        rule, facts = match
        ages = [-number if rule.newest_first else number for number in numbers(facts)]
        return -rule.priority, self.program.rules.index(rule), ages

    def scope(self, rule, facts, **mode):
        bound = {variable.number: fact for variable, fact in zip(rule.bindings, facts, strict=True)}
        return Scope(self.facts, self.functions, {0: self.values} | bound, **mode)

    def act(self, action, scope):
        match action:
            case p.Assign() | p.Append():
                fact, name = scope.value(action.target.variable), action.target.member.name
                value = scope.value(action.value)
                if isinstance(action, p.Append):
                    value = (*(fact.current[name] or ()), scope.answer(value))
                fact.current[name] = value
                if fact is self.values or not self.program.explicit_chaining:
                    self.changes.published.add((fact, name))
            case p.Create():
                members = {member.name: scope.value(value) for member, value in action.members}
                self.add(action.type, members, action.parent and scope.value(action.parent))
            case p.Update(members=()):
                self.changes.updated.add(scope.value(action.variable))
            case p.Update():
                fact = scope.value(action.variable)
                self.changes.published |= {(fact, member.name) for member in action.members}
            case p.Reassert():
                self.bring_back(scope.value(action.variable))
            case p.Retract():
                self.retract(scope.value(action.variable))
            case p.RetractAll():
                for fact in self.facts:
                    if action.type is None or fact.is_a(action.type):
                        self.retract(fact)
            case p.Halt():
                self.halted = True
            case p.Perform():
                name, arguments = action.signature.name, scope.values(action.arguments)
                self.calls.append({"action": name, "args": [self.shown(value) for value in arguments]})
                self.functions[name](*self.calls[-1]["args"])

    def retract(self, fact):
        if fact.alive:
            fact.alive = False
            self.changes.retracted.add(fact)
            fact.left_with_it = [child for child in fact.children if child.alive]
            for child in fact.left_with_it:
                self.retract(child)

    def bring_back(self, fact):
        self.changes.asserted.add(fact)
        if not fact.alive:
            fact.alive = True
            for child in fact.left_with_it:
                self.bring_back(child)

    def match(self, first=False):
        changes, self.changes = self.changes, Changes()
        for fact in changes.updated | changes.asserted:
            changes.published |= {(fact, name) for name in fact.current}
        for fact, name in changes.published:
            fact.published[name] = fact.current[name]
        self.locks = {lock for lock in self.locks if changes.whole().isdisjoint(lock[1])}
        holding = set()
        for rule in self.program.rules:
            if not rule.enabled:
                continue
            volatile = is_volatile(rule)
            candidates = [
                [fact for fact in self.facts if fact.alive and fact.is_a(variable.type)]
                for variable in rule.bindings
            ]
            for facts in product(*candidates):
                match, scope = (rule, facts), self.scope(rule, facts)
                refreshed = first or any(
                    fact in changes.asserted or (fact in changes.updated and variable in rule.named)
                    for variable, fact in zip(rule.bindings, facts, strict=True)
                )
                if refreshed:
                    self.spent.discard(match)
                holds = scope.holds(rule.tests)
                if volatile and not refreshed and not is_touched(rule, scope.bound, changes):
                    self.seen["stale"] += holds != (match in self.holding)
                    holds = match in self.holding
                if holds:
                    holding.add(match)
        self.seen["dropped"] += len(self.holding - self.spent - holding)
        self.holding = holding
        self.spent &= holding

    def shown(self, value):
        if not isinstance(value, Fact):
            return list(value) if isinstance(value, tuple) else value
        members = {name: self.shown(member) for name, member in value.current.items()}
        for child in value.children:
            members.setdefault(child.type.path, []).append(self.shown(child))
        return members

    def result(self):
        left, retracted = {}, {}
        for fact in self.facts:
            if fact.parent is None and (fact.alive or fact.given):
                (left if fact.alive else retracted).setdefault(fact.type.name, []).append(self.shown(fact))
        return {
            "values": self.shown(self.values),
            "facts": left,
            "retracted": retracted,
            "documents": [],
            "calls": self.calls,
            "fired": [name for name, _ in self.firings],
            "halted": self.halted,
        }


def with_defaults(fact_type, given):
    members = {}
    for name, member in fact_type.members.items():
        value = member.default if given.get(name) is None else given[name]
        members[name] = tuple(value) if isinstance(value, list) else value
    return members


def numbers(facts):
    return tuple(fact.number for fact in facts)


def lock_of(rule, facts):
    """Two facts of one type that swap places are another match."""
    bound = sorted(zip(rule.bindings, facts, strict=True), key=lambda pair: pair[0].type.name)
    return rule.group, tuple(fact for _, fact in bound)


def is_volatile(rule):
    return any(
        isinstance(node, p.HostCall) or (isinstance(node, p.Read) and node.member.side_effects)
        for node in p.walk(*rule.tests)
    )


def is_touched(rule, bound, changes):
    """Whether the block gave a volatile rule a reason to test this combination again."""
    for node in p.walk(*rule.tests):
        if isinstance(node, p.Range) and any(fact.is_a(node.variable.type) for fact in changes.whole()):
            return True
        if isinstance(node, p.Read):
            variable = node.variable
            for fact, name in changes.published:
                read = (
                    fact is bound[variable.number] if variable.number in bound else fact.is_a(variable.type)
                )
                if read and name == node.member.name:
                    return True
    return False
