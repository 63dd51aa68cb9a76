"""Why one version decided a case as it did."""

from collections.abc import Sequence

from engine.analysis.history import History
from engine.analysis.reasons import WhyNot
from engine.analysis.why import Link, why, why_fired
from engine.analysis.why_not import why_not
from engine.backtest.cases import Case
from engine.errors import InputError
from engine.executor.limits import Limits
from engine.language.program import table_named
from engine.ruleset import Ruleset
from engine.tracing.answers import stand_ins
from engine.tracing.events import Level
from engine.tracing.mask import Mask
from engine.tracing.recording import record
from engine.translator.probe import Probe


class Reasons:
    """Everything that it tells is masked."""

    def __init__(self, ruleset: Ruleset, case: Case, side: int, mask: Mask, limits: Limits | None) -> None:
        program, given = ruleset.program, case.given[side]
        inputs: Sequence[object] = () if isinstance(given, InputError) else given
        answered = ruleset.with_host(stand_ins(program, case.answers))
        recorded = record(answered, inputs, Level.AGENDA, case.clock, limits=limits)
        self._failed = recorded.error is not None
        self._history = History(program, recorded.recorder.trace(), case.clock, mask)
        self._probe = Probe(program, stand_ins(program, case.answers))

    def behind(self, fact: int | None, member: str) -> list[Link]:
        """The firings that made a member what it is, or with no member made the fact. Earliest first."""
        life = None if fact is None else self._history.lives.get(fact)
        if not life or not self._history.complete or (member and member not in life.type.members):
            return []
        return why(self._history, self._probe, life.number, member).chain[::-1]

    def firing_of(self, rule: str) -> list[Link]:
        """Why it matched, the last time that it fired."""
        steps = [firing.step for firing in self._history.firings if firing.rule == rule]
        return [why_fired(self._history, self._probe, steps[-1])] if steps else []

    def against(self, rule: str, fact: int | None) -> WhyNot | None:
        """None where this version has no such rule or table."""
        history = self._history
        known = rule in history.rules or table_named(history.program, rule)
        return (
            why_not(history, self._probe, rule, self._failed, fact if fact in history.lives else None)
            if known
            else None
        )
