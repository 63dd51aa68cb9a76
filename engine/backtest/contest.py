"""Runs cases through both versions. No ACTION is performed, since the rules are given FUNCTIONs alone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from hashlib import blake2b
from typing import Any, NamedTuple

import msgspec

from engine.analysis.decision import Decision, decide
from engine.backtest.cases import Case, Incomparable, Recorded, pack_case
from engine.backtest.differences import Amounts, Comparer, Difference
from engine.backtest.tally import Tally, count_each, key_of
from engine.errors import InputError
from engine.executor.limits import Limits
from engine.facts.convert import converter
from engine.language.program import Program
from engine.language.types import Scalar, Signature
from engine.ruleset import Ruleset
from engine.tracing.answers import UnansweredError, fingerprint, stand_ins
from engine.tracing.recording import result_json

DIFFERENCES_KEPT = 4

_encode = msgspec.json.Encoder(decimal_format="number").encode


class Changed(NamedTuple):
    number: int
    # Of the outputs and rules that it counts under.
    marks: str
    # The first differences as JSON, and how many there are.
    differences: bytes
    how_many: int
    # The packed case. Empty where the record of its run holds all that is needed.
    given: bytes


@lru_cache(maxsize=20_000)
def mark(key: str) -> str:
    """Short and in one letter case, to search for. A rule's key is `rule:` and its name."""
    return f"<{blake2b(key.encode(), digest_size=5).hexdigest()}>"


class Contest:
    def __init__(
        self, live: Ruleset, draft: Ruleset, host: Mapping[str, Callable[..., Any]], limits: Limits | None
    ) -> None:
        """The host is asked only what a case has no answer to, and then once for both versions."""
        self._rulesets, self._host, self._limits = (live, draft), host, limits
        self._comparer = Comparer(live.program, draft.program)
        self._read_alike = _declarations(live.program) == _declarations(draft.program)
        self._tables = [
            {row.name: table.name for table in each.program.tables for row in table.rules}
            for each in self._rulesets
        ]
        self._asked_host = False
        self._unanswered = ""

    def run(self, read: Callable[[Any], Case], items: Iterable[Any]) -> tuple[Tally, list[Changed]]:
        tally, changed = Tally(), []
        amounts: list[Amounts] = [defaultdict(list) for _ in ("live", "draft", "both")]
        for item in items:
            try:
                live, draft = self.decisions(case := read(item))
            except Incomparable as reason:
                count_each(tally.skipped, [str(reason)])
                continue
            if live is draft:
                self._comparer.collect(draft, amounts[2])
            elif not (live.error or draft.error):
                self._comparer.collect(live, amounts[0])
                self._comparer.collect(draft, amounts[1])
            differences, rules = self._note(tally, live, draft)
            if differences:
                keys = {*(key_of(each.output) for each in differences), *(f"rule:{name}" for name in rules)}
                kept = b"" if isinstance(item, Recorded) and not self._asked_host else pack_case(case)
                first = _encode(differences[:DIFFERENCES_KEPT])
                changed.append(Changed(item.number, "".join(map(mark, keys)), first, len(differences), kept))
            elif not tally.first_failure and (failure := draft.failure):
                tally.first_failure = item.number, failure
        tally.note_totals(*amounts)
        return tally, changed

    def decisions(self, case: Case) -> tuple[Decision, Decision]:
        self._asked_host, self._unanswered = False, ""
        draft = self._decide(1, case)
        # Most cases come out to the byte as they were recorded, which spares running the live version.
        as_recorded = (
            case.live_result and self._read_alike and bytes(result_json(draft.result)) == case.live_result
        )
        live = draft if as_recorded else self._decide(0, case)
        if self._unanswered:
            raise Incomparable(f"neither a record nor the server has an answer from {self._unanswered}")
        return live, draft

    def differences(self, live: Decision, draft: Decision) -> list[Difference]:
        return [] if live is draft else self._comparer.differences(live, draft)

    def _note(self, tally: Tally, live: Decision, draft: Decision) -> tuple[list[Difference], set[str]]:
        live_tables, draft_tables = self._tables
        fired_live = {live_tables.get(name, name) for name in live.fired}
        fired_draft = {draft_tables.get(name, name) for name in draft.fired}
        count_each(tally.fired_live, fired_live)
        count_each(tally.fired_draft, fired_draft)
        if not (differences := self.differences(live, draft)):
            tally.same += 1
            tally.always_failing += bool(draft.error)
            return [], set()
        # After a failure the other rules had no chance.
        rules = set() if live.error or draft.error else fired_live ^ fired_draft
        for each in differences:
            rules.update(
                tables.get(name, name) for name, tables in zip(each.rules, self._tables, strict=True) if name
            )
        tally.newly_failing += bool(draft.error)
        tally.note_change(differences, rules)
        return differences, rules

    def _decide(self, side: int, case: Case) -> Decision:
        ruleset, given = self._rulesets[side], case.given[side]
        if isinstance(given, InputError):
            return Decision.failed(given)
        if signatures := ruleset.program.functions:
            recorded = stand_ins(ruleset.program, case.answers)
            ruleset = ruleset.with_host(
                {
                    name: partial(self._answer, case, signatures[name], known)
                    for name, known in recorded.items()
                }
            )
        return decide(ruleset, given, case.clock, self._limits)

    def _answer(
        self, case: Case, signature: Signature, recorded: Callable[..., object], *given: object
    ) -> object:
        try:
            return recorded(*given)
        except UnansweredError:
            if signature.name not in self._host:
                self._unanswered = signature.name
                raise
        self._asked_host = True
        key = fingerprint(given)
        answer = converter(signature.result or Scalar.TEXT)(self._host[signature.name](*given))
        case.answers.setdefault(signature.name, {})[key] = [answer]
        return answer


def _declarations(program: Program) -> object:
    """All that decides which facts and members a result holds."""
    return program.namespaces, [
        (each.name, each.kind, each.path, str(each.parent), each.members)
        for each in (program.values, *program.types.values())
    ]
