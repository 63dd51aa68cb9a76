"""A ruleset as generated Python, for one way of using it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from engine.executor.agenda import HALT, REVISE, stop
from engine.executor.host import Host
from engine.executor.interceptor import Interceptor
from engine.executor.limits import Guard, Limits
from engine.executor.matches import revise
from engine.executor.runtime import NAMES
from engine.executor.state import CompiledRule, Maker, State, Task
from engine.facts.convert import plain
from engine.facts.object_intake import ObjectIntake
from engine.language.program import Program, reference_facts
from engine.language.types import FactType, Kind
from engine.translator import loading
from engine.translator.changes import Methods
from engine.translator.firing import lock_order, write_firing
from engine.translator.layouts import Layout
from engine.translator.matching import build_filter, build_join, build_recheck, is_quick_to_test
from engine.translator.network import Network
from engine.translator.plans import Mode, RulePlan
from engine.translator.source import Call, Module, Source

if TYPE_CHECKING:
    from engine.facts.xml_facts import XmlIntake

# Past this many rules, copying the facts' methods into each would slow compiling more than it speeds runs.
MOST_RULES_INLINED = 300


class Machine:
    """Holds nothing of any run, so threads share it."""

    def __init__(self, program: Program, mode: Mode) -> None:
        self.program = program
        self.network = network = Network(program, mode)
        self._module = Module(NAMES)
        self._layouts: dict[tuple[object, ...], Layout] = {}
        self._constructors: dict[str, Source] = {}
        self._makers: dict[tuple[object, ...], Maker] = {}
        self._tasks: dict[int, Task] = {REVISE: revise, HALT: stop}
        self._rules: dict[int, CompiledRule] = {}
        # The rules' code comes first, since it decides which indexes the facts must keep up.
        firings = {plan.task: self._add_rule(plan) for plan in network.plans}
        self.objects = ObjectIntake(self)
        self.values = self.layout([program.values], Kind.JSON)
        self.load_values: Callable[[State, dict[str, Any]], None]
        self.load_values = loading.build_values_loader(self.values, self._module)
        self.has_values = bool(self.values.members or self.values.patterns)
        self.loaders: dict[str, Callable[[State, object], None]] = {}
        self._reference_loaders: dict[FactType, Callable[[State, object], None]] = {}
        self._add_loaders()
        for (fact_type, names), number in network.constructors.items():
            self._add_constructor(f"create{number}", fact_type, names)
        for task, firing in firings.items():
            if len(firings) <= MOST_RULES_INLINED:
                firing.inline(self._source_of)
            self._tasks[task] = firing.build(self._module)
        self.new_state: Callable[[Host, Interceptor | None], State] = self._build_new_state(None)
        if self._reference_loaders:
            self.new_state = self._build_new_state(self._reference_state())

    @cached_property
    def xml(self) -> XmlIntake:
        # Loading lxml would slow the start of every run on JSON.
        from engine.facts.xml_facts import XmlIntake

        return XmlIntake(self)

    def layout(self, types: Sequence[FactType], storage: Kind) -> Layout:
        if (key := (storage, *types)) not in self._layouts:
            layout = Layout(self.network, types, storage)
            Methods(layout, self._module).add_all()
            self._layouts.setdefault(key, layout)
        return self._layouts[key]

    def maker(self, types: tuple[FactType, ...], *, given: bool) -> Maker:
        """For elements and objects, which only show at run time what types they are."""
        if (key := (given, types)) not in self._makers:
            self._makers[key] = loading.build_maker(
                self.layout(types, types[0].kind), self._module, given=given
            )
        return self._makers[key]

    def _add_rule(self, plan: RulePlan) -> Source:
        """Returns its firing, which is built once the methods that it calls are known."""
        network, module = self.network, self._module
        places = {variable.number: place for place, variable in enumerate(plan.carried, 1)}
        holders = [(each.number, places.get(at, 0)) for at, each in plan.patterns.items() if each.watched]
        compiled = CompiledRule(
            rule=plan.rule,
            eager=plan.eager,
            newest_first=plan.newest_first,
            holders=tuple(holders),
            lock_places=tuple(places[variable.number] for variable in lock_order(plan.rule)),
            still_true=build_recheck(plan, network, module) if plan.doubts and not plan.eager else None,
        )
        for pattern in plan.patterns.values():
            if pattern.filters and (pattern.reseeded or pattern is plan.driver):
                pattern.passes = build_filter(pattern, network, module)
        if plan.driver.direct and not plan.settled and any(test.ranges for test in plan.tests):
            plan.driver.quick_to_test = is_quick_to_test(plan, network)
        apart = [] if plan.uninterrupted else plan.joined
        self._tasks |= {pattern.number: build_join(pattern, network, module) for pattern in apart}
        self._rules |= dict.fromkeys([plan.task, *[pattern.number for pattern in apart]], compiled)
        return write_firing(plan, network)

    def _add_loaders(self) -> None:
        types = [each for each in self.program.types.values() if each.kind is not Kind.XML]
        names = {each: f"load{number}" for number, each in enumerate(types)}
        for each in types:
            loader = loading.build_json_loader(
                self.layout([each], Kind.JSON), self._module, names.__getitem__
            )
            self._module.names[names[each]] = loader
            if each.rows is not None:
                self._reference_loaders[each] = loader
            elif each.parent is None:
                self.loaders[each.name] = loader

    def _add_constructor(self, name: str, fact_type: FactType, members: tuple[str, ...]) -> None:
        if fact_type.kind is Kind.XML:
            self._module.names[name] = self.xml.constructor(fact_type, members)
            return
        source = loading.write_json_constructor(self.layout([fact_type], Kind.JSON), members)
        self._module.names[name] = mapping = source.build(self._module)
        if fact_type.kind is Kind.JSON:
            self._constructors[name] = source
        else:
            self._module.names[name] = self.objects.constructor(fact_type, members, mapping)

    def _source_of(self, call: Call) -> Source | None:
        """What a call runs, unless that depends on the fact."""
        if not isinstance(call.owner, FactType):
            return self._constructors.get(call.name)
        if self.network.effects.has_one_layout(call.owner):
            return self.layout([call.owner], Kind.JSON).methods[call.name]
        return None

    def _reference_state(self) -> State:
        """Reference data, loaded and indexed once for all runs."""
        s = self.new_state(Host(), None)
        s.guard, s.ticks = Guard(Limits()), 0
        for number, fact_type, row in reference_facts(self.program):
            s.count = number - 1
            self._reference_loaders[fact_type](s, {name: plain(value) for name, value in row.items()})
        return s

    def _build_new_state(self, reference: State | None) -> Any:
        network, groups = self.network, defaultdict(list)
        for plan in network.plans:
            if plan.rule.group is not None:
                groups[plan.rule.group].append(plan.task)
        shared = {
            "tasks": self._tasks,
            "rules": self._rules,
            "groups": groups,
            "watching": network.mode.watching,
        }
        remembers = any(plan.remembers for plan in network.plans)
        parts = {
            "agenda = []; work = {}; fired = []; count = 0; facts = {}; calls = []": True,
            "documents = []": any(each.kind is Kind.XML for each in self.program.types.values()),
            "objects = {}; known_classes = {}": any(
                each.kind is Kind.CLASS for each in self.program.types.values()
            ),
            "gone = {}": network.mode.hosted or network.effects.retracted,
            "streams = {}": any(each.restarts for plan in network.plans for each in plan.joined),
            "touched = {}": network.mode.hosted,
            "matches = {}": remembers or groups,
            "held = {}; doubted = {}": remembers or any(plan.doubts for plan in network.plans),
            "new_locks = []; scratch = defaultdict(dict)": any(p.doubts for p in network.plans),
            "locks = {}; locked = defaultdict(dict)": groups,
            "memos = defaultdict(dict)": network.indexes.has_memos,
        }
        source = Source("host", "interceptor")
        source.line(f"s = {source.constant(type('State', (State,), shared))}()")
        source.line("s.host = host; s.interceptor = interceptor")
        if not self.has_values:
            # With nothing in it, one fact serves all runs.
            nothing = State()
            self.load_values(nothing, {})
            source.line(f"s.values = {source.constant(nothing.values)}")
        for part, needed in parts.items():
            if needed:
                source.line("s." + part.replace("; ", "; s."))
        for index in network.indexes.all:
            table = f"s.{index.name}"
            if reference and index.type.rows is not None:
                source.line(f"{table} = {source.constant(getattr(reference, index.name))}")
            else:
                source.line(f"{table} = {{}}" if index.key else index.new_bucket(table))
        if reference and reference.work:
            source.line(f"s.agenda += {source.constant(reference.agenda)}")
            source.line(
                f"s.work = {{task: seeds[:] for task, seeds in {source.constant(reference.work)}.items()}}"
            )
        source.line("return s")
        return source.build(self._module)
