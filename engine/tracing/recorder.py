"""The interceptor that turns a run into a trace."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import chain
from typing import TypeGuard, cast

from msgspec.structs import astuple

from engine.executor.interceptor import Activity, FactView, Interceptor
from engine.executor.sizes import room_after
from engine.language.program import Compare, Expression, Operator, Program, Rule
from engine.language.types import FactType, Signature
from engine.tracing.answers import Answers, fingerprint
from engine.tracing.events import (
    FORMAT,
    VALUES,
    Appended,
    Asserted,
    Assigned,
    Called,
    Dropped,
    Event,
    FactReference,
    Facts,
    Fired,
    Given,
    Level,
    Omitted,
    Queued,
    Retracted,
    Returned,
    Tested,
    Trace,
    Updated,
)
from engine.tracing.phrases import describe

EVENT_LIMIT = 100_000
SIZE_LIMIT = 64 * 2**20
LONG_LIST = 32
_USUAL_EVENT_SIZE = 128

_PLAIN = (str, int, Decimal, date, tuple, type(None))


def _numbers(facts: Sequence[FactView]) -> Facts:
    return tuple([fact.number for fact in facts])


def _is_long(value: object) -> TypeGuard[tuple[object, ...]]:
    return type(value) is tuple and len(value) > LONG_LIST


def _kept(value: object) -> object:
    if isinstance(value, _PLAIN):
        return value
    if isinstance(value, list | set | frozenset):
        return tuple(value)
    return FactReference(fact=cast(FactView, value).number)


def _contents(events: Iterable[Event]) -> list[object]:
    """What can be long in them. The numbers of facts are left out, which saves half the time."""
    found: list[object] = []
    for event in events:
        if type(event) is Tested:
            found += event.rule, event.test, event.left, event.right
        elif type(event) is Queued or type(event) is Fired or type(event) is Dropped:
            found.append(event.rule)
        elif type(event) is Asserted or type(event) is Updated:
            found += event.members.values()
        else:
            found += astuple(event)
    return found


def fitting(events: Iterable[Event], room: int) -> list[Event]:
    """The first ones, as far as they can be written in `room` characters."""
    kept = []
    for event in events:
        if (room := room_after(_contents([event]), room)) < 0:
            break
        kept.append(event)
    return kept


class Recorder(Interceptor):
    """Records one run. Past `limit` events or `SIZE_LIMIT`, it keeps the first half and the latest half.

    Whatever the level and the limit, it counts the firings and keeps what host functions returned.
    """

    def __init__(self, program: Program, level: Level = Level.EVERYTHING, limit: int = EVENT_LIMIT) -> None:
        self.watches_matching = level >= Level.AGENDA
        self.answers: Answers = {}
        # Not Counters, which are slow to make and to fill.
        self.firings: dict[str, int] = defaultdict(int)
        # Firings for facts that the same rule had fired for already.
        self.refirings: dict[str, int] = defaultdict(int)
        # How many events of the FIRINGS level there were, function results apart: where a failed run stopped.
        self.progress = 0
        self._program = program
        self._level = level
        self._step = 0
        self._fired: set[tuple[str, Facts]] = set()
        self._head: list[Event] = []
        self._room = limit - limit // 2
        self._tail: deque[Event] = deque(maxlen=limit // 2)
        self._count = 0
        self._size_limit = max(SIZE_LIMIT, limit * _USUAL_EVENT_SIZE)

    def trace(self) -> Trace:
        head, tail = self._head, list(self._tail)
        if room_after(_contents(chain(head, tail)), self._size_limit) < 0:
            whole = self._count == len(head) + len(tail)
            half = self._size_limit // 2
            head, tail = fitting(head, half), fitting(reversed(head + tail if whole else tail), half)[::-1]
        omitted = self._count - len(head) - len(tail)
        middle = [Omitted(omitted)] if omitted else []
        return Trace(FORMAT, self._level, [*head, *middle, *tail], len(head) if omitted else None)

    def _add(self, event: Event) -> None:
        if self._level:
            self._count += 1
            (self._head if self._count <= self._room else self._tail).append(event)

    def _advance(self, event: Event) -> None:
        self.progress += 1
        self._add(event)

    def values_given(self, values: Mapping[str, object]) -> None:
        if values:
            self._advance(Given(dict(values)))

    def fact_activity(self, activity: Activity, fact: FactView, members: Sequence[str]) -> None:
        if not self._level:
            self.progress += 1
        elif activity == "assert":
            parent = fact.parent.number if fact.parent else None
            self._advance(Asserted(fact.number, fact.type_name, parent, fact.members(), fact.position))
        elif activity == "update":
            short = {name: value for name, value in fact.members().items() if not _is_long(value)}
            self._advance(Updated(fact.number, tuple(members), short))
        else:
            self._advance(Retracted(fact.number))

    def condition_evaluated(
        self,
        rule: Rule,
        test: Expression,
        facts: Sequence[FactView],
        left: object,
        right: object,
        result: bool | None,
    ) -> None:
        if self._level is not Level.EVERYTHING:
            return
        compares = type(test) is Compare and test.operator is not Operator.IS_NULL
        self._add(
            Tested(rule.name, describe(test), _numbers(facts), _kept(left), _kept(right), result, compares)
        )

    def agenda_changed(self, added: bool, rule: Rule, facts: Sequence[FactView]) -> None:
        self._add((Queued if added else Dropped)(rule.name, _numbers(facts)))

    def rule_fired(self, rule: Rule, facts: Sequence[FactView]) -> None:
        match = name, numbers = rule.name, _numbers(facts)
        self._step += 1
        self._advance(Fired(name, numbers, self._step))
        self.firings[name] += 1
        if match in self._fired:
            self.refirings[name] += 1
        self._fired.add(match)

    def assigned(self, fact: FactView | None, member: str, old: object, new: object) -> None:
        if _is_long(new) and new[:-1] == old:
            self.appended(fact, member, new)
        else:
            self._advance(Assigned(fact.number if fact else VALUES, member, old, new))

    def appended(self, fact: FactView | None, member: str, items: Sequence[object]) -> None:
        if len(items) > LONG_LIST:
            self._advance(Appended(fact.number if fact else VALUES, member, items[-1]))
        else:
            super().appended(fact, member, items)

    def action_called(self, name: str, arguments: Sequence[object]) -> None:
        self._advance(Called(name, tuple(map(_kept, arguments))))

    def function_returned(self, name: str, arguments: Sequence[object], result: object) -> None:
        if signature := self._program.functions.get(name):
            self.answers.setdefault(name, {}).setdefault(fingerprint(arguments), []).append(result)
            self._add(Returned(name, _host_arguments(signature, arguments), result))


def _host_arguments(signature: Signature, arguments: Sequence[object]) -> tuple[object, ...]:
    return tuple(
        FactReference(fact=parameter.name) if isinstance(parameter, FactType) else _kept(argument)
        for parameter, argument in zip(signature.parameters, arguments, strict=True)
    )
