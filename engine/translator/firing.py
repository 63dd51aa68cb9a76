"""Generates the task that fires a rule: take the next match, check it, run the block, publish."""

from collections.abc import Iterator
from contextlib import contextmanager

from engine.language import program as p
from engine.language.types import Kind, Member, Scalar
from engine.translator.expressions import describe, name_of
from engine.translator.matching import carried_names, each_match, seed_tests, still_true, write_join
from engine.translator.network import Network
from engine.translator.plans import RulePlan
from engine.translator.reading import Reader
from engine.translator.source import SMALL_INTEGER, Source, tuple_of


def lock_order(rule: p.Rule) -> list[p.Variable]:
    """A group's rules may bind their types in any order."""
    return sorted(rule.bindings, key=lambda variable: variable.type.name)


def write_firing(plan: RulePlan, network: Network) -> Source:
    source = Source("s", "seeds" if plan.uninterrupted else "queue")
    rule, names, reader = plan.rule, carried_names(plan), Reader(source, network)
    task = source.constant(plan.task)
    source.line("fired = s.fired; v0 = s.values")
    source.line("del s.work[heappop(s.agenda)]" if plan.uninterrupted else "agenda = s.agenda")
    walks = plan.walks(network.effects)
    if plan.uninterrupted and not walks:
        source.line("queue = []")
        write_join(reader, plan.driver)
    with each_match(reader, plan.driver) if walks else _each_entry(reader, plan):
        if not (walks and plan.driver.direct):
            _write_retest(reader, plan, tuple_of([task, *names]))
        _write_admission(source, plan)
        name = source.constant(rule.name)
        source.line(f"if len(fired) >= s.checkpoint: pass_checkpoint(s, {name})")
        source.line(f"fired.append({name})")
        if network.mode.traced:
            facts = tuple_of(map(name_of, rule.bindings))
            source.line(f"s.interceptor.rule_fired({source.constant(rule)}, {facts})")
        Block(source, network).write(rule.actions)
        if plan.repeats:
            lasting = still_true(reader, plan.carried, plan.tests)
            with source.when(["(not queue or queue[0] != entry)", *lasting]):
                source.line("heappush(queue, entry)")
        elif _remembers_afterwards(plan):
            falling = plan.tests if plan.doubts else ()
            with source.when(still_true(reader, plan.carried, falling)):
                _write_remember(source, plan)
        if not plan.uninterrupted:
            source.line(f"if agenda[0] != {task}: return")
    if not plan.uninterrupted:
        source.line("del s.work[heappop(agenda)]")
    return source


@contextmanager
def _each_entry(reader: Reader, plan: RulePlan) -> Iterator[None]:
    """Takes the entries in order. A queue that can gain no more is sorted once, which beats a heap."""
    source, names = reader.source, carried_names(plan)
    complete = plan.settled and not plan.streams
    if complete:
        entries = "set(queue)" if plan.driver.direct and plan.driver.reseeded else "queue"
        source.line(
            f"if len(queue) > 1 and queue[0] <= queue[-1]: queue[:] = sorted({entries}, reverse=True)"
        )
    with source.block("while queue"):
        reader.tick()
        source.line(f"entry = {'queue.pop()' if complete else 'heappop(queue)'}")
        if plan.streams:
            source.line(f"if len(entry) > {2 * len(names)}: advance(queue, *entry[-2:]); continue")
        source.line(f"{'_, ' * len(names)}{', '.join(names)} = entry")
        yield


def _write_retest(reader: Reader, plan: RulePlan, key: str) -> None:
    """Skips a match that has fired, or is no longer true."""
    source = reader.source
    if plan.remembers or plan.lock_lifts:
        source.line(f"key = {key}")
    if plan.eager:
        source.line("if s.matches.get(key) is not False: continue")
        return
    if plan.remembers:
        source.line("if key in s.matches: continue")
    direct = plan.driver.direct
    tests = seed_tests(reader, plan.driver) if direct else still_true(reader, plan.carried, plan.tests)
    source.unless(tests, "continue")


def _write_admission(source: Source, plan: RulePlan) -> None:
    """Skips a match that its group locks out, and notes one that goes on to fire."""
    rule = plan.rule
    if plan.lock_lifts or (rule.group is not None and plan.eager):
        source.line("if not take_lock(s, key): continue")
    elif rule.group is not None:
        source.line(f"lock = {tuple_of([source.constant(rule.group), *map(name_of, lock_order(rule))])}")
        source.line("if lock in s.locks: continue")
        source.line("s.locks[lock] = {}")
    if plan.eager:
        source.line("s.matches[key] = True")
    elif plan.remembers and plan.refreshes:
        _write_remember(source, plan)


def _remembers_afterwards(plan: RulePlan) -> bool:
    """Most blocks make their own match false, and then there is nothing to record and take back."""
    return plan.remembers and not plan.eager and not plan.refreshes


def _write_remember(source: Source, plan: RulePlan) -> None:
    watched = any(pattern.watched for pattern in plan.patterns.values())
    source.line("remember(s, key, True)" if watched else "s.matches[key] = True")


class Block:
    """A rule's actions. Publications wait for its end, and no test runs before that."""

    def __init__(self, source: Source, network: Network) -> None:
        self.source = source
        self.network = network
        self.effects = network.effects
        self.reader = Reader(source, network, published=False)
        # Each fact with a method to call, or with the members of an Update to report.
        self._at_end: dict[tuple[p.Variable, str | tuple[str, ...]], None] = {}
        self._whole: set[p.Variable] = set()

    def write(self, actions: tuple[p.Action, ...]) -> None:
        for action in actions:
            self._write_action(action)
        for variable, due in self._at_end:
            if isinstance(due, tuple):
                fact, members = name_of(variable), self.source.constant(due)
                self.source.line(f"if {fact}.alive: s.interceptor.fact_activity('update', {fact}, {members})")
            elif not (due.startswith("publish") and variable in self._whole):
                self._call(variable, due)

    def _call(self, variable: p.Variable, method: str, *arguments: str) -> None:
        self.source.call(variable.type, method, name_of(variable), *arguments)

    def _write_action(self, action: p.Action) -> None:
        line, reader = self.source.line, self.reader
        match action:
            case p.Assign(target, value):
                self._assign("set", target, self._stored(target.member, value))
            case p.Append(target, value):
                self._assign("append", target, reader.operand(value, f"Append to {describe(target)}").code)
            case p.Create():
                self._create(action)
            case p.Update(variable, members):
                for member in members:
                    self._publish(variable, member, assigned=False)
                if not members:
                    self._publish_whole(variable, "update")
                if self.network.mode.traced:
                    self._at_end[variable, tuple(member.name for member in members)] = None
            case p.Reassert(variable):
                self._call(variable, "revive")
                self._publish_whole(variable, "reassert")
            case p.Retract(variable):
                self._call(variable, "retract")
            case p.RetractAll(target):
                types = [target] if target else self.effects.retractable
                memories = tuple_of([f"s.{self.network.indexes.index(each).name}" for each in types])
                line(f"retract_all(s, {memories})")
            case p.Halt():
                line("halt(s)")
            case p.Perform():
                line(reader.host_call(action, "perform_method" if action.target else "perform_action"))

    def _stored(self, member: Member, value: p.Expression) -> str:
        """A computed value is checked for size, or a rule that squares a number would fill memory."""
        computed = self.reader.value(value)
        code = self.reader.flatten(computed)
        if isinstance(value, p.Constant | p.Read) or member.type not in (Scalar.INTEGER, Scalar.DECIMAL):
            return code
        if value.type is Scalar.INTEGER and not (computed.nullable or computed.guards):
            name = self.source.temporary()
            small = f"-{SMALL_INTEGER} < ({name} := {code}) < {SMALL_INTEGER}"
            return f"({name} if {small} else bounded_number({name}))"
        return f"bounded_number({code})"

    def _assign(self, method: str, target: p.Read, code: str) -> None:
        variable = target.variable
        self._call(variable, f"{method}{self.effects.slot(variable.type, target.member)}", code)
        if self.effects.publishes_on_assignment(variable.type):
            self._publish(variable, target.member, assigned=True)

    def _publish(self, variable: p.Variable, member: Member, *, assigned: bool) -> None:
        slot, kind = self.effects.slot(variable.type, member), variable.type.kind
        # With no test to tell, a publication still reads the member again where that can give another value.
        rereads = kind is Kind.CLASS or (kind is Kind.XML and not assigned)
        if rereads or self.effects.overlaps(variable.type, self.effects.tested.get(slot, ())):
            self._at_end[variable, f"publish{slot}"] = None

    def _publish_whole(self, variable: p.Variable, method: str) -> None:
        self._whole.add(variable)
        self._at_end[variable, method] = None

    def _create(self, action: p.Create) -> None:
        constructors = self.network.constructors
        kind = action.type, tuple(member.name for member, _ in action.members)
        parent = (
            self.reader.operand(action.parent, f"Assert new {action.type}").code if action.parent else "None"
        )
        values = [self._stored(member, value) for member, value in action.members]
        self.source.call(None, f"create{constructors.setdefault(kind, len(constructors))}", parent, *values)
