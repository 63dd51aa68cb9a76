"""A compiled ruleset: the engine's front door."""

from collections.abc import Callable
from copy import copy
from os import PathLike
from pathlib import Path
from typing import Any, Self

from engine.errors import InputError
from engine.executor.agenda import fire
from engine.executor.host import Host, Named
from engine.executor.interceptor import Interceptor
from engine.executor.limits import Guard, Limits
from engine.executor.result import Result, result_of
from engine.facts.convert import Unfit
from engine.facts.intake import clock_reading, take_inputs
from engine.language.checker import check_text
from engine.language.program import Program
from engine.session import Session
from engine.translator.machine import Machine
from engine.translator.network import Mode

type Functions = Named[Callable[..., Any]]
type Classes = Named[type]


class Ruleset:
    """Compiled once for each way in which it is used, and safe to share between threads."""

    def __init__(self, program: Program, functions: Functions = (), classes: Classes = ()) -> None:
        self.program = program
        self._host = Host(functions, classes)
        self._machines: dict[Mode, Machine] = {}
        self._plain: Machine | None = None

    @classmethod
    def parse(cls, text: str, functions: Functions = (), classes: Classes = ()) -> Self:
        return cls(check_text(text), functions, classes)

    @classmethod
    def load(cls, path: str | PathLike[str], functions: Functions = (), classes: Classes = ()) -> Self:
        return cls.parse(Path(path).read_text(encoding="utf-8-sig"), functions, classes)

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
            machine = self._machine(interceptor, limited=limits is not None)
        s = machine.new_state(self._host, interceptor)
        if limits is not None:
            s.guard, s.ticks = Guard(limits), 0
        values = take_inputs(machine, s, inputs)
        if now is not None or machine.values.clock:
            s.now = clock_reading(now)
        try:
            machine.load_values(s, values)
        except Unfit as cause:
            raise InputError(str(cause)) from None
        if interceptor is not None:
            interceptor.values_given(s.values.members())
        given = s.count
        fire(s, self.program.firing_limit, given)
        if limits is not None:
            s.guard.check(s.count)
        return result_of(s, given)

    def session(self, interceptor: Interceptor | None = None) -> Session:
        return Session(self._machine(interceptor, hosted=True), self._host, interceptor)

    def _machine(
        self, interceptor: Interceptor | None, *, hosted: bool = False, limited: bool = False
    ) -> Machine:
        mode = Mode(
            interceptor is not None, interceptor is not None and interceptor.watches_matching, hosted, limited
        )
        if mode not in self._machines:
            self._machines.setdefault(mode, Machine(self.program, mode))
        self._plain = self._machines.get(Mode())
        return self._machines[mode]
