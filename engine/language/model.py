"""The rule model: a ruleset as its author wrote it, before any name is resolved.

Every way of writing rules ends here. The nodes are tagged, so msgspec turns them into JSON and back.
"""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, field

from engine.errors import Problem

type Kind = Literal["JSON", "XML", "CLASS"]
type Verb = Literal["Assert", "Reassert", "Update", "Retract", "RetractByType", "Clear", "Halt"]
type AggregateFunction = Literal["EXISTS", "COUNT", "SUM", "MIN", "MAX", "AVG", "ALL"]
type Policy = Literal["FIRST", "UNIQUE", "ALL"]
type ArithmeticOperator = Literal["+", "-", "*", "/", "MOD"]

ANY_PARENT = "ANY"


class Node(Struct, kw_only=True, omit_defaults=True, tag=True, tag_field="node", gc=False):
    """`start` and `end` are offsets into the `source` of the declaration that holds the node.

    Comments keep their `#`. They are held by declarations, members, actions, the tests of a
    condition and the items of a constant list; one written deeper moves to the nearest of these.
    """

    start: int = 0
    end: int = 0
    # The comment lines over the node.
    above: tuple[str, ...] = ()
    # The comment at the end of its line.
    beside: str = ""


class Number(Node):
    """As written, without a sign: `725`, `0.20`, `15%`."""

    digits: str


class Text(Node):
    value: str


class Boolean(Node):
    value: bool


class Null(Node):
    pass


class List(Node):
    items: tuple[Expression, ...]


class Name(Node):
    """A type, an alias, a VALUE or a CONST; in a declaration, also a type word such as `list of text`."""

    name: str


class Access(Node):
    """`Order.Total`."""

    owner: str
    member: str


class Call(Node):
    """A built-in or a FUNCTION, or with an `owner` a method. As an action, an ACTION or a method."""

    name: str
    arguments: tuple[Expression, ...]
    owner: str | None = None


class Negative(Node):
    operand: Expression


class Arithmetic(Node):
    """A flat run of operators of one precedence, applied from the left; one fewer than the operands."""

    operands: tuple[Expression, ...]
    operators: tuple[ArithmeticOperator, ...]


class Comparison(Node):
    """`operator` is one of `words.COMPARISONS`. `right` is a List of two for BETWEEN, None for IS NULL."""

    operator: str
    left: Expression
    right: Expression | None = None


class Logic(Node):
    operator: Literal["AND", "OR"]
    operands: tuple[Expression, ...]


class Not(Node):
    operand: Expression


class Binding(Node):
    """`alias: Type IN parent`, where the parent may be ANY_PARENT."""

    type: Name
    alias: str | None = None
    parent: Name | None = None

    @property
    def name(self) -> str:
        return self.alias or self.type.name


class Aggregate(Node):
    """EXISTS and COUNT have no `value`."""

    function: AggregateFunction
    binding: Binding
    where: Expression | None = None
    value: Expression | None = None


type Expression = (
    Number
    | Text
    | Boolean
    | Null
    | List
    | Name
    | Access
    | Call
    | Negative
    | Arithmetic
    | Comparison
    | Logic
    | Not
    | Aggregate
)


class Assign(Node):
    target: Name | Access
    value: Expression


class Append(Node):
    target: Name | Access
    value: Expression


class Argument(Node):
    """`Member = value`, or with no member a fact that supplies the members of the same name."""

    member: str | None
    value: Expression


class Create(Node):
    """`Assert new Type(arguments) IN parent`."""

    type: Name
    arguments: tuple[Argument, ...] = ()
    parent: Name | None = None


class Control(Node):
    verb: Verb
    targets: tuple[Name | Access, ...] = ()


type Action = Assign | Append | Create | Control | Call


class Member(Node):
    """`side_effects` is None where the author wrote neither SIDE EFFECTS nor CACHED."""

    name: str
    type: Name
    path: Text | None = None
    default: Expression | None = None
    optional: bool = False
    side_effects: bool | None = None
    sensitive: bool = False
    # The CONST that lists its values, or gives their range.
    choices: Name | None = None
    phrase: str = ""
    # How an assignment to it reads, with {0} for the value.
    setting: str = ""


class Method(Node):
    """`path` is what the host calls it, where that differs."""

    name: str
    parameters: tuple[Name, ...] = ()
    result: Name | None = None
    side_effects: bool | None = None
    path: Text | None = None
    phrase: str = ""


class Declared(Node, kw_only=True):
    """What all declarations share. `start` and `end` mark the name, or failing that the keyword."""

    # The text that was parsed, comments included, and the line of the whole ruleset on which it starts.
    source: str = ""
    line: int = 1
    # The comment lines after the declaration's last part.
    below: tuple[str, ...] = ()


class Title(Declared):
    """RULESET, or for a shared vocabulary VOCABULARY. `version` is as written: `3`, `1.10`."""

    text: str
    version: str | None = None
    vocabulary: bool = False


class Use(Declared):
    """Linking sets `found` to the vocabulary, or to a sentence on why there is none."""

    name: str
    version: str | None = None
    found: Ruleset | str = ""


class Limit(Declared):
    firings: int


class Chaining(Declared):
    """CHAINING EXPLICIT."""


class Repeats(Declared):
    """Where a member's path finds several XML nodes, the first counts."""


class Namespace(Declared):
    name: str
    uri: str


class Const(Declared):
    """A range's `value` is the List of its two ends."""

    name: str
    value: Expression
    is_range: bool = False
    phrase: str = ""


class Value(Declared):
    name: str
    type: Name
    default: Expression | None = None
    optional: bool = False
    sensitive: bool = False
    choices: Name | None = None
    phrase: str = ""


class Fact(Declared):
    """`kind` is None where the author wrote none. `selectivity` is the percentage's digits: `12.5`."""

    name: str
    kind: Kind | None = None
    bases: tuple[Name, ...] = ()
    parent: Name | None = None
    path: Text | None = None
    instances: int | None = None
    selectivity: str | None = None
    members: tuple[Member | Method, ...] = ()
    phrase: str = ""


class Function(Declared):
    """A FUNCTION, or with no `result` an ACTION."""

    name: str
    parameters: tuple[Name, ...] = ()
    result: Name | None = None
    phrase: str = ""


class Rule(Declared):
    name: str
    condition: Expression
    actions: tuple[Action, ...]
    priority: int = 0
    newest_first: bool = False
    group: str | None = None
    enabled: bool = True
    bindings: tuple[Binding, ...] = ()


class Row(Node):
    """Each cell as it is written, without the spaces around it."""

    cells: tuple[str, ...] = ()


class Table(Declared):
    name: str
    policy: Policy = "FIRST"
    priority: int = 0
    enabled: bool = True
    bindings: tuple[Binding, ...] = ()
    header: Row = field(default_factory=Row)
    rows: tuple[Row, ...] = ()


class Data(Declared):
    """The rows of a fact type that is reference data."""

    type: Name
    header: Row = field(default_factory=Row)
    rows: tuple[Row, ...] = ()

    @property
    def name(self) -> str:
        return self.type.name


type Grid = Table | Data


class Remark(Declared):
    """A text of comments alone."""


class Broken(Declared):
    """Text that does not parse. `keyword` (in capitals) and `name` are empty where they cannot be told."""

    problem: Problem
    keyword: str = ""
    name: str = ""


type Declaration = (
    Title
    | Use
    | Limit
    | Chaining
    | Repeats
    | Namespace
    | Const
    | Value
    | Fact
    | Function
    | Rule
    | Table
    | Data
    | Remark
    | Broken
)


class Ruleset(Struct):
    declarations: tuple[Declaration, ...]


def children(node: Node) -> Iterator[Node]:
    for name in node.__struct_fields__:
        value = getattr(node, name)
        if isinstance(value, Node):
            yield value
        elif isinstance(value, tuple):
            yield from (item for item in value if isinstance(item, Node))


def walk(root: Node) -> Iterator[Node]:
    """The node and all under it, outer before inner."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        stack += reversed(list(children(node)))


def name_line(node: Declaration) -> int:
    """The line of its name, which comments over it push down."""
    return node.line + node.source.count("\n", 0, node.start)


def is_rule(node: Declaration) -> bool:
    """Even one that does not parse."""
    return isinstance(node, Rule) or (isinstance(node, Broken) and node.keyword == "RULE")
