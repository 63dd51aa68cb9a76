"""One changed case, run again through both versions to say why. No host code runs."""

from copy import deepcopy
from functools import cached_property

from msgspec import Struct

from composer.services import compiled
from composer.services.errors import Refused
from engine.analysis.reasons import Cause, WhyNot
from engine.analysis.why import Link
from engine.backtest.cases import Incomparable, Recorded, input_text, recorded_case, unpack_case
from engine.backtest.contest import Contest
from engine.backtest.differences import Difference
from engine.backtest.reasons import Reasons
from engine.errors import InputError
from engine.facts.xml import copy_document
from engine.language.program import row_of
from tracking.backtests.models import ChangedCase
from tracking.backtests.report import Report
from tracking.models import Outcome, Run
from tracking.performing import server_limits

MOST_RULES = 5
LONGEST_INPUT = 20_000


class Account(Struct):
    """One version's part in a difference: the firings behind its value, and what it did not fire."""

    firings: list[Link]
    unfired: list[WhyNot]
    # Rules that only the other version has.
    absent: list[str]


class Closeup:
    def __init__(self, report: Report, changed: ChangedCase) -> None:
        """Raises Refused where the case cannot be made again."""
        backtest, self._veil = report.backtest, report.veil
        self.run = Run.objects.select_related("record").filter(pk=changed.run_id or 0).first()
        if changed.run_id and not self.run:
            raise Refused("The run of this case has been deleted.")
        if self.run and not changed.given:
            self._case = recorded_case(Recorded(self.run.pk, bytes(self.run.record.recording), False))
        else:
            self._case = unpack_case(bytes(changed.given))
        live, draft = self._rulesets = [
            compiled.ruleset_of(each) for each in (backtest.live.source, backtest.draft)
        ]
        contest = Contest(live, draft, {}, server_limits())
        try:
            self._decisions = contest.decisions(self._case)
        except Incomparable:
            raise Refused("This case cannot be made again: a function of the host failed in it.") from None
        self.differences = contest.differences(*self._decisions)

    @property
    def inputs(self) -> list[str]:
        refused = any(isinstance(each.error, InputError) for each in self._decisions)
        refused |= bool(self.run and self.run.outcome == Outcome.REFUSED)
        readable = next((side for side in self._case.given[::-1] if isinstance(side, list)), [])
        copies = (deepcopy(given) if isinstance(given, dict) else copy_document(given) for given in readable)
        texts = (input_text(self._veil.input(given, refused=refused), 2) for given in copies)
        return [text[:LONGEST_INPUT] + "…" * (len(text) > LONGEST_INPUT) for text in texts]

    def accounts(self, difference: Difference) -> list[Account]:
        if difference.output.kind == "error":
            return []
        firings = [self._firings(side, difference) for side in (0, 1)]
        return [
            self._account(side, difference.facts[side], firings[side], firings[1 - side]) for side in (0, 1)
        ]

    def _firings(self, side: int, difference: Difference) -> list[Link]:
        reasons, rule = self._reasons[side], difference.rules[side]
        found = reasons.behind(difference.facts[side], difference.output.member)
        return found or (reasons.firing_of(rule) if rule else [])

    def _account(self, side: int, fact: int | None, own: list[Link], others: list[Link]) -> Account:
        # A row's number may mean another row here, so the question is put to its table.
        theirs = dict.fromkeys(self._table_or_rule(1 - side, link.rule) for link in others)
        told = {self._table_or_rule(side, link.rule) for link in own}
        asked = [name for name in theirs if name not in told][:MOST_RULES]
        answers = {name: self._reasons[side].against(name, fact) for name in asked}
        unfired = [each for each in answers.values() if each and each.reasons[0].cause is not Cause.FIRED]
        return Account(own, unfired, [name for name in asked if not answers[name]])

    def _table_or_rule(self, side: int, rule: str) -> str:
        row = row_of(self._rulesets[side].program, rule)
        return row[0].name if row else rule

    @cached_property
    def _reasons(self) -> list[Reasons]:
        return [
            Reasons(ruleset, self._case, side, self._veil.mask_of(ruleset.program), server_limits())
            for side, ruleset in enumerate(self._rulesets)
        ]
