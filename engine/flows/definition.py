"""A flow as it was read. Each state has a number, its place in `Flow.states`."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct, field

from engine.errors import Problem
from engine.flows.document import Node
from engine.flows.expressions import Expression
from engine.flows.failure import Code, Error

YEAR = 366 * 24 * 3600
MAX_STATES = 2000
MAX_BRANCHES = 50
MAX_ITEMS = 10_000


class Mode(StrEnum):
    REQUEST = "RequestComplete"
    SYSTEM_CALLBACK = "WaitForSystemCallback"
    CUSTOM_CALLBACK = "WaitForCustomCallback"


class Handler(Struct, kw_only=True):
    errors: list[str]

    def takes(self, error: Error) -> bool:
        return error.code in self.errors or Code.ALL in self.errors


class Retry(Handler, kw_only=True):
    attempts: int
    interval: float
    rate: float
    longest: float

    def delay(self, retries_so_far: int) -> float:
        try:
            return min(self.interval * self.rate**retries_so_far, self.longest)
        except OverflowError:
            return self.longest if self.interval else 0


class Catch(Handler, kw_only=True):
    next: str
    output: Expression | None


class Machine(Struct):
    """A StartAt with its States: the flow itself, a Parallel branch or a Map's processor."""

    start: str = ""
    states: dict[str, State] = field(default_factory=dict)


class Read(NamedTuple):
    """A use of a global that fails if the key is missing."""

    key: str
    place: Node
    # Whether the state's own work, such as its branches, is over by then.
    late: bool


class Exit(NamedTuple):
    """`target` is None at the end of the machine."""

    target: str | None
    label: str = ""
    caught: bool = False


class State(Struct, kw_only=True, eq=False):
    number: int = 0
    name: str = ""
    description: str = ""
    machine: Machine = field(default_factory=Machine)
    line: int = 0
    last_line: int = 0
    next: str | None = None
    input: Expression | None = None
    output: Expression | None = None
    globals: Expression | None = None
    retries: list[Retry] = field(default_factory=list)
    catches: list[Catch] = field(default_factory=list)
    reads: list[Read] = field(default_factory=list)
    # The keys that it tests for or reads with a default.
    probes: set[str] = field(default_factory=set)
    writes: dict[str, Node] = field(default_factory=dict)

    @property
    def type(self) -> str:
        return self.__class__.__name__

    @property
    def inner(self) -> list[Machine]:
        return []

    def exits(self) -> Iterator[Exit]:
        yield Exit(self.next)
        for catch in self.catches:
            yield Exit(catch.next, ", ".join(catch.errors), caught=True)


class Pass(State):
    pass


class Succeed(State):
    pass


class Fail(State, kw_only=True):
    code: Expression
    detail: Expression

    def exits(self) -> Iterator[Exit]:
        return iter(())


class Wait(State, kw_only=True):
    seconds: Expression


class Branch(NamedTuple):
    condition: Expression
    text: str
    next: str


class Choice(State, kw_only=True):
    """`next` is its Default."""

    branches: list[Branch]

    def exits(self) -> Iterator[Exit]:
        for branch in self.branches:
            yield Exit(branch.next, branch.text)
        if self.next:
            yield Exit(self.next, "otherwise")


class Task(State, kw_only=True):
    action: str
    parameters: Expression | None
    mode: Mode
    timeout: Expression | None


class Parallel(State, kw_only=True):
    branches: list[Machine]

    @property
    def inner(self) -> list[Machine]:
        return self.branches


class Map(State, kw_only=True):
    items: Expression
    item: Expression | None
    processor: Machine
    # 0 is no limit.
    concurrency: int
    distributed: bool
    tolerated_count: int
    tolerated_percentage: float

    @property
    def inner(self) -> list[Machine]:
        return [self.processor]


class Flow(Struct, eq=False):
    name: str
    description: str
    timeout: float | None
    machine: Machine
    states: list[State]
    # What may be a mistake, but does not stop a run.
    findings: list[Problem] = field(default_factory=list)
    # Where it names a ruleset outright.
    rulesets: list[Node] = field(default_factory=list)
