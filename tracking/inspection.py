"""A recorded run as one person may see it. Whatever shows a run reads it through here, masked."""

from bisect import bisect_right
from copy import copy
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any

from django.contrib.auth.models import User
from msgspec.structs import replace

from composer.models import Rule, Source
from composer.services import compiled
from engine.analysis.history import History
from engine.errors import InputError
from engine.facts.files import Input, read_facts
from engine.language.program import row_of, table_named
from engine.language.splitting import Piece, split
from engine.language.tables.grid import heading_of, lined_up
from engine.tracing.answers import stand_ins
from engine.tracing.events import Level, Trace
from engine.tracing.packing import unpack_recording, unpack_result, unpack_trace
from engine.tracing.redaction import Redactor
from engine.tracing.replay import ReplayError, replay
from engine.translator.probe import Probe
from tracking.masking import mask_for
from tracking.models import Outcome, Run


class Inspection:
    def __init__(self, run: Run, user: User) -> None:
        self.run = run
        self.program = compiled.ruleset_of(run.source).program
        self.mask = mask_for(user, run.ruleset, self.program)
        self._recording = unpack_recording(run.record.recording)
        self._redactor = Redactor(self.mask, everything=run.outcome == Outcome.REFUSED)
        self.clock = self._recording.clock
        self.live_classes = self._recording.live
        # Whether something shown came from a replay, or why a replay that was wanted could not be made.
        self.replayed = False
        self.replay_error = ""

    @cached_property
    def inputs(self) -> list[Input]:
        """Input that was refused for its very shape cannot be read back, and is left out."""
        readable = []
        for text in self._recording.inputs:
            try:
                readable.append(self._redactor.input(read_facts(text, "input")))
            except InputError:
                continue
        return readable

    @cached_property
    def result(self) -> dict[str, Any] | None:
        result = unpack_result(self._recording)
        return result and self._redactor.result(result)

    @property
    def error(self) -> str:
        return self._redactor.error(self._recording)

    @cached_property
    def probe(self) -> Probe:
        return Probe(self.program, stand_ins(self.program, self._recording.answers))

    def trace(self, level: Level | None = None) -> Trace:
        """The events as recorded or, given a level, all of them at that level as far as a replay can."""
        trace = self._at_least(level) if level else _recorded(self.run, self.run.started_at)
        if not self.mask:
            return trace
        fact_types = trace.fact_types()
        return replace(trace, events=[self.mask.event(event, fact_types) for event in trace.events])

    def history(self, level: Level = Level.FIRINGS) -> History:
        """Of a lower level only with a `replay_error`. Its events are raw; engine.analysis masks them."""
        self._at_least(level)
        history = copy(_history(self.run, self.run.started_at, None if self._as_recorded(level) else level))
        history.mask = self.mask
        return history

    def rule_text(self, name: str) -> str:
        """Of a table's row, the table's heading and that row."""
        if place := row_of(self.program, name):
            return self.table_text(place[0].name, [place[1]])
        return self._piece_at(next(rule.line for rule in self.program.rules if rule.name == name)).text

    def table_text(self, name: str, rows: list[int]) -> str:
        """The heading and some rows, each after its number."""
        table = table_named(self.program, name)
        if not table or not table.rules:
            return ""
        piece = self._piece_at(table.rules[0].line)
        heading, lines = heading_of(piece.text), piece.text.split("\n")
        chosen = [
            lines[heading.count("\n") + 1],
            *(lines[table.rules[row - 1].line - piece.line] for row in rows),
        ]
        labels, width = ["", *rows], len(str(max(rows, default="")))
        numbered = (f"{label:>{width}} {line}" for label, line in zip(labels, lined_up(chosen), strict=True))
        return "\n".join([heading, *numbered])

    def draft_rule(self, name: str) -> Rule | None:
        """Where a rule or a table can be edited, if the draft still has it."""
        return self.run.ruleset.rules.filter(name=name).first()

    def _piece_at(self, line: int) -> Piece:
        pieces = _pieces(self.run.source, self.run.source.digest)
        return pieces[bisect_right(pieces, line, key=lambda piece: piece.line) - 1]

    def _as_recorded(self, level: Level) -> bool:
        if self.replay_error:
            return True
        return self.run.level >= level and _recorded(self.run, self.run.started_at).gap is None

    def _at_least(self, level: Level) -> Trace:
        if not self._as_recorded(level):
            try:
                trace = _replayed(self.run, self.run.started_at, level)
            except ReplayError as error:
                self.replay_error = str(error)
            else:
                self.replayed = True
                return trace
        return _recorded(self.run, self.run.started_at)


# Someone who steps through a long run asks for it again and again. With the time, a reused id is another key.
@lru_cache(maxsize=2)
def _recorded(run: Run, started_at: datetime) -> Trace:
    return unpack_trace(run.record.events)


@lru_cache(maxsize=2)
def _replayed(run: Run, started_at: datetime, level: Level) -> Trace:
    return replay(compiled.ruleset_of(run.source), unpack_recording(run.record.recording), level)


@lru_cache(maxsize=2)
def _history(run: Run, started_at: datetime, replayed_at: Level | None) -> History:
    trace = _replayed(run, started_at, replayed_at) if replayed_at else _recorded(run, started_at)
    clock = unpack_recording(run.record.recording).clock
    return History(compiled.ruleset_of(run.source).program, trace, clock)


@lru_cache(maxsize=2)
def _pieces(source: Source, digest: str) -> list[Piece]:
    return split(source.text)


def forget_runs() -> None:
    """Empties what this process keeps of the runs last looked at."""
    for kept in (_recorded, _replayed, _history):
        kept.cache_clear()
