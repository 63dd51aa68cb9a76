"""Expressions and constructors as trees, and their values."""

import operator
from collections.abc import Callable, Iterator, Mapping
from time import thread_time
from typing import Any

from msgspec import Struct

from engine.flows.data import KIB, encode, is_number, kind_of, same, shared
from engine.flows.functions import Function, Unfit, array_contains
from engine.flows.hints import Hints

# What the expressions of one step may handle in all, in bytes, which bounds their memory.
MAX_HANDLED = 128 * KIB * KIB
MAX_CPU_SECONDS = 5

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Scope:
    """The variables of one step. It notes which globals are read."""

    def __init__(self, variable: Callable[[str], Any], store: Mapping[str, bytes]) -> None:
        self.variable = variable
        self.store = store
        self.read: dict[str, None] = {}
        self.handled = 0
        self.deadline = thread_time() + MAX_CPU_SECONDS

    def globals(self, key: str | None) -> dict[str, Any]:
        """The part of the store that holds this key, or all of it."""
        keys = list(self.store) if key is None else [key] if key in self.store else []
        self.read |= dict.fromkeys(keys)
        return {each: shared(self.store[each]) for each in keys}

    def counted(self, value: Any) -> Any:
        if isinstance(value, str | list | dict):
            self.handled += len(value if isinstance(value, str) else encode(value))
            if self.handled > MAX_HANDLED:
                raise Unfit(f"one state's expressions may handle at most {MAX_HANDLED // KIB**2} MiB")
        if thread_time() > self.deadline:
            raise Unfit(f"one state's expressions may compute for at most {MAX_CPU_SECONDS} seconds")
        return value


class Expression(Struct, frozen=True):
    def value_in(self, scope: Scope) -> Any:
        raise NotImplementedError


class Literal(Expression, frozen=True):
    value: Any

    def value_in(self, scope: Scope) -> Any:
        return self.value


class Array(Expression, frozen=True):
    items: tuple[Expression, ...]

    def value_in(self, scope: Scope) -> Any:
        return [item.value_in(scope) for item in self.items]


class Object(Expression, frozen=True):
    members: dict[str, Expression]

    def value_in(self, scope: Scope) -> Any:
        return {key: member.value_in(scope) for key, member in self.members.items()}


class Variable(Expression, frozen=True):
    name: str

    def value_in(self, scope: Scope) -> Any:
        return scope.variable(self.name)


class Globals(Expression, frozen=True):
    """`$Global`, narrowed to one key where the expression around it needs no more."""

    key: str | None = None
    # The key is only looked for, so that its absence is no mistake.
    optional: bool = False

    def value_in(self, scope: Scope) -> Any:
        return scope.globals(self.key)


class Path(Expression, frozen=True):
    start: Expression
    steps: tuple[Expression, ...]
    text: str

    def value_in(self, scope: Scope) -> Any:
        value = self.start.value_in(scope)
        for step in self.steps:
            key = step.value_in(scope)
            if (type(key) is str and isinstance(value, dict) and key in value) or (
                type(key) is int and isinstance(value, list) and 0 <= key < len(value)
            ):
                value = value[key]  # type: ignore[index]
            else:
                raise Unfit(f"{self.text} leads nowhere: {self._why_not(value, key, scope)}")
        return scope.counted(value)

    def _why_not(self, value: Any, key: Any, scope: Scope) -> str:
        if isinstance(value, dict) and isinstance(key, str):
            keys = scope.store if isinstance(self.start, Globals) and not value else value
            return f'there is no key "{key}".' + Hints().sentence(key, keys)
        if isinstance(value, list) and type(key) is int:
            return f"there is no [{key}] in an array of {len(value)}"
        return f"{kind_of(value)} has no {encode(key).decode()}"


class Call(Expression, frozen=True):
    function: Function
    arguments: tuple[Expression, ...]

    def value_in(self, scope: Scope) -> Any:
        return scope.counted(self.function([argument.value_in(scope) for argument in self.arguments]))


class Not(Expression, frozen=True):
    operand: Expression

    def value_in(self, scope: Scope) -> Any:
        return not truth(self.operand.value_in(scope))


class Negative(Expression, frozen=True):
    operand: Expression

    def value_in(self, scope: Scope) -> Any:
        value = self.operand.value_in(scope)
        if not is_number(value):
            raise Unfit(f"- needs a number, not {kind_of(value)}")
        return -value if isinstance(value, int) else value.copy_negate()


class Logic(Expression, frozen=True):
    """A run of && or of ||, which stops as soon as its value is known."""

    combine: Callable[[Iterator[bool]], bool]
    operands: tuple[Expression, ...]

    def value_in(self, scope: Scope) -> Any:
        return self.combine(truth(operand.value_in(scope)) for operand in self.operands)


class Comparison(Expression, frozen=True):
    sign: str
    left: Expression
    right: Expression

    def value_in(self, scope: Scope) -> Any:
        left, right = self.left.value_in(scope), self.right.value_in(scope)
        if self.sign in ("==", "!="):
            return same(left, right) == (self.sign == "==")
        if self.sign == "in":
            if isinstance(right, list):
                return array_contains(right, left)
            if isinstance(right, dict | str) and isinstance(left, str):
                return left in right
        elif (is_number(left) and is_number(right)) or (isinstance(left, str) and isinstance(right, str)):
            return _ORDERS[self.sign](left, right)
        raise Unfit(f"{self.sign} cannot compare {kind_of(left)} with {kind_of(right)}")


def truth(value: object) -> bool:
    if not isinstance(value, bool):
        raise Unfit(f"true or false is needed here, not {kind_of(value)}")
    return value
