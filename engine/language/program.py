"""A checked ruleset: every name resolved, every type known, every implicit binding and tie written out.

The checker makes it from the rule model, and the translator reads nothing else.
"""

from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import Literal

from msgspec import Struct

from engine.language.types import FactType, Member, Scalar, Signature, Type

# Today() and Now() are read as members of the values, under names that no author can declare.
TODAY = Member("Today()", Scalar.DATE)
NOW = Member("Now()", Scalar.DATETIME)


class Variable(Struct, frozen=True):
    """A fact in scope. 0 holds the VALUEs, the rule's bindings count from 1, and ranges take the rest."""

    number: int
    type: FactType
    name: str


class Constant(Struct, frozen=True):
    value: object
    type: Type


class Read(Struct, frozen=True):
    variable: Variable
    member: Member

    @property
    def type(self) -> Type:
        return self.member.type


class Ancestor(Struct, frozen=True):
    """The fact that holds a nested one, `levels` up."""

    variable: Variable
    levels: int
    type: FactType


class Items(Struct, frozen=True):
    """A list with an item that is not constant."""

    items: tuple[Expression, ...]
    type: Type


class Arithmetic(Struct, frozen=True):
    """On numbers only. Negation is a subtraction from 0."""

    operator: Literal["+", "-", "*", "/", "MOD"]
    left: Expression
    right: Expression
    type: Type
    text: str


class Builtin(Struct, frozen=True):
    """A pure function that is never given null, never raises, and returns None where it has no answer."""

    function: Callable[..., object]
    arguments: tuple[Expression, ...]
    type: Type
    text: str


class Choice(Struct, frozen=True):
    """If(test, then, otherwise)."""

    test: Expression
    then: Expression
    otherwise: Expression
    type: Type


class Coalesce(Struct, frozen=True):
    options: tuple[Expression, ...]
    type: Type


class Position(Struct, frozen=True):
    variable: Variable
    type: Type = Scalar.INTEGER


class HostCall(Struct, frozen=True):
    """A FUNCTION, or with a `target` a method."""

    signature: Signature
    target: Variable | None
    arguments: tuple[Expression, ...]
    type: Type
    text: str


class Operator(StrEnum):
    EQUAL = "="
    LESS = "<"
    AT_MOST = "<="
    GREATER = ">"
    AT_LEAST = ">="
    IN = "IN"
    BETWEEN = "BETWEEN"
    IS_NULL = "IS NULL"
    CONTAINS = "CONTAINS"
    STARTS_WITH = "STARTS WITH"
    ENDS_WITH = "ENDS WITH"
    MATCHES = "MATCHES"


class Compare(Struct, frozen=True):
    """`right` is a list of two for BETWEEN, null for IS NULL, and the pattern's text for MATCHES.

    `!=`, NOT IN and IS NOT NULL are `negated`. A tie between nested facts has no `text`.
    """

    operator: Operator
    left: Expression
    right: Expression
    negated: bool = False
    text: str = ""
    type: Type = Scalar.BOOLEAN


class Logic(Struct, frozen=True):
    operator: Literal["AND", "OR"]
    operands: tuple[Expression, ...]
    type: Type = Scalar.BOOLEAN


class Not(Struct, frozen=True):
    operand: Expression
    type: Type = Scalar.BOOLEAN


class Range(Struct, frozen=True):
    """A question over the facts for which all of `where` is true. EXISTS and COUNT have no `value`."""

    function: Literal["EXISTS", "COUNT", "SUM", "MIN", "MAX", "AVG", "ALL"]
    variable: Variable
    where: tuple[Expression, ...]
    value: Expression | None
    type: Type
    text: str


type Expression = (
    Variable
    | Constant
    | Read
    | Ancestor
    | Items
    | Arithmetic
    | Builtin
    | Choice
    | Coalesce
    | Position
    | HostCall
    | Compare
    | Logic
    | Not
    | Range
)


class Assign(Struct, frozen=True):
    target: Read
    value: Expression


class Append(Struct, frozen=True):
    target: Read
    value: Expression


class Create(Struct, frozen=True):
    """Assert new. `copied` names the members that a fact given without a name supplied."""

    type: FactType
    members: tuple[tuple[Member, Expression], ...]
    parent: Variable | Ancestor | None = None
    copied: frozenset[str] = frozenset()


class Update(Struct, frozen=True):
    """Of the whole fact where `members` is empty."""

    variable: Variable
    members: tuple[Member, ...] = ()


class Reassert(Struct, frozen=True):
    variable: Variable


class Retract(Struct, frozen=True):
    variable: Variable


class RetractAll(Struct, frozen=True):
    """RetractByType, or with no type Clear."""

    type: FactType | None


class Halt(Struct, frozen=True):
    pass


class Perform(Struct, frozen=True):
    """An ACTION, or with a `target` a method."""

    signature: Signature
    target: Variable | None
    arguments: tuple[Expression, ...]


type Action = Assign | Append | Create | Update | Reassert | Retract | RetractAll | Halt | Perform


class Rule(Struct, frozen=True, eq=False):
    name: str
    priority: int
    newest_first: bool
    group: str | None
    enabled: bool
    bindings: tuple[Variable, ...]
    # The condition is true when all of these are: its top-level ANDs, flattened, and the ties.
    tests: tuple[Expression, ...]
    # The bindings that the author's condition mentions; a tie is no mention.
    named: frozenset[Variable]
    actions: tuple[Action, ...]
    line: int


class Column(Struct, frozen=True):
    """An IF column of a table. `place` counts from 0 over all its columns."""

    place: int
    text: str
    subject: Expression


class Table(Struct, frozen=True, eq=False):
    """Each row is one of the program's rules, whose first `ties` tests come from no cell."""

    name: str
    policy: Literal["FIRST", "UNIQUE", "ALL"]
    bindings: tuple[Variable, ...]
    ties: int
    inputs: tuple[Column, ...]
    rules: tuple[Rule, ...]


class Program(Struct, frozen=True, eq=False):
    title: str | None
    firing_limit: int | None
    explicit_chaining: bool
    namespaces: dict[str, str]
    # A nameless JSON type whose members are the VALUEs.
    values: FactType
    types: dict[str, FactType]
    functions: dict[str, Signature]
    actions: dict[str, Signature]
    # As written, disabled ones too.
    rules: tuple[Rule, ...]
    tables: tuple[Table, ...] = ()
    first_of_repeats: bool = False


def table_named(program: Program, name: str) -> Table | None:
    return next((table for table in program.tables if table.name == name), None)


def row_of(program: Program, name: str) -> tuple[Table, int] | None:
    """For the rule of a table's row, the table and the row's number, from 1."""
    title, _, number = name.rpartition(", row ")
    table = table_named(program, title)
    row = int(number) if number.isdecimal() and len(number) < 9 else 0
    return (
        (table, row) if table and 0 < row <= len(table.rules) and table.rules[row - 1].name == name else None
    )


def reference_facts(program: Program) -> Iterator[tuple[int, FactType, dict[str, object]]]:
    """Each row of reference data with its fact's number. The last is -1, so all are older than the input."""
    rows = [(each, row) for each in program.types.values() for row in each.rows or ()]
    return ((number, each, row) for number, (each, row) in enumerate(rows, -len(rows)))


def operands(node: Expression) -> tuple[Expression, ...]:
    match node:
        case Read() | Ancestor() | Position():
            return (node.variable,)
        case Compare() | Arithmetic():
            return node.left, node.right
        case Constant() | Variable():
            return ()
        case Items():
            return node.items
        case Builtin():
            return node.arguments
        case HostCall():
            return (node.target, *node.arguments) if node.target else node.arguments
        case Choice():
            return node.test, node.then, node.otherwise
        case Coalesce():
            return node.options
        case Logic():
            return node.operands
        case Not():
            return (node.operand,)
        case Range():
            return node.where if node.value is None else (*node.where, node.value)


def walk(*roots: Expression) -> Iterator[Expression]:
    """Each node under the roots, outer before inner and left to right."""
    stack = list(reversed(roots))
    while stack:
        node = stack.pop()
        yield node
        stack += operands(node)[::-1]


def free_variables(node: Expression) -> list[Variable]:
    """In order of first mention, without those that the expression's own ranges bring in."""
    parts = list(walk(node))
    inner = {part.variable.number for part in parts if isinstance(part, Range)}
    return list({v.number: v for v in parts if isinstance(v, Variable) and v.number not in inner}.values())


def computed_by(action: Action) -> tuple[Expression, ...]:
    """The expressions that an action evaluates."""
    match action:
        case Assign() | Append():
            return (action.value,)
        case Create():
            return tuple(value for _, value in action.members)
        case Perform():
            return action.arguments
        case _:
            return ()
