"""Evaluates a state's expressions on the data that the state can see."""

from typing import Any

from engine.flows.data import MAX_CONTEXT, kind_of, number_in, shared, within
from engine.flows.definition import YEAR
from engine.flows.expressions import Expression, Scope, truth
from engine.flows.failure import Code, Failure
from engine.flows.functions import Unfit
from engine.flows.history import record
from engine.flows.ledger import Ledger
from engine.flows.position import Kind, Strand


class Evaluation:
    """Each global that it reads goes into the history, once."""

    def __init__(
        self, ledger: Ledger, strand: Strand, output: bytes = b"null", item: bytes = b"null"
    ) -> None:
        self.ledger, self.strand = ledger, strand
        self.name = ledger.flow.states[strand.state].name
        self.data = {"Input": bytes(strand.input), "Output": output, "Item": item}
        self.scope = Scope(self._variable, ledger.globals)
        self.recorded = 0

    def _variable(self, name: str) -> Any:
        if name != "Context":
            return shared(self.data[name])
        strand, progress = self.strand, self.ledger.progress
        return {
            "Execution": {"Name": progress.name, "Input": shared(progress.input)},
            "Current": {
                "Name": self.name,
                "Input": shared(self.data["Input"]),
                "Output": shared(self.data["Output"]),
                "Error": strand.error and {"Code": strand.error.code, "Detail": strand.error.detail},
                "RetryCount": sum(strand.retries),
                "TaskToken": strand.token or None,
            },
        }

    def value(self, expression: Expression, *, condition: bool = False) -> Any:
        try:
            value = expression.value_in(self.scope)
            return truth(value) if condition else value
        except Unfit as unfit:
            raise self.failure(str(unfit)) from None
        finally:
            for key in list(self.scope.read)[self.recorded :] if len(self.scope.read) > self.recorded else ():
                record(self.ledger, Kind.GLOBAL_READ, self.strand, key)
            self.recorded = len(self.scope.read)

    def context(self, constructor: Expression, name: str) -> bytes:
        what = f'What the {name} of "{self.name}" builds'
        return within(self.value(constructor), MAX_CONTEXT, Code.CONTEXT_TOO_LARGE, what)

    def seconds(self, expression: Expression, name: str) -> float:
        value = self.value(expression)
        if (number := number_in(value)) is None or not 0 <= number <= YEAR:
            found = kind_of(value) if number is None else number
            raise self.failure(f"{name} must be a number from 0 to {YEAR:,}, not {found}")
        return float(number)

    def failure(self, cause: str) -> Failure:
        return Failure(
            Code.EXPRESSION, f'In state "{self.name}": {cause}{"" if cause.endswith((".", "?")) else "."}'
        )
