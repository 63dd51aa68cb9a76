"""The engine's ledger on the database. It reads only what a turn needs, and writes once, at the end."""

from collections.abc import Iterable, Iterator, MutableMapping
from functools import cached_property
from itertools import batched
from typing import Any

import msgspec
from django.db import connection
from django.db.models import F, Sum
from django.utils import timezone

from composer.flows.compiled import flow_of
from composer.sql import Sql
from engine.errors import RulewrightError
from engine.flows.allowance import Use, check_family
from engine.flows.definition import Map
from engine.flows.failure import Code, Failure
from engine.flows.ledger import Ledger, waits
from engine.flows.position import Call, Phase, Progress, Status, Strand
from engine.flows.step import awaits_callback
from tracking.flows.models import Event, Execution, Watch
from tracking.flows.naming import enrol, live_version
from tracking.inserts import Insert

KEYS_PER_QUERY = 500

# In SQL, because the ORM would take many times longer than the steps do.
_STRANDS = "SELECT number, body FROM executions_strand WHERE execution_id = %s"
_SOONEST = "SELECT MIN(due) FROM executions_strand WHERE execution_id = %s"
_ADD_EVENT = Insert(Event, "execution_id at number kind state visit strand subject details").statement
_KEEP_STRAND = """
    INSERT INTO executions_strand (execution_id, number, due, token, awaits_callback, body)
    VALUES (%s, %s, %s, %s, %s, %s)
    ON CONFLICT (execution_id, number) DO UPDATE
    SET due = excluded.due, token = excluded.token,
        awaits_callback = excluded.awaits_callback, body = excluded.body"""
_KEEP_GLOBAL = """
    INSERT INTO executions_global (execution_id, key, value) VALUES (%s, %s, %s)
    ON CONFLICT (execution_id, key) DO UPDATE SET value = excluded.value"""

read_strand = msgspec.json.Decoder(Strand).decode


def progress_of(row: Execution) -> Progress:
    return Progress(
        row.uid.hex,
        row.name,
        bytes(row.input),
        row.deadline,
        Status(row.status),
        bytes(row.output) if row.output else None,
        row.error,
        row.steps,
        row.strand_count,
        row.event_count,
        row.history_size,
        row.cpu_seconds,
    )


class StoredGlobals(MutableMapping[str, bytes]):
    def __init__(self, execution: Execution) -> None:
        self.execution = execution
        self.written: dict[str, bytes] = {}
        self.loaded: dict[str, bytes] = {}

    @cached_property
    def stored_keys(self) -> dict[str, None]:
        return dict.fromkeys(
            self.execution.globals.values_list("key", flat=True) if self.execution.steps else ()
        )

    def __contains__(self, key: object) -> bool:
        return key in self.written or key in self.stored_keys

    def __getitem__(self, key: str) -> bytes:
        if key not in self:
            raise KeyError(key)
        if key not in self.loaded:
            self.loaded[key] = bytes(self.execution.globals.get(key=key).value)
        return self.loaded[key]

    def __setitem__(self, key: str, value: bytes) -> None:
        self.loaded[key] = self.written[key] = value

    def __delitem__(self, key: str) -> None:
        raise TypeError("A global is never deleted.")

    def __iter__(self) -> Iterator[str]:
        return iter(self.stored_keys | self.written)

    def __len__(self) -> int:
        return len(self.stored_keys | self.written)


class StoredLedger(Ledger):
    """For one turn, which holds the execution's lock."""

    globals: StoredGlobals

    def __init__(self, row: Execution) -> None:
        super().__init__(flow_of(row.version), progress_of(row), StoredGlobals(row))
        self.row = row
        self.changed: set[int] = set()
        # What the turn asks of others. Calls and items are by token.
        self.calls: dict[str, Call] = {}
        self.items: dict[str, Execution] = {}
        self.started: list[Execution] = []
        self.dropped_calls: list[str] = []
        self.dropped_watches: list[str] = []

    def load_due(self, now: float, count: int) -> None:
        self._load("due <= %s ORDER BY due, number LIMIT %s", now, count)

    def _load(self, condition: str, *values: object) -> None:
        query = f"{_STRANDS} AND {condition}"
        for number, body in Sql().rows(query, [self.row.pk, *values]) if self.row.strand_count else ():
            if number not in self.strands:
                super().keep(read_strand(body))

    def keep(self, strand: Strand) -> None:
        super().keep(strand)
        self.changed.add(strand.number)

    def strand(self, number: int) -> Strand:
        if number not in self.strands:
            self._load("number = %s", number)
        return self.strands[number]

    def holder(self, token: str) -> Strand | None:
        if not (found := self._loaded_holder(token)):
            self.load_holders([token])
        return found or self._loaded_holder(token)

    def load_holders(self, tokens: list[str]) -> None:
        self._load(f"token IN ({', '.join(['%s'] * len(tokens))})", *tokens)

    def _loaded_holder(self, token: str) -> Strand | None:
        return next((each for each in self.strands.values() if each.token == token and waits(each)), None)

    def remove(self, numbers: range) -> Iterable[Strand]:
        if numbers.start < self.row.strand_count:
            if not all(number in self.strands for number in numbers):
                self._load("number >= %s AND number < %s", numbers.start, numbers.stop)
            self.row.strands.filter(number__gte=numbers.start, number__lt=numbers.stop).delete()
        return super().remove(numbers)

    def perform(self, call: Call) -> None:
        self.calls[call.token] = call

    def abandon(self, strand: Strand) -> None:
        if strand.phase is Phase.WORKING and not self.calls.pop(strand.token, None):
            self.dropped_calls.append(strand.token)
        elif strand.phase is Phase.CHILD and not self.items.pop(strand.token, None):
            self.dropped_watches.append(strand.token)

    def start_flow(self, flow: str, name: str, given: bytes, strand: Strand, *, awaited: bool) -> None:
        child = self._child(name, given, strand.visit)
        try:
            child.version = live_version(flow)
            child.flow_id = child.version.ruleset_id
            enrolled = enrol(child)
        except RulewrightError as refusal:
            raise Failure(Code.NOT_STARTED, str(refusal)) from None
        if enrolled is child:
            self.started.append(child)
        if awaited:
            Watch.objects.create(execution=self.row, token=strand.token, child=enrolled)

    def start_item(self, state: Map, name: str, given: bytes, strand: Strand) -> None:
        assert strand.parent is not None
        child = self.items[strand.token] = self._child(name, given, self.strand(strand.parent).visit)
        child.flow_id, child.version_id, child.map_state = self.row.flow_id, self.row.version_id, state.number

    def _child(self, name: str, given: bytes, visit: int) -> Execution:
        row = self.row
        check_family(row.generation + 1, self._family_size + len(self.started) + len(self.items))
        lineage = {"parent": row, "parent_visit": visit, "root_id": row.root_id or row.pk}
        return Execution(
            name=name, input=given, started_by=row.started_by, generation=row.generation + 1, **lineage
        )

    @cached_property
    def _family_size(self) -> int:
        return 1 + Execution.objects.filter(root=self.row.root_id or self.row.pk).count()

    def family_use(self) -> Use:
        return self._use_by_relatives.plus(Use.of(self.progress)) if self.row.root_id else Use()

    @cached_property
    def _use_by_relatives(self) -> Use:
        others = Execution.objects.filter(root=self.row.root_id).exclude(pk=self.row.pk)
        columns = F("steps") + F("strand_count"), F("history_size"), F("cpu_seconds")
        sums = others.aggregate(**{f"sum{n}": Sum(column, default=0) for n, column in enumerate(columns)})
        return Use._make(sums.values())

    def write(self) -> None:
        """The position, the globals and the history."""
        key, now = self.row.pk, timezone.now()
        at = connection.ops.adapt_datetimefield_value(now)
        events = [
            (key, at, e.number, e.kind.value, e.state, e.visit, e.strand, e.subject, e.details)
            for e in self.events
        ]
        strands = [self._columns(self.strands[number]) for number in self.changed if number in self.strands]
        written = [(key, *pair) for pair in self.globals.written.items()]
        for statement, rows in ((_ADD_EVENT, events), (_KEEP_STRAND, strands), (_KEEP_GLOBAL, written)):
            if rows:
                Sql().for_each(statement, rows)
        progress = self.progress
        columns: dict[str, object] = {
            "deadline": progress.deadline,
            "steps": progress.steps,
            "strand_count": progress.strands,
            "event_count": progress.events,
            "history_size": progress.history_size,
            "cpu_seconds": progress.cpu_seconds,
        }
        if progress.status != self.row.status:
            failure = progress.error and msgspec.json.encode(progress.error)
            columns |= {
                "status": progress.status.value,
                "output": progress.output,
                "failure": failure,
                "ended_at": now,
            }
        Execution.objects.filter(pk=key).update(**columns)
        vars(self.row).update(columns)

    def _columns(self, strand: Strand) -> tuple[Any, ...]:
        waiting = waits(strand)
        callback = waiting and awaits_callback(self.flow.states[strand.state])
        token = strand.token if waiting else None
        return self.row.pk, strand.number, strand.due, token, callback, msgspec.json.encode(strand)

    def write_children(self) -> tuple[list[int], list[int]]:
        """Gives the executions that are to start, and those that are to stop."""
        Execution.objects.bulk_create(self.items.values())
        Watch.objects.bulk_create(
            Watch(execution=self.row, token=token, child=child) for token, child in self.items.items()
        )
        unwanted: list[int] = []
        for tokens in batched(self.dropped_watches, KEYS_PER_QUERY, strict=False):
            watches = Watch.objects.filter(token__in=tokens)
            unwanted += watches.filter(ended=False, child__parent=self.row).values_list("child", flat=True)
            watches.delete()
        return [child.pk for child in (*self.started, *self.items.values())], unwanted

    def next_due(self) -> float | None:
        if self.progress.status is not Status.RUNNING:
            return None
        [(soonest,)] = Sql().rows(_SOONEST, [self.row.pk])
        return self.progress.next_due(soonest)
