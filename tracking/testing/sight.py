"""A saved test as one person may see it. Whatever shows a test reads it through here."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from django.contrib.auth.models import User
from msgspec.structs import replace

from composer.models import Ruleset, Source
from composer.services.errors import Refused
from engine.errors import InputError
from engine.facts.files import read_facts
from engine.testing.calls import Call, call_text, read_call
from engine.testing.judging import Check, Verdict
from engine.testing.model import Answer, SavedTest, as_fact
from engine.testing.places import read_place
from engine.tracing.phrases import MASKED
from engine.tracing.redaction import HIDDEN_ERROR
from tracking.testing.models import StoredTest
from tracking.testing.results import Results
from tracking.veils import Veil

HIDDEN_FAULT = "It cannot be compared. The reason is hidden, because it may quote a sensitive value."


class Sight:
    """Only a test that was made from a run is masked: what people type in is theirs to share."""

    def __init__(self, row: StoredTest, results: Results, veil_over: Callable[..., Veil]) -> None:
        self.row, self._test = row, row.test
        self._verdict = results.verdicts.get(row.name)
        self._veil_over = veil_over

    @property
    def veil(self) -> Veil | None:
        return (self._veil_over(*self.row.sources.all()) or None) if self._test.recorded else None

    @property
    def state(self) -> str:
        if self._verdict is None:
            return "skipped" if self._test.skip else "not run"
        return "passed" if self._verdict.passed else "failed"

    @property
    def test(self) -> SavedTest:
        test, expect = self._test, self._test.expect
        if not (veil := self.veil):
            return test
        calls = expect.calls and [call_text(_call(veil, read_call(text))) for text in expect.calls]
        values = {place: veil.value(_member(place), value) for place, value in expect.values.items()}
        return replace(
            test,
            facts=[_fact(veil, given, self.row.refused) for given in test.facts],
            answers=[_answer(veil, answer) for answer in test.answers],
            expect=replace(expect, values=values, calls=calls, error=expect.error and HIDDEN_ERROR),
        )

    @property
    def checks(self) -> list[Check]:
        """The failing ones first."""
        if not (verdict := self._verdict):
            return []
        checks = sorted(verdict.checks, key=lambda check: check.passed)
        return [_check(veil, check, verdict) for check in checks] if (veil := self.veil) else checks

    @property
    def failures(self) -> list[str]:
        return [str(check) for check in self.checks if not check.passed] if self.state == "failed" else []

    def unveiled(self, edited: SavedTest) -> SavedTest:
        """Puts back what this person could not see. They may not change it, or they could guess at it."""
        if not (veil := self.veil):
            return edited
        real, seen, wanted = self._test, self.test, edited.expect
        changed = {
            "facts": edited.facts != seen.facts,
            "answers": edited.answers != seen.answers,
            "calls": wanted.calls not in (None, seen.expect.calls),
            "error": wanted.error not in ("", seen.expect.error),
        }
        values = dict(wanted.values)
        for place in values:
            if veil.covers(_member(place)):
                changed[place] = (place, values[place]) not in seen.expect.values.items()
                values[place] = real.expect.values.get(place)
        if part := next((name for name, differs in changed.items() if differs), None):
            raise Refused(f"Only someone who may see sensitive values can change this test's {part}.")
        calls = None if wanted.calls is None else real.expect.calls
        expect = replace(wanted, values=values, calls=calls, error=wanted.error and real.expect.error)
        return replace(edited, recorded=True, facts=real.facts, answers=real.answers, expect=expect)


def sights(user: User, ruleset: Ruleset, rows: Sequence[StoredTest], results: Results) -> list[Sight]:
    draft = [] if results.problems else [results.source]
    veil_over = cache(partial(_veil, user, ruleset, draft))
    return [Sight(row, results, veil_over) for row in rows]


def _veil(user: User, ruleset: Ruleset, draft: list[Source], *sources: Source) -> Veil:
    return Veil(user, ruleset, [*draft, *sources])


def _member(place: str) -> str:
    return read_place(place).member


def _fact(veil: Veil, given: dict[str, Any] | str, refused: bool) -> dict[str, Any] | str:
    try:
        return as_fact(
            veil.input(read_facts(given, "") if isinstance(given, str) else given, refused=refused)
        )
    except InputError:
        return MASKED


def _call(veil: Veil, call: Call) -> Call:
    return veil.call(call) if "args" in call else call


def _answer(veil: Veil, answer: Answer) -> Answer:
    args = answer.args and veil.call({"action": answer.function, "args": answer.args})["args"]
    return replace(answer, args=args, returns=veil.answer(answer.function, answer.returns))


def _check(veil: Veil, check: Check, verdict: Verdict) -> Check:
    match check.kind:
        case "value" if veil.covers(member := _member(check.subject)):
            expected, actual = veil.value(member, check.expected), veil.value(member, check.actual)
            return replace(check, expected=expected, actual=actual, fault=check.fault and HIDDEN_FAULT)
        case "call":
            expected, actual = (call and _call(veil, call) for call in (check.expected, check.actual))
            return replace(check, expected=expected, actual=actual)
        case "error":
            actual = veil.error(verdict.failure) if verdict.failure else ""
            return replace(check, expected=check.expected and HIDDEN_ERROR, actual=actual)
    return check
