"""A backtest as one person may see it. Whatever shows a backtest reads it through here, masked."""

from decimal import Decimal
from typing import Any

import msgspec
from django.contrib.auth.models import User
from django.db.models import QuerySet
from msgspec import Struct

from engine.analysis.decision import Failure
from engine.backtest.contest import mark
from engine.backtest.differences import Difference, Kind
from engine.backtest.tally import EDGES, OutputTally, key_of
from engine.testing.calls import call_text
from engine.tracing.phrases import show
from tracking.backtests.models import Backtest, ChangedCase
from tracking.veils import Veil

_decode = msgspec.json.Decoder(list[Difference], float_hook=Decimal).decode


class OutputChange(Struct):
    """A total is a sum, or how many are true, are left or are called. `bands` count changes by percent."""

    key: str
    kind: Kind
    name: str
    changed: int
    masked: bool
    live_total: Decimal | None = None
    draft_total: Decimal | None = None
    bands: list[int] = []
    moves: dict[str, int] = {}


class RuleChange(Struct):
    """The changed cases that it has a part in, and the cases in which it fires."""

    key: str
    name: str
    changed: int
    fired_live: int
    fired_draft: int


class SideBySide(Struct):
    subject: str
    live: str
    draft: str


class Report:
    def __init__(self, backtest: Backtest, user: User) -> None:
        self.backtest, self.tally = backtest, backtest.tally
        self.veil = Veil(
            user, backtest.ruleset, [backtest.live.source, backtest.draft, *backtest.origins.all()]
        )

    @property
    def outputs(self) -> list[OutputChange]:
        """The most changed first. Of those that did not change, the numbers."""
        told = (each for each in self.tally.outputs.values() if each.changed or each.kind == "number")
        return sorted(map(self._output, told), key=lambda each: (-each.changed, not each.bands, each.name))

    @property
    def rules(self) -> list[RuleChange]:
        live, draft, changed = self.tally.fired_live, self.tally.fired_draft, self.tally.changed_by
        rules = (
            RuleChange(f"rule:{name}", name, changed.get(name, 0), live.get(name, 0), draft.get(name, 0))
            for name in changed | live | draft
        )
        told = (each for each in rules if each.changed or each.fired_live != each.fired_draft)
        return sorted(told, key=lambda each: (-each.changed, each.name))

    @property
    def first_failure(self) -> str:
        """Of the cases that both versions fail on."""
        return self.veil.error(self.tally.first_failure[1]) if self.tally.first_failure else ""

    def cases(self, key: str = "") -> QuerySet[ChangedCase]:
        """The key is an output's or a rule's."""
        cases = self.backtest.cases.defer("given", "marks")
        return cases.filter(marks__contains=mark(key)) if key else cases

    def first_differences(self, case: ChangedCase) -> list[SideBySide]:
        return list(map(self.worded, _decode(case.differences)))

    def worded(self, difference: Difference) -> SideBySide:
        return SideBySide(difference.label, *(self._words(difference, value) for value in difference.values))

    def _words(self, difference: Difference, value: Any) -> str:
        match difference.output.kind:
            case "facts":
                return "there" if value else "not there"
            case "call":
                return call_text(self.veil.call(value)) if value else "not called"
            case "error":
                return self.veil.error(msgspec.convert(value, Failure)) if value else "none"
        return show(self.veil.value(difference.output.member, value))

    def _output(self, each: OutputTally) -> OutputChange:
        told = OutputChange(key_of(each), each.kind, each.name, each.changed, self.veil.covers(each.member))
        if not told.masked:
            told.moves = dict(sorted(each.moves.items(), key=lambda move: -move[1]))
            told.bands = [each.bands.get(band, 0) for band in range(len(EDGES) + 1)] if each.bands else []
            if each.kind not in ("value", "error"):
                told.live_total, told.draft_total = each.live_total, each.draft_total
        return told
