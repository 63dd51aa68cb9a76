"""Runs rules with a recorder, and reads the run back as it would come from storage."""

from datetime import UTC, datetime

from engine.analysis.history import History
from engine.analysis.why import why
from engine.analysis.why_not import why_not
from engine.ruleset import Ruleset
from engine.tracing.answers import stand_ins
from engine.tracing.events import Level
from engine.tracing.mask import Mask
from engine.tracing.packing import pack, unpack_recording, unpack_trace
from engine.tracing.recorder import EVENT_LIMIT
from engine.tracing.recording import record
from engine.tracing.replay import replay
from engine.translator.probe import Probe

CLOCK = datetime(2026, 3, 1, 12, tzinfo=UTC)


class Stored:
    def __init__(self, text, *inputs, level=Level.AGENDA, limit=EVENT_LIMIT, masked=False, **host):
        self.ruleset = Ruleset.parse(text, **host)
        self.program = self.ruleset.program
        self.live = record(self.ruleset, inputs, level, CLOCK, limit)
        self.recording = unpack_recording(pack(self.live.recording))
        self.trace = unpack_trace(pack(self.live.recorder.trace()))
        self.mask = Mask(self.program if masked else None)
        self.history = History(self.program, self.trace, CLOCK, self.mask)
        self.probe = Probe(self.program, stand_ins(self.program, self.recording.answers))

    def replayed(self, level=Level.EVERYTHING, **options):
        return unpack_trace(pack(replay(self.ruleset, self.recording, level, **options)))

    def why(self, fact, member="", step=None):
        return why(self.history, self.probe, fact, member, step)

    def why_not(self, rule, fact=None):
        return why_not(self.history, self.probe, rule, bool(self.recording.error), fact)
