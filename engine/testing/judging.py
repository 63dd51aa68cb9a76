"""Runs saved tests. No ACTION is performed, since the rules are given FUNCTIONs alone."""

from collections.abc import Iterator
from time import perf_counter
from typing import Any, Literal

from msgspec import Struct

from engine.analysis.decision import Decision, Failure, decide
from engine.analysis.needs import Needs
from engine.errors import InputError, did_you_mean
from engine.executor.limits import Limits
from engine.facts.convert import Unfit, converter, plain
from engine.ruleset import Ruleset
from engine.testing.answers import Functions, answering
from engine.testing.calls import Call, call_text, read_call
from engine.testing.findings import Findings
from engine.testing.model import Expectations, SavedTest
from engine.testing.places import read_place
from engine.tracing.phrases import show
from engine.wording import counted

MOST_SURPLUS_CALLS = 20


class Check(Struct, frozen=True):
    """One expectation beside what happened. `fault` says why the two could not be compared."""

    kind: Literal["value", "rule", "call", "error"]
    subject: str
    expected: Any
    actual: Any
    passed: bool
    fault: str = ""

    def __str__(self) -> str:
        match self.kind:
            case _ if self.fault:
                return f"{self.subject}: {self.fault}"
            case "value":
                return f"{self.subject} is {show(self.actual)}, not {show(self.expected)}."
            case "rule":
                return f'"{self.subject}" {"fired, but should not" if self.actual else "did not fire"}.'
            case "call" if self.actual:
                return f"{call_text(self.actual)} was called, but is not expected."
            case "call":
                return f"{call_text(self.expected)} was not called."
            case "error" if not self.actual:
                return f"The run ended well, but should fail with {show(self.expected)}."
            case "error":
                instead = f"\nIt should fail with {show(self.expected)}." if self.expected else ""
                return f"The run failed: {self.actual}{instead}"


class Verdict(Struct, frozen=True):
    name: str
    checks: list[Check]
    # The expectations that this run would have met.
    found: Expectations
    fired: frozenset[str]
    seconds: float
    failure: Failure | None

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if not check.passed]

    @property
    def passed(self) -> bool:
        return not self.failures


class Judge:
    def __init__(self, ruleset: Ruleset, host: Functions, limits: Limits | None = None) -> None:
        self._ruleset, self._limits = ruleset, limits
        self._program = program = ruleset.program
        self._host = {name: host[name] for name in program.functions if name in host}
        self._needs = Needs(program)
        self._table_of = {row.name: table.name for table in program.tables for row in table.rules}
        self._names = {rule.name for rule in program.rules} | {table.name for table in program.tables}

    def verdict(self, test: SavedTest) -> Verdict:
        start = perf_counter()
        ruleset = self._ruleset.with_host(functions=answering(test.answers, self._host))
        try:
            decision = decide(ruleset, test.inputs(), test.now, self._limits)
        except InputError as error:
            decision = Decision.failed(error)
        findings = Findings(self._program, decision)
        return Verdict(
            test.name,
            list(self._checks(test.expect, findings)),
            findings.written_down(self._needs, self._table_of),
            frozenset(decision.fired),
            perf_counter() - start,
            decision.failure,
        )

    def _checks(self, expect: Expectations, findings: Findings) -> Iterator[Check]:
        decision = findings.decision
        if decision.error or expect.error:
            message = str(decision.error or "")
            yield Check(
                "error", "Error", expect.error, message, bool(expect.error) and expect.error in message
            )
        if not decision.error:
            yield from (self._value(place, value, findings) for place, value in expect.values.items())
        if expect.error or not decision.error:
            fired = {*decision.fired, *map(self._table_of.get, decision.fired)}
            yield from (self._rule(name, True, name in fired) for name in expect.fired)
            yield from (self._rule(name, False, name in fired) for name in expect.not_fired)
        if expect.calls is not None and not decision.error:
            yield from _calls(list(map(read_call, expect.calls)), decision.calls)

    def _value(self, text: str, expected: object, findings: Findings) -> Check:
        try:
            place = read_place(text)
            wanted = converter(place.type_in(self._program.values, self._program.types))(expected)
        except (InputError, Unfit) as fault:
            return Check("value", text, expected, None, False, str(fault))
        facts, position = findings.facts[place.type_name], place.position or 1
        if not place.member:
            return Check("value", text, expected, len(facts), wanted == len(facts))
        if position > len(facts) or (len(facts) > 1 and not place.position):
            advice = f" Say which, as in {place._replace(position=1)}." if position <= len(facts) else ""
            left = f"The run left {counted(len(facts), f'{place.type_name} fact')}.{advice}"
            return Check("value", text, expected, None, False, left)
        actual = facts[position - 1].members[place.member]
        return Check("value", text, plain(wanted), plain(actual), wanted == actual)

    def _rule(self, name: str, expected: bool, actual: bool) -> Check:
        if name not in self._names:
            fault = f"There is no such rule or table.{did_you_mean(name, self._names)}"
            return Check("rule", name, expected, False, False, fault)
        return Check("rule", name, expected, actual, expected == actual)


def _calls(expected: list[Call], made: list[Call]) -> Iterator[Check]:
    """Those with arguments pick first, so that a bare name cannot take the call that they need."""
    left = made.copy()
    for call in sorted(expected, key=lambda call: "args" not in call):
        found = next((each for each in left if each | call == each), None)
        if found:
            left.remove(found)
        yield Check("call", call["action"], call, found, found is not None)
    yield from (Check("call", call["action"], None, call, False) for call in left[:MOST_SURPLUS_CALLS])
