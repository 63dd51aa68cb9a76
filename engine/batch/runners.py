"""Runs a ruleset once for each row or line. A bad one gets an error in place of its outputs."""

from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from msgspec import Struct

from engine.analysis.needs import Needs
from engine.batch.columns import type_for
from engine.batch.lines import Line, inputs_in
from engine.batch.outputs import Onlooker, Outputs
from engine.batch.rows import RowReader, columns_for
from engine.errors import InputError, RunError
from engine.executor.limits import Limits
from engine.facts.files import Input, dump_json
from engine.facts.sheets.reading import Row
from engine.ruleset import Ruleset


class Plan(Struct, frozen=True, kw_only=True):
    """Enough for another process to run rows. `load` gives the rules, and the facts that every row sees."""

    load: Callable[[], tuple[Ruleset, list[Input]]]
    file_name: str
    now: datetime
    type_name: str | None = None
    limits: Limits | None = None
    # None for JSON Lines.
    header: list[str] | None = None
    # Whether the given numbers and dates go back as such, and not as the text that they came in.
    typed: bool = False


class Done(NamedTuple):
    """`output` is a row's cells, or a line of JSON."""

    number: int
    output: Any
    error: str


class SheetRunner:
    def __init__(self, plan: Plan, ruleset: Ruleset, shared: list[Input]) -> None:
        self._plan, self._ruleset, self._shared = plan, ruleset, shared
        program = ruleset.program
        columns = columns_for(Needs(program), plan.header or [], plan.file_name, plan.type_name)
        self._reader = RowReader(columns)
        acts = bool(program.actions) or any(each.methods for each in program.types.values())
        self.outputs = Outputs(columns, acts)

    def run(self, row: Row) -> Done:
        plan, onlooker = self._plan, Onlooker()
        cells: list[object] = [*row.cells]
        try:
            values = self._reader.values(row)
            if plan.typed:
                for place, value in values.items():
                    cells[place] = value if isinstance(value, int | Decimal | date) else cells[place]
            inputs = [*self._reader.inputs(values), *self._shared]
            result = self._ruleset.run(*inputs, interceptor=onlooker, now=plan.now, limits=plan.limits)
        except (InputError, RunError) as error:
            return Done(row.number, cells + self.outputs.of_error(str(error)), str(error))
        return Done(row.number, cells + self.outputs.of_run(result, onlooker), "")


class LineRunner:
    def __init__(self, plan: Plan, ruleset: Ruleset, shared: list[Input]) -> None:
        self._plan, self._ruleset, self._shared = plan, ruleset, shared
        self._type = type_for(Needs(ruleset.program), plan.file_name, plan.type_name)

    def run(self, line: Line) -> Done:
        plan = self._plan
        try:
            inputs = [*inputs_in(line, self._type), *self._shared]
            result = self._ruleset.run(*inputs, now=plan.now, limits=plan.limits)
            if plan.limits is None:
                result.check_size()
        except (InputError, RunError) as error:
            return Done(line.number, dump_json({"line": line.number, "error": str(error)}), str(error))
        return Done(line.number, dump_json({"line": line.number} | result.as_dict()), "")


type Runner = SheetRunner | LineRunner


def runner_for(plan: Plan, loaded: tuple[Ruleset, list[Input]]) -> Runner:
    return (LineRunner if plan.header is None else SheetRunner)(plan, *loaded)


def chunk_runner(plan: Plan) -> Callable[[list[Any]], list[Done]]:
    run = runner_for(plan, plan.load()).run
    return lambda rows: list(map(run, rows))
