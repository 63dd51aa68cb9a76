"""Generates a fact's methods: coming, going, being assigned, and being published."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from engine.executor.memory import GrowingField
from engine.facts.json_facts import JsonField
from engine.facts.objects import ObjectField
from engine.language.types import Kind, Scalar
from engine.translator.effects import among
from engine.translator.fields import holds_dates, write_assignment, write_read
from engine.translator.layouts import Layout
from engine.translator.network import Watcher
from engine.translator.plans import Pattern
from engine.translator.routing import Router
from engine.translator.source import Module, Source


def write_entry(source: Source, layout: Layout, *, at_start: bool) -> None:
    """Brings `f` into working memory. Before the first firing, one pattern of each rule finds everything."""
    router = Router(source, layout.network)
    router.file(layout.indexes)
    if at_start:
        router.seed([pattern for pattern in layout.patterns if pattern is pattern.plan.driver])
        return
    router.seed([pattern for pattern in layout.patterns if pattern.reseeded])
    _write_count_change(router, layout, 1)


def _write_count_change(router: Router, layout: Layout, direction: int) -> None:
    router.drop_memos(layout.types)
    router.tell(layout.watchers, direction)
    _write_touch(router.source, layout)


def _write_touch(source: Source, layout: Layout) -> None:
    if layout.hosted and not layout.is_values:
        source.line("s.touched[f] = None")


def write_report(source: Source, layout: Layout, activity: str) -> None:
    if layout.network.mode.traced and not (layout.is_values or layout.is_reference):
        source.line(f"s.interceptor.fact_activity({activity!r}, f, ())")


class Methods:
    def __init__(self, layout: Layout, module: Module) -> None:
        self.layout = layout
        self.network = layout.network
        self.effects = layout.effects
        self._module = module
        self._alive = ["f.alive"] * layout.retractable
        self._publishers: list[int] = []

    def add_all(self) -> None:
        layout, effects = self.layout, self.effects
        reasserted = layout.is_among(effects.reasserted)
        updated = layout.is_among(effects.updated)
        for slot in layout.members:
            if slot not in layout.stored:
                self._add_property(slot)
            if layout.is_assigned(slot):
                self._add_setter(slot)
            if among(effects.appended, slot, layout.types):
                self._add_appender(slot)
            if updated or reasserted or among(effects.published, slot, layout.types):
                self._add_publisher(slot)
        if layout.storage is not Kind.CLASS:
            self._add_members()
        if layout.retractable:
            self._add_retract()
        if updated:
            with self._method("update") as router:
                self._write_refresh(router, [pattern for pattern in layout.patterns if pattern.named])
        if reasserted:
            self._add_revive()
            self._add_reassert()

    @contextmanager
    def _method(self, name: str, *parameters: str) -> Iterator[Router]:
        source = Source("f", "s", *parameters)
        yield Router(source, self.network)
        source.inline(lambda call: self.layout.methods[call.name])
        setattr(self.layout.fact_class, name, source.build(self._module))
        self.layout.methods[name] = source

    def _add_members(self) -> None:
        layout, source = self.layout, Source("f")
        entries = [
            f"{source.constant(field.member.name)}: {'frozen' * (slot in layout.growing)}(f.m{slot})"
            for slot, field in layout.fields.items()
        ]
        source.line(f"return {{{', '.join(entries)}}}")
        layout.fact_class.members = source.build(self._module)

    def _add_property(self, slot: int) -> None:
        source = Source("f")
        write_read(source, self.layout.fields[slot], "f.data")
        source.line("return x")
        read = property(source.build(self._module))
        for attribute in (f"m{slot}", f"p{slot}"):
            setattr(self.layout.fact_class, attribute, read)

    def _add_setter(self, slot: int) -> None:
        layout = self.layout
        member, field = layout.members[slot], layout.fields.get(slot)
        with self._method(f"set{slot}", "new") as router:
            source = router.source
            traced = self.network.mode.traced and field is not None
            if traced:
                unseen = isinstance(field, ObjectField) and slot not in layout.stored
                peeked = f"f.members().get({source.constant(member.name)})"
                source.line(f"old = {peeked}" if unseen else f"old = frozen(f.m{slot})")
            if field is not None:
                write_assignment(source, field)
            if slot in layout.stored:
                self._write_store(router, f"m{slot}")
            _write_touch(source, layout)
            if traced:
                owner = "None" if layout.is_values else "f"
                source.line(f"s.interceptor.assigned({owner}, {source.constant(member.name)}, old, new)")

    def _add_appender(self, slot: int) -> None:
        layout, held = self.layout, f"f.m{slot}"
        field = layout.fields[slot]
        indexed = any(f"m{slot}" in index.attributes for index in layout.indexes)
        with self._method(f"append{slot}", "item") as router:
            source = router.source
            copying = layout.type, f"set{slot}", "f", f"appended({held}, item)"
            grows = slot in layout.growing and slot in layout.stored and not indexed
            if not (grows and isinstance(field, GrowingField)):
                source.call(*copying)
                return
            with source.block(f"if type({held}) is list and len({held}) < MAX_ITEMS"):
                self._write_growth(router, slot, field)
            with source.block("else"):
                source.call(*copying)
                source.line(f"{held} = list({held})")

    def _write_growth(self, router: Router, slot: int, field: GrowingField) -> None:
        layout, source = self.layout, router.source
        source.line(f"f.m{slot}.append(item)")
        append = f"{source.constant(field.append)}(f.data, item)"
        if isinstance(field, JsonField) and field.key and not field.required:
            item = "plain(item)" if holds_dates(field.member) else "item"
            source.line(f"if f.exact: f.data[{source.constant(field.key)}].append({item})")
            append = f"else: {append}"
        source.line(append)
        router.drop_memos([f"m{slot}"])
        _write_touch(source, layout)
        if self.network.mode.traced:
            owner = "None" if layout.is_values else "f"
            source.line(f"s.interceptor.appended({owner}, {source.constant(field.member.name)}, f.m{slot})")

    def _write_store(
        self,
        router: Router,
        attribute: str,
        patterns: Sequence[Pattern] = (),
        watchers: Sequence[Watcher] = (),
    ) -> None:
        """Puts `new` in the attribute, keeps indexes right, and tells those who read it."""
        source = router.source
        reading = [index for index in self.layout.indexes if attribute in index.attributes]
        sums = [index for index in reading if index.only_adds(attribute)]
        indexes = [index for index in reading if not index.only_adds(attribute)]
        moving = [w for w in watchers if any(attribute in part.attributes(published=True) for part in w.key)]
        patterns = [pattern for pattern in patterns if pattern.rises_by(attribute) or pattern.plan.doubts]
        gates = {pattern: tests for pattern in patterns if (tests := pattern.gate(attribute))}
        slopes: dict[int, list[Pattern]] = {0: [], 1: [], -1: []}
        for pattern in patterns:
            if pattern not in gates:
                slopes[pattern.slope_in(attribute)].append(pattern)
        level = slopes.pop(0)
        with source.when(self._alive):
            helped = {
                sign: router.before_rise(attribute, sign, each) for sign, each in slopes.items() if each
            }
            router.unfile(indexes)
            with source.when(["new is None"]):
                router.unfile(sums)
            router.tell(moving, midway=True)
            before = {pattern: router.outcome(tests) for pattern, tests in gates.items()}
        source.line(f"f.{attribute} = new")
        router.drop_memos([attribute])
        with source.when(self._alive):
            router.file(indexes)
            router.file(sums, again=True)
            router.retest(level, attribute)
            for sign, name in helped.items():
                with source.when([name]):
                    router.seed(slopes[sign])
            for pattern, tests in gates.items():
                with source.when([f"{before[pattern]} != {router.outcome(tests)}"]):
                    router.retest([pattern], attribute)
            router.tell(watchers)

    def _add_publisher(self, slot: int) -> None:
        layout = self.layout
        patterns = [pattern for pattern in layout.patterns if slot in pattern.slots]
        watchers = [watcher for watcher in layout.watchers if slot in watcher.slots]
        attributes = layout.attributes_of(slot)
        with self._method(f"publish{slot}") as router:
            source = router.source
            self._write_forget_answers(source)
            rereads = bool(attributes) and layout.storage is not Kind.JSON
            if rereads:
                write_read(source, layout.fields[slot], "f.data")
                source.line("new = x")
                if len(attributes) == 2:
                    self._write_store(router, attributes[0])
            elif len(attributes) == 2 and layout.is_assigned(slot):
                source.line(f"new = f.{attributes[0]}")
            else:
                attributes = []
            if attributes:
                # Equal moments in two time zones can fall on different days.
                differs = "is not" if layout.members[slot].type is Scalar.DATETIME else "!="
                with source.block(f"if new {differs} f.{attributes[-1]}"):
                    stable = [pattern for pattern in patterns if not pattern.plan.volatile]
                    self._write_store(router, attributes[-1], stable, _watchers(watchers, volatile=False))
            with source.when(self._alive):
                router.retest([pattern for pattern in patterns if pattern.plan.volatile])
                router.tell(_watchers(watchers, volatile=True))
            if not source.is_empty:
                self._publishers.append(slot)

    def _write_forget_answers(self, source: Source) -> None:
        if self.layout.has_methods:
            source.line("f.answers.clear()")

    def _write_refresh(self, router: Router, patterns: list[Pattern]) -> None:
        source = router.source
        self._write_forget_answers(source)
        for slot in self._publishers:
            source.call(self.layout.type, f"publish{slot}", "f")
        with source.when(self._alive):
            if remembering := frozenset(pattern.number for pattern in patterns if pattern.plan.remembers):
                source.line(f"if f in s.held: refresh(s, f, {source.constant(remembering)})")
            router.retest([pattern for pattern in patterns if pattern.plan.eager])
            router.tell(_watchers(self.layout.watchers, volatile=True))
            self._write_lift(source)

    def _write_lift(self, source: Source) -> None:
        if any(pattern.plan.rule.group is not None for pattern in self.layout.patterns):
            source.line("if f in s.locked: lift_locks(s, f)")

    def _add_reassert(self) -> None:
        with self._method("reassert") as router:
            self._write_refresh(router, self.layout.patterns)
            with router.source.when(self._alive):
                write_report(router.source, self.layout, "assert")
                if self.layout.has_children:
                    router.source.line("for child in f.taken: child.reassert(s)")
                    router.source.line("f.taken = ()")

    def _add_revive(self) -> None:
        with self._method("revive") as router:
            if self.layout.retractable:
                router.source.open("if not f.alive")
                router.source.line("f.alive = True")
                write_entry(router.source, self.layout, at_start=False)
                if self.layout.has_children:
                    router.source.line("for child in f.taken: child.revive(s)")

    def _add_retract(self) -> None:
        layout = self.layout
        with self._method("retract") as router:
            line = router.source.line
            router.source.open("if f.alive")
            line("f.alive = False")
            write_report(router.source, layout, "retract")
            router.unfile(layout.indexes)
            if any(pattern.plan.remembers for pattern in layout.patterns):
                line("if f in s.held: release(s, f)")
            self._write_lift(router.source)
            _write_count_change(router, layout, -1)
            if layout.type.parent is None:
                line("s.gone[f] = None")
            if layout.has_children:
                line("f.taken = [child for child in f.children if child.alive]")
                line("for child in f.taken: child.retract(s)")


def _watchers(watchers: Sequence[Watcher], *, volatile: bool) -> list[Watcher]:
    return [watcher for watcher in watchers if watcher.pattern.plan.volatile == volatile]
