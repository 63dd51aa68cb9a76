"""`--trace` and `--why-not`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from engine.analysis.history import History
from engine.analysis.table_rows import subjects
from engine.analysis.why_not import why_not
from engine.errors import RulewrightError, RunError, did_you_mean
from engine.language.program import Program
from engine.tracing.answers import stand_ins
from engine.tracing.events import Level
from engine.tracing.narrator import Narrator, narrate
from engine.tracing.recorder import Recorder
from engine.tracing.replay import REPLAY_LIMIT
from engine.translator.probe import Probe


@contextmanager
def explaining(
    program: Program, clock: datetime, traced: bool, rules: list[str], fact: str | None
) -> Iterator[Recorder]:
    """Gives the recorder for a run, and reports on it afterwards, even if a rule failed."""
    known = subjects(program)
    for name in rules:
        if name not in known:
            raise RulewrightError(f'There is no rule "{name}".{did_you_mean(name, known)}')
    recorder = Recorder(program, Level.EVERYTHING if traced else Level.AGENDA, REPLAY_LIMIT)

    def report(failed: bool) -> None:
        trace = recorder.trace()
        lines = list(narrate(program, trace)) if traced else []
        if rules:
            history, probe = (
                History(program, trace, clock),
                Probe(program, stand_ins(program, recorder.answers)),
            )
            number = _number_of(fact, history.narrator) if fact else None
            for name in rules:
                lines += ["", *why_not(history, probe, name, failed, number).lines()]
        print("\n".join(lines).strip("\n"), file=sys.stderr)

    try:
        yield recorder
    except RunError:
        report(failed=True)
        raise
    report(failed=False)


def _number_of(fact: str, narrator: Narrator) -> int:
    """`Line #3`, `line3` and `Line[3]` are one fact."""
    for number in narrator.fact_types:
        if _bare(narrator.fact(number)) == _bare(fact):
            return number
    raise RulewrightError(f"This run has no fact {fact}. --trace shows each fact's name, such as Line #3.")


def _bare(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()
