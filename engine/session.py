"""A working memory that lives on between firings."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from operator import itemgetter
from typing import Any

from engine.errors import InputError, RunError, did_you_mean
from engine.executor.agenda import fire
from engine.executor.host import Host
from engine.executor.interceptor import Interceptor
from engine.executor.journal import Journal, Moment
from engine.executor.limits import Guard, Limits
from engine.executor.memory import Fact, at, by_number, missing
from engine.executor.result import FactsByType, Result, retracted_inputs
from engine.executor.state import State
from engine.facts.convert import Unfit, converter
from engine.facts.intake import clock_reading, declared_name, take_inputs
from engine.facts.json_facts import copy_json
from engine.language.program import NOW
from engine.language.types import Kind
from engine.translator.machine import Machine

_UNLIMITED = Guard(Limits())


class SessionResult:
    """What one `fire` did, with working memory as it left it. That is copied only when first read."""

    def __init__(self, s: State, given: int, memory: Moment) -> None:
        self.values: dict[str, Any] = s.values.shown()
        self.retracted = copy_json(retracted_inputs(s, given))
        self.calls, self.fired, self.halted = s.calls, s.fired, s.halted
        self._memory = memory

    @cached_property
    def _whole(self) -> Result:
        whole = Result(self.values, {}, self.retracted, [], self.calls, self.fired, self.halted, [])
        for _, kind, name, content in sorted(self._memory.values(), key=itemgetter(0)):
            if kind is Kind.JSON:
                whole.facts.setdefault(name, []).append(copy_json(content))
            else:
                (whole.documents if kind is Kind.XML else whole.objects).append(content)
        return whole

    @property
    def facts(self) -> FactsByType:
        return self._whole.facts

    @property
    def documents(self) -> list[str]:
        return self._whole.documents

    @property
    def objects(self) -> list[Any]:
        return self._whole.objects

    def as_dict(self) -> dict[str, Any]:
        return self._whole.as_dict()


class Session:
    """All that the host changes between two calls of `fire` counts as one block. For one thread at a time."""

    def __init__(self, machine: Machine, host: Host, interceptor: Interceptor | None) -> None:
        self._machine = machine
        self._state = s = machine.new_state(host, interceptor)
        s.now, s.guard = clock_reading(None), _UNLIMITED
        machine.load_values(s, {})
        if interceptor is not None:
            interceptor.values_given(s.values.members())
        self._alive: set[Fact] = set()
        self._changed: dict[Fact, None] = {}
        self._documents: defaultdict[Any, set[Fact]] = defaultdict(set)
        self._journal = Journal()
        self._failure: BaseException | None = None

    def assert_fact(self, given: Any, members: Mapping[str, Any] | None = None) -> Any:
        """Takes any input of a run, or a type's name and its members.

        Returns a handle for `update` and `retract`; a list of them unless the input was exactly one fact.
        """
        s = self._usable()
        if id(given) in s.objects:
            known = s.objects[id(given)]
            with self._unrecoverable():
                known.reassert(s)
            return known
        try:
            values = take_inputs(self._machine, s, [given if members is None else {given: members}])
            named = {declared_name(self._machine, key): value for key, value in values.items()}
            assignments = self._converted(s.values, named)
        except InputError:
            for fact in list(s.touched):
                fact.retract(s)
            self._take_note()
            raise
        self._assign(s.values, assignments)
        handles = [fact for fact in s.touched if fact.parent is None]
        self._take_note()
        return handles[0] if len(handles) == 1 else handles

    def update(self, handle: object, changes: Mapping[str, Any] | None = None) -> None:
        """Assigns the members in `changes`, then does what `Update(f)` does."""
        s, fact = self._usable(), self._fact(handle)
        assignments = self._converted(fact, changes or {})
        with self._unrecoverable():
            self._assign(fact, assignments)
            fact.update(s)
        if s.interceptor is not None:
            s.interceptor.fact_activity("update", fact, ())
        self._take_note()

    def retract(self, handle: object) -> None:
        self._fact(handle).retract(self._usable())
        self._take_note()

    def fire(self, now: object = None) -> SessionResult:
        s, layout = self._usable(), self._machine.values
        for slot, field in layout.fields.items():
            if getattr(s.values, f"m{slot}") is None and layout.effects.is_required(
                layout.types, slot, field.member
            ):
                raise InputError(str(missing(field.member)))
        moment = clock_reading(now)
        self._assign(
            s.values, {slot: moment if m is NOW else moment.date() for slot, m in layout.clock.items()}
        )
        s.fired, s.calls, s.halted, s.gone, given = [], [], False, {}, s.count
        # Each firing of the session has the default limits anew.
        s.guard = None
        with self._unrecoverable():
            fire(s, self._machine.program.firing_limit, len(self._alive))
        s.guard = _UNLIMITED
        self._take_note(keep_gone=True)
        # They would keep retracted facts in memory.
        for shortcuts in (s.memos, s.streams):
            if shortcuts:
                shortcuts.clear()
        self._write_journal()
        return SessionResult(s, given, self._journal.moment())

    def _usable(self) -> State:
        if self._failure is not None:
            raise RunError(f"This session stopped half-way, so start a new one. It said: {self._failure}")
        return self._state

    @contextmanager
    def _unrecoverable(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._failure = error
            if isinstance(error, Unfit):
                raise RunError(str(error)) from error.__cause__
            raise

    def _fact(self, handle: object) -> Fact:
        objects = self._state.objects
        fact = handle if isinstance(handle, Fact) else id(handle) in objects and objects[id(handle)]
        if not fact or fact not in self._alive:
            raise InputError(
                "That fact is not in this session's working memory. Use what assert_fact returned."
            )
        return fact

    def _converted(self, fact: Fact, changes: Mapping[str, Any]) -> dict[int, object]:
        """Checked before anything is assigned, so that a mistake changes nothing."""
        layout, converted = fact.layout, {}
        slots = {field.member.name: slot for slot, field in layout.fields.items()}
        for name, given in changes.items():
            if name not in slots:
                raise InputError(f"{fact.type_name} has no member {name}.{did_you_mean(str(name), slots)}")
            member = layout.members[slots[name]]
            try:
                value = converter(member.type)(given)
            except Unfit as cause:
                raise InputError(str(at(name, cause))) from None
            if value is None and layout.effects.is_required(layout.types, slots[name], member):
                raise InputError(str(missing(member)))
            converted[slots[name]] = member.default if value is None else value
        return converted

    def _assign(self, fact: Fact, values: Mapping[int, object]) -> None:
        for slot, value in values.items():
            getattr(fact, f"set{slot}")(self._state, value)
            if fact is self._state.values:
                getattr(fact, f"publish{slot}")(self._state)

    def _take_note(self, *, keep_gone: bool = False) -> None:
        """Learns which facts came, went or changed, and empties the lists that a single run keeps."""
        s = self._state
        for fact in s.touched:
            (self._alive.add if fact.alive else self._alive.discard)(fact)
            if not fact.alive and s.objects and s.objects.get(id(fact.data)) is fact:
                del s.objects[id(fact.data)]
            root = fact
            while root.parent is not None:
                root = root.parent
            self._changed[root] = None
        for listed in (s.touched, s.facts, s.documents, None if keep_gone else s.gone):
            if listed:
                listed.clear()

    def _write_journal(self) -> None:
        documents: dict[Any, None] = {}
        for fact in self._changed:
            kind = fact.layout.storage
            if kind is Kind.XML:
                root = fact.data.getroottree().getroot()
                documents[root] = None
                (self._documents[root].add if fact.alive else self._documents[root].discard)(fact)
            else:
                content = fact.shown() if kind is Kind.JSON and fact.alive else fact.data
                self._journal.record(
                    fact, (fact.number, kind, fact.type_name, content) if fact.alive else None
                )
        self._changed.clear()
        for root in documents:
            self._write_document(root)

    def _write_document(self, root: Any) -> None:
        """A document is listed while any of its facts is in working memory."""
        # Loading lxml would slow the start of every run on JSON.
        from engine.facts.xml import document_text

        if facts := self._documents[root]:
            self._journal.record(
                root, (min(map(by_number, facts)), Kind.XML, "", document_text(root.getroottree()))
            )
        else:
            del self._documents[root]
            self._journal.record(root, None)
