"""What a run decided, by type and member, so that JSON, XML and objects compare alike."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct

from engine.batch.outputs import Onlooker
from engine.errors import InputError, RunError
from engine.executor.interceptor import Activity, FactView
from engine.executor.limits import Limits
from engine.executor.result import Result
from engine.facts.files import Input
from engine.language.program import Rule
from engine.ruleset import Ruleset
from engine.tracing.events import VALUES


class FinalFact(Struct, gc=False):
    """A fact as the run left it. The VALUEs are one, with the number 0 and no type name."""

    number: int
    type_name: str
    members: dict[str, Any]
    made: bool = False
    gone: bool = False


class Failure(Struct, frozen=True):
    """An error with what it takes to mask it. `refused` means that the input did not fit."""

    message: str
    rule: str | None
    refused: bool


class Decision(Struct):
    """A failed run has an `error`, and neither a result nor facts."""

    result: Result | None
    error: InputError | RunError | None
    facts: list[FinalFact]
    fired: list[str]
    # The last rule to set a member of a numbered fact; under "", the last to assert or retract that fact.
    writers: dict[tuple[int, str], str]
    # The rule behind each of the calls.
    callers: list[str]

    @classmethod
    def failed(cls, error: InputError | RunError, fired: Sequence[str] = ()) -> Decision:
        return cls(None, error, [], list(fired), {}, [])

    @property
    def failure(self) -> Failure | None:
        if isinstance(self.error, RunError):
            return Failure(str(self.error), self.error.rule, False)
        return Failure(str(self.error), None, True) if self.error else None

    @property
    def calls(self) -> list[dict[str, Any]]:
        return self.result.calls if self.result else []


class _Watcher(Onlooker):
    def __init__(self) -> None:
        super().__init__()
        self.fired: list[str] = []
        self.writers: dict[tuple[int, str], str] = {}
        self.callers: list[str] = []

    def rule_fired(self, rule: Rule, facts: Sequence[FactView]) -> None:
        self.fired.append(rule.name)

    def assigned(self, fact: FactView | None, member: str, old: object, new: object) -> None:
        super().assigned(fact, member, old, new)
        self.writers[fact.number if fact else VALUES, member] = self.fired[-1]

    def fact_activity(self, activity: Activity, fact: FactView, members: Sequence[str]) -> None:
        super().fact_activity(activity, fact, members)
        if self.fired and activity != "update":
            self.writers[fact.number, ""] = self.fired[-1]

    def action_called(self, name: str, arguments: Sequence[object]) -> None:
        self.callers.append(self.fired[-1])


def decide(
    ruleset: Ruleset, inputs: Sequence[Input], now: datetime | None, limits: Limits | None
) -> Decision:
    seen = _Watcher()
    try:
        result = ruleset.run(*inputs, interceptor=seen, now=now, limits=limits)
    except (InputError, RunError) as error:
        return Decision.failed(error, seen.fired)
    values = {name: tuple(value) if isinstance(value, list) else value for name, value in seen.values.items()}
    facts = [FinalFact(VALUES, "", values)]
    for number, fact in seen.facts.items():
        made, gone = number > seen.given, number in seen.gone
        if not (made and gone):
            facts.append(FinalFact(number, fact.type_name, fact.members(), made, gone))
    return Decision(result, None, facts, seen.fired, seen.writers, seen.callers)
