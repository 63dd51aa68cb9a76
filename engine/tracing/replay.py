"""Makes a recorded run again, to see what was not recorded. No ACTION is performed and no host code runs."""

import gc

from engine.errors import InputError, LimitError, RulewrightError, RunError
from engine.executor.limits import Limits
from engine.facts.files import read_facts
from engine.language.program import Program
from engine.ruleset import Ruleset
from engine.tracing.answers import stand_ins
from engine.tracing.events import FORMAT, Event, Level, Omitted, Trace
from engine.tracing.recorder import Recorder, fitting
from engine.tracing.recording import Recording, result_json

REPLAY_LIMIT = 1_000_000
# Watching the agenda can take far more work than the run itself did.
_LIMITS = Limits(seconds=10, megabytes=1024)


class ReplayError(RulewrightError):
    """The run cannot be made again."""


class _Stop(BaseException):
    """Not an Exception, so that the engine does not blame a rule for it."""


class _Replayer(Recorder):
    """Stops at its limit, and where the original failed: that may have been inside the host."""

    def __init__(self, program: Program, level: Level, limit: int, failed_at: int | None) -> None:
        super().__init__(program, level, 2 * limit)
        self._failed_at = failed_at
        self._reached = 0
        self.overflowed = False

    def _add(self, event: Event) -> None:
        if self._count == self._room:
            self.overflowed = True
            raise _Stop
        super()._add(event)

    def _advance(self, event: Event) -> None:
        if self.progress == self._failed_at:
            self._forget_rest()
            raise _Stop
        super()._advance(event)
        self._reached = self._count

    def _forget_rest(self) -> None:
        del self._head[self._reached :]
        self._count = self._reached

    def trace(self) -> Trace:
        if self.overflowed:
            kept = fitting(self._head, self._size_limit)
            return Trace(FORMAT, self._level, [*kept, Omitted(None)], len(kept))
        return super().trace()


def replay(ruleset: Ruleset, recording: Recording, level: Level, limit: int = REPLAY_LIMIT) -> Trace:
    if recording.killed:
        raise ReplayError("This run cannot be replayed: it could be stopped only by ending its process.")
    if recording.live:
        raise ReplayError(
            f"This run cannot be replayed: it worked on live Python objects ({', '.join(recording.live)}), "
            "which a record cannot hold."
        )
    program = ruleset.program
    replayer = _Replayer(program, level, limit, recording.progress if recording.error else None)
    stood_in = ruleset.with_host(functions=stand_ins(program, recording.answers), classes=())
    try:
        inputs = [read_facts(text, "The recorded input") for text in recording.inputs]
        result = stood_in.run(*inputs, interceptor=replayer, now=recording.clock, limits=_LIMITS)
    except LimitError:
        result, replayer.overflowed = None, True
    except _Stop, InputError, RunError:
        result = None
    if replayer.overflowed:
        gc.collect()
    same = replayer.progress == recording.progress and (
        recording.error or bytes(result_json(result)) == bytes(recording.result)
    )
    if not same and not replayer.overflowed:
        raise ReplayError("This run cannot be replayed: the same input does not lead to the recorded result.")
    return replayer.trace()
