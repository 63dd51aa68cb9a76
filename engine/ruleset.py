"""A compiled ruleset: the engine's front door."""

from collections.abc import Callable, Iterable
from copy import copy
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, Self

from engine.errors import InputError
from engine.executor.agenda import check_limits, fire
from engine.executor.host import Host, Named
from engine.executor.interceptor import Interceptor
from engine.executor.limits import Guard, Limits
from engine.executor.result import Result, result_of
from engine.facts.convert import Unfit
from engine.facts.intake import clock_reading, take_inputs
from engine.language.checker import check
from engine.language.parser import parse
from engine.language.program import Program
from engine.language.sharing import link
from engine.language.shelf import Shelf
from engine.rule_files import rule_text, vocabularies_for
from engine.session import Session
from engine.translator.census import Census
from engine.translator.machine import Machine
from engine.translator.plans import Mode

MODES_KEPT = 16

type Functions = Named[Callable[..., Any]]
type Classes = Named[type]


class Ruleset:
    """Compiled once for each way in which it is used, and safe to share between threads."""

    def __init__(self, program: Program, functions: Functions = (), classes: Classes = ()) -> None:
        self.program = program
        self._host = Host(functions, classes)
        self._census = Census(program.rules)
        self._translate = lru_cache(MODES_KEPT)(lambda *mode: Machine(program, Mode(*mode)))
        self._plain: Machine | None = None

    @staticmethod
    def parse(
        text: str, functions: Functions = (), classes: Classes = (), *, vocabularies: Iterable[str] = ()
    ) -> Ruleset:
        """The rulesets parsed last are kept, so the same text is not compiled twice."""
        return _compiled(text, *vocabularies).with_host(functions, classes)

    @staticmethod
    def load(
        path: str | PathLike[str],
        functions: Functions = (),
        classes: Classes = (),
        *,
        name: str | None = None,
    ) -> Ruleset:
        """Reads rule text or BRL. `name` picks among the rulesets of a BRL file."""
        text = rule_text(Path(path), name)
        return Ruleset.parse(text, functions, classes, vocabularies=vocabularies_for(text, Path(path)))

    def with_host(self, functions: Functions = (), classes: Classes = ()) -> Self:
        """The same compiled rules with other functions and classes."""
        twin = copy(self)
        twin._host = Host(functions, classes)
        return twin

    def run(
        self,
        *inputs: object,
        interceptor: Interceptor | None = None,
        now: object = None,
        limits: Limits | None = None,
    ) -> Result:
        machine = self._plain
        if machine is None or interceptor is not None or limits is not None:
            machine = self._machine(interceptor, limited=limits is not None, inputs=inputs)
        s = machine.new_state(self._host, interceptor)
        if limits is not None:
            s.guard, s.ticks = Guard(limits), 0
        values = take_inputs(machine, s, inputs)
        if now is not None or machine.values.clock:
            s.now = clock_reading(now)
        if machine.has_values:
            try:
                machine.load_values(s, values)
            except Unfit as cause:
                raise InputError(str(cause)) from None
        if interceptor is not None:
            interceptor.values_given(s.values.members())
        given = s.count
        fire(s, self.program.firing_limit, given)
        result = result_of(s, given)
        if limits is not None:
            check_limits(s)
            if limits.megabytes is not None:
                # Writing it out, storing and sending it each make a copy.
                result.check_size(max(1, limits.megabytes // 4))
        return result

    def prepare(
        self, *inputs: object, interceptor: Interceptor | None = None, limits: Limits | None = None
    ) -> None:
        """Compiles now what `run` with the same arguments would compile first."""
        self._machine(interceptor, limited=limits is not None, inputs=inputs)

    def session(self, interceptor: Interceptor | None = None) -> Session:
        return Session(self._machine(interceptor, hosted=True), self._host, interceptor)

    def _machine(
        self,
        interceptor: Interceptor | None,
        *,
        hosted: bool = False,
        limited: bool = False,
        inputs: Iterable[object] = (),
    ) -> Machine:
        traced, watching = interceptor is not None, interceptor is not None and interceptor.watches_matching
        counts = self._census.take(inputs) if self._census.keys else ()
        machine = self._translate(traced, watching, hosted, limited, counts)
        if not (traced or hosted or limited or self._census.keys):
            self._plain = machine
        return machine


@lru_cache(maxsize=8)
def _compiled(text: str, *vocabularies: str) -> Ruleset:
    return Ruleset(check(link(parse(text), Shelf(vocabularies))))
