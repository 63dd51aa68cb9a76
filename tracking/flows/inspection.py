"""An execution as one person may see it. Pages and the API read it through this alone."""

from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from msgspec import Struct

from composer.access import Can
from composer.flows.compiled import flow_of
from engine.flows.definition import State, Task
from engine.flows.position import Kind
from tracking.flows.ledger import read_strand
from tracking.flows.models import Event, Execution
from tracking.flows.veil import Veil

MOST_CALLBACKS = 100


class Callback(Struct):
    """A task that waits for an answer. `token` is given only to those who may answer."""

    state: str
    branch: str
    action: str
    parameters: Any
    times_out_at: datetime | None
    token: str | None


class HistoryEvent(Struct):
    """`visit` numbers the event that entered the state. `subject` is a global's key or the next state."""

    number: int
    at: datetime
    type: str
    state: str | None
    visit: int | None
    branch: str
    subject: str
    details: dict[str, Any]


class Inspection:
    def __init__(self, execution: Execution, user: User, veil: Veil | None = None) -> None:
        self.execution, self.user = execution, user
        self.flow = flow_of(execution.version)
        self.veil = veil or Veil.over(execution, user)

    @cached_property
    def input(self) -> Any:
        return self.veil.shown(self.execution.input)

    @cached_property
    def output(self) -> Any:
        return self.veil.shown(self.execution.output)

    @cached_property
    def error(self) -> dict[str, str] | None:
        return self.veil.members(self.execution.failure) if self.execution.failure else None

    def globals(self) -> dict[str, Any]:
        rows = self.execution.globals.all()
        return {row.key: self.veil.under(row.key, self.veil.shown(row.value)) for row in rows}

    def state(self, number: int | None) -> State | None:
        return None if number is None else self.flow.states[number]

    def events(self, rows: Iterable[Event]) -> list[HistoryEvent]:
        return [self._event(row) for row in rows]

    def _event(self, row: Event) -> HistoryEvent:
        state, details = self.state(row.state), self.veil.members(row.details)
        if row.kind == Kind.GLOBAL_WRITTEN:
            details["value"] = self.veil.under(row.subject, details["value"])
        name = state.name if state else None
        return HistoryEvent(
            row.number, row.at, row.kind, name, row.visit or None, row.strand, row.subject, details
        )

    def callbacks(self, count: int = MOST_CALLBACKS) -> list[Callback]:
        if not self.execution.running:
            return []
        rows = self.execution.strands.filter(awaits_callback=True).order_by("number")[:count]
        strands = [read_strand(row.body) for row in rows]
        starts = self.execution.events.filter(
            kind=Kind.TASK_STARTED.value, visit__in=[each.visit for each in strands]
        )
        parameters = {event.visit: event.details["parameters"] for event in self.events(starts)}
        may_answer = self.user.has_perm(Can.RUN)
        return [
            Callback(
                state.name,
                strand.label,
                state.action,
                parameters.get(strand.visit),
                None if strand.due is None else datetime.fromtimestamp(strand.due, UTC),
                strand.token if may_answer else None,
            )
            for strand in strands
            if isinstance(state := self.flow.states[strand.state], Task)
        ]
