"""The answer to why something did not fire."""

from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct

from engine.analysis.checks import Check
from engine.tracing.events import Facts

MARKS = {True: "✓", False: "✗", None: "?"}


class Cause(StrEnum):
    FIRED = "fired"
    DISABLED = "disabled"
    NO_FACT = "no-fact"
    NEVER_TOGETHER = "never-together"
    REMOVED = "removed"
    GROUP = "group"
    WAITING = "waiting"
    UNPUBLISHED = "unpublished"
    MISSING_VALUE = "missing-value"
    TEST_FAILED = "test-failed"
    UNSEEN = "unseen"
    NO_ROW = "no-row"
    OTHER_ROW = "other-row"


class Reason(Struct, frozen=True):
    """`step` is the firing to look at. `suppliers` are unfired rules that could have made up the lack."""

    cause: Cause
    sentence: str
    step: int | None = None
    suppliers: list[str] = []


class Candidate(Struct, frozen=True):
    facts: Facts
    label: str
    step: int
    checks: list[Check]


class WhyNot(Struct, frozen=True):
    rule: str
    reasons: list[Reason]
    candidates: list[Candidate] = []
    # Where the answer rests on less than the whole run.
    caveat: str = ""
    # Where the question is about a table or a row: the table, and the numbers of the rows in the answer.
    table: str = ""
    rows: list[int] = []
    # The one fact that the answer is about, if any.
    subject: str = ""

    @property
    def fired(self) -> bool:
        return self.reasons[0].cause is Cause.FIRED

    def lines(self) -> Iterator[str]:
        noun = "Table" if self.table == self.rule else "Rule"
        verdict = f" did not fire{self.subject and ' for '}{self.subject}."
        yield f'{noun} "{self.rule}"' + ("" if self.fired else verdict)
        for reason in self.reasons:
            yield f"  {reason.sentence}"
            for supplier in reason.suppliers:
                yield f'    "{supplier}" could have changed that, but did not fire either.'
        for candidate in self.candidates:
            yield f"  {candidate.label}:"
            yield from _check_lines(candidate.checks, "    ")
        if self.caveat:
            yield f"  {self.caveat}"


def _check_lines(checks: list[Check], indent: str) -> Iterator[str]:
    for one in checks:
        yield f"{indent}{MARKS[one.result]} {one.test}{one.working and ': '}{one.working}"
        yield from _check_lines(one.parts, indent + "  ")
