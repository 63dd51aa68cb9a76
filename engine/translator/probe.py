"""Evaluates one expression on copies of facts, as a condition would. Explanations are built on it."""

from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from engine.errors import LimitError
from engine.executor.host import Host, Named
from engine.executor.memory import Fact
from engine.executor.runtime import NAMES
from engine.facts.convert import plain
from engine.language import program as p
from engine.language.types import FactType
from engine.translator.expressions import Expressions, Value, name_of
from engine.translator.ranges import may_be_null, write_range
from engine.translator.source import Module, Source


class Snapshot(Fact):
    __slots__ = ("parent", "position", "type")

    def __init__(
        self,
        number: int,
        type: FactType,
        members: dict[str, object],
        parent: Snapshot | None = None,
        position: int | None = None,
    ) -> None:
        self.number = number
        self.type = type
        self.data = members
        self.parent = parent
        self.position = position

    @property
    def type_name(self) -> str:  # type: ignore[override]
        return self.type.name

    def members(self) -> dict[str, object]:
        return dict(self.data)

    def for_host(self) -> object:
        return {name: plain(value) for name, value in self.data.items()}


class _SnapshotReader(Expressions):
    def read(self, node: p.Read) -> Value:
        return Value(
            f"{name_of(node.variable)}.data.get({self.source.constant(node.member.name)})", nullable=True
        )

    def over_facts(self, node: p.Range) -> Value:
        wanted = self.source.constant(node.variable.type)
        with self.source.helper("s", *map(name_of, p.free_variables(node))) as call:
            facts = f"(fact for fact in s.memory if {wanted} in fact.type.lineage)"
            write_range(self, node, facts, list(node.where))
        return Value(call, nullable=may_be_null(node))


class Probe:
    def __init__(self, program: p.Program, functions: Named[Callable[..., Any]] = ()) -> None:
        self.program = program
        self._host = Host(functions)
        self._module = Module(NAMES)
        # By id, since equal nodes can differ in meaning (1 and true); holding the node keeps the id its own.
        self._compiled: dict[int, tuple[p.Expression, Callable[..., object]]] = {}

    def evaluate(
        self, node: p.Expression, bound: Mapping[int, Snapshot], memory: Sequence[Snapshot]
    ) -> object:
        """`bound` gives the facts by their variables' numbers; `memory` holds those that ranges can find."""
        if id(node) not in self._compiled:
            source = Source("s", "bound")
            for variable in p.free_variables(node):
                source.line(f"{name_of(variable)} = bound[{variable.number}]")
            source.line(f"return {_SnapshotReader(source).code(node)}")
            self._compiled[id(node)] = node, source.build(self._module)
        state = SimpleNamespace(host=self._host, interceptor=None, memory=memory)
        try:
            return self._compiled[id(node)][1](state, bound)
        except LimitError:
            return None
