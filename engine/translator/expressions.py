"""Turns expressions into Python, with the language's rules for null."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from typing import NamedTuple, Self

from engine.language import program as p
from engine.language.types import Scalar
from engine.translator.source import Source, tuple_of
from engine.values.text import MAX_TEXT, TEXT_BUILDERS

_DECIMAL_OPERATIONS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}
_COMPARISONS = {
    p.Operator.LESS: "{0} < {1}",
    p.Operator.AT_MOST: "{0} <= {1}",
    p.Operator.GREATER: "{0} > {1}",
    p.Operator.AT_LEAST: "{0} >= {1}",
    p.Operator.CONTAINS: "{1} in {0}",
    p.Operator.STARTS_WITH: "{0}.startswith({1})",
    p.Operator.ENDS_WITH: "{0}.endswith({1})",
    p.Operator.MATCHES: "matches({0}, {1})",
}


class Value(NamedTuple):
    """Null unless all `guards` are true, and then `code`, which can itself be null if `nullable`."""

    code: str
    guards: tuple[str, ...] = ()
    nullable: bool = False
    # Costs nothing to evaluate twice.
    plain: bool = False


type Leaf = Callable[[p.Expression], Value]


def name_of(variable: p.Variable) -> str:
    return f"v{variable.number}"


class Expressions(ABC):
    """`strict` is the rule for actions, where computing with null is an error and not null again."""

    def __init__(self, source: Source, *, strict: bool = False) -> None:
        self.source = source
        self.strict = strict

    @abstractmethod
    def read(self, node: p.Read) -> Value: ...

    @abstractmethod
    def over_facts(self, node: p.Range) -> Value: ...

    def tick(self, *, before_loop: bool = False) -> None:  # noqa: B027
        """Written before and inside each loop, to keep the run's limits."""

    def lenient(self) -> Self:
        twin = copy(self)
        twin.strict = False
        return twin

    def code(self, node: p.Expression) -> str:
        """An expression for the value, or None."""
        return self.flatten(self.value(node))

    def flatten(self, value: Value) -> str:
        return f"({value.code} if {' and '.join(value.guards)} else None)" if value.guards else value.code

    def solid(self, value: Value) -> Value:
        """The same value, with its own null moved into the guards."""
        if not value.nullable:
            return value
        if value.plain:
            return Value(value.code, (*value.guards, f"{value.code} is not None"), plain=True)
        name = self.source.temporary()
        return Value(name, (*value.guards, f"({name} := {value.code}) is not None"), plain=True)

    def holds(self, node: p.Expression, wanted: bool = True, leaf: Leaf | None = None) -> str:
        """An expression that is true when the test is `wanted`, so never when it is unknown."""
        if isinstance(node, p.Not):
            return self.holds(node.operand, not wanted, leaf)
        if isinstance(node, p.Logic):
            joint = " and " if (node.operator == "AND") == wanted else " or "
            return f"({joint.join([self.holds(operand, wanted, leaf) for operand in node.operands])})"
        value = (leaf or self.value)(node)
        return f"({' and '.join([*value.guards, value.code if wanted else f'{value.code} is False'])})"

    def value(self, node: p.Expression) -> Value:
        match node:
            case p.Read():
                return self.read(node)
            case p.Constant():
                return Value(self.source.constant(node.value), nullable=node.value is None, plain=True)
            case p.Compare():
                return self.compare(node, *self.sides(node))
            case p.Variable():
                return Value(name_of(node), plain=True)
            case p.Ancestor():
                # A fact of a type that extends a nested one can be without a parent.
                steps = [name_of(node.variable) + ".parent" * (level + 1) for level in range(node.levels)]
                return Value(f"({' and '.join(steps)})", nullable=True, plain=True)
            case p.Position():
                return Value(f"{name_of(node.variable)}.position", nullable=True, plain=True)
            case p.Items():
                return Value(tuple_of(map(self.code, node.items)))
            case p.Arithmetic():
                return self._arithmetic(node)
            case p.Builtin():
                return self._builtin(node)
            case p.Choice():
                test = self.holds(node.test)
                return Value(
                    f"({self.code(node.then)} if {test} else {self.code(node.otherwise)})", nullable=True
                )
            case p.Coalesce():
                name = self.source.temporary()
                tries = " or ".join(
                    [f"({name} := {self.code(option)}) is not None" for option in node.options]
                )
                return Value(name, (f"({tries})",), plain=True)
            case p.HostCall():
                return Value(
                    self.host_call(node, "call_method" if node.target else "call_function"), nullable=True
                )
            case p.Not():
                operand = self.solid(self.value(node.operand))
                return Value(f"(not {operand.code})", operand.guards)
            case p.Logic():
                return self._logic(node)
            case p.Range():
                return self.over_facts(node)

    def host_call(self, node: p.HostCall | p.Perform, function: str) -> str:
        target = f"{name_of(node.target)}, " if node.target else ""
        arguments = tuple_of(map(self.code, node.arguments))
        return f"{function}(s, {target}{self.source.constant(node.signature)}, {arguments})"

    def _required(self, value: Value, complaint: str) -> Value:
        value = self.solid(value)
        if self.strict and value.guards:
            failure = f"fail({self.source.constant(complaint)})"
            return Value(f"({value.code} if {' and '.join(value.guards)} else {failure})")
        return value

    def operand(self, node: p.Expression, whole: str) -> Value:
        complaint = f"{describe(node)} has no value, so {whole} cannot be worked out." if self.strict else ""
        return self._required(self.value(node), complaint)

    def _arithmetic(self, node: p.Arithmetic) -> Value:
        left, right = self.operand(node.left, node.text), self.operand(node.right, node.text)
        guards = left.guards
        if node.operator in ("/", "MOD") and not (isinstance(node.right, p.Constant) and node.right.value):
            divisor = Value(f"({right.code} or None)", right.guards, nullable=True)
            right = self._required(divisor, f"division by zero in {node.text}.")
        if node.operator == "MOD":
            code = f"remainder({left.code}, {right.code})"
        elif node.type is Scalar.INTEGER:
            code = f"({left.code} {node.operator} {right.code})"
        else:
            code = f"{_DECIMAL_OPERATIONS[node.operator]}({left.code}, {right.code})"
        return Value(code, guards + right.guards)

    def _builtin(self, node: p.Builtin) -> Value:
        arguments = [self.operand(argument, node.text) for argument in node.arguments]
        call = (
            f"{self.source.constant(node.function)}({', '.join([argument.code for argument in arguments])})"
        )
        value = Value(
            call, tuple(guard for argument in arguments for guard in argument.guards), nullable=True
        )
        cause = "has no answer for these values"
        if node.function in TEXT_BUILDERS:
            cause = f"would be longer than {MAX_TEXT:,} characters"
        return self._required(value, f"{node.text} {cause}.") if self.strict else value

    def _logic(self, node: p.Logic) -> Value:
        decisive = node.operator == "OR"
        names = [self.source.temporary() for _ in node.operands]
        tries = [
            f"({name} := {self.code(o)}) is {decisive}" for name, o in zip(names, node.operands, strict=True)
        ]
        rest = f"None if None in {tuple_of(names)} else {not decisive}"
        return Value(f"({decisive} if {' or '.join(tries)} else {rest})", nullable=True)

    def sides(self, node: p.Compare, *, keep: bool = False) -> tuple[Value, Value]:
        """With `keep`, both are evaluated first and can be named again.

        Host calls always are, so that watching a run does not change which calls it makes.
        """
        right = node.right
        if node.operator is p.Operator.IN and isinstance(right, p.Constant) and not keep and right.value:
            right = p.Constant(frozenset(right.value), right.type)  # type: ignore[call-overload]
        values = self.value(node.left), self.value(right)
        if not keep and not any(isinstance(part, p.HostCall) for part in p.walk(node)):
            return values
        first, second = self.source.temporary(), self.source.temporary()
        both = tuple_of(
            [f"({first} := {self.flatten(values[0])})", f"({second} := {self.flatten(values[1])})"]
        )
        return Value(first, (both,), nullable=True, plain=True), Value(second, nullable=True, plain=True)

    def compare(self, node: p.Compare, left: Value, right: Value) -> Value:
        left = self.solid(left)
        match node.operator:
            case p.Operator.IS_NULL:
                known = " and ".join(left.guards) or f"{left.code} is not None"
                return Value(f"({known})" if node.negated else f"(not ({known}))")
            case p.Operator.EQUAL:
                return self._two_valued(node, [*left.guards, *right.guards, f"{left.code} == {right.code}"])
            case p.Operator.IN:
                right = self.solid(right)
                return self._two_valued(node, [*left.guards, *right.guards, f"{left.code} in {right.code}"])
            case p.Operator.BETWEEN:
                ends = self.source.temporary()
                guards = (*left.guards, f"None not in ({ends} := {self.flatten(right)})")
                value = Value(f"({ends}[0] <= {left.code} <= {ends}[1])", guards)
            case _:
                right = self.solid(right)
                code = _COMPARISONS[node.operator].format(left.code, right.code)
                value = Value(f"({code})", left.guards + right.guards, node.operator is p.Operator.MATCHES)
        if node.negated:
            value = self.solid(value)
            return Value(f"(not {value.code})", value.guards)
        return value

    def _two_valued(self, node: p.Compare, parts: Sequence[str]) -> Value:
        joined = " and ".join(parts)
        return Value(f"(not ({joined}))" if node.negated else f"({joined})")


def describe(node: p.Expression) -> str:
    """An operand as an error message names it."""
    if isinstance(node, p.Read):
        return f"{node.variable.name}.{node.member.name}" if node.variable.number else node.member.name
    if isinstance(node, p.Ancestor):
        return f"The {node.type} of {node.variable.name}"
    return getattr(node, "text", "") or "An operand"
