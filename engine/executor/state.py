"""All that one run or session holds. A ruleset's generated code sets up only the parts that it needs."""

from collections import defaultdict
from collections.abc import Callable, Generator
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar

from msgspec import Struct

from engine.language.program import Rule

if TYPE_CHECKING:
    from engine.executor.host import Host
    from engine.executor.interceptor import Interceptor
    from engine.executor.limits import Guard
    from engine.executor.memory import Fact
    from engine.facts.xml import Document

# A rule's task number, then its facts.
type Match = tuple[Any, ...]
# A group's name, then the facts for which one of its rules has fired.
type Lock = tuple[Any, ...]
type Maker = Callable[[State, Any, Fact | None, int | None], Fact]
type Task = Callable[[State, list[Any]], None]

# Stands for a collection that nothing in the ruleset can add to.
UNUSED: Any = ()


class CompiledRule(Struct, frozen=True):
    rule: Rule
    eager: bool
    newest_first: bool
    # Under which patterns a match is filed, each with the place of its fact; place 0 means the VALUEs.
    holders: tuple[tuple[int, int], ...]
    lock_places: tuple[int, ...]
    still_true: Callable[[State, Match], bool] | None


class State:
    tasks: ClassVar[dict[int, Task]]
    # The rule of each task, whether the task joins or fires.
    rules: ClassVar[dict[int, CompiledRule]]
    groups: ClassVar[dict[str, list[int]]]
    watching: ClassVar[bool]

    host: Host
    interceptor: Interceptor | None
    now: datetime
    # None stands for the default one, which most runs end too soon to need.
    guard: Guard | None = None
    ticks = 64

    # A heap of task numbers, and for each a heap of what it has to do.
    agenda: list[int]
    work: dict[int, list[Any]]
    streams: dict[object, Generator[Any]] = UNUSED
    fired: list[str]
    # The ruleset's LIMIT, the facts before the first firing, and the firings until the next check.
    limit: int | None = None
    given = 0
    checkpoint: int
    halted = False

    # Facts so far, which is the number of the latest.
    count: int
    values: Fact
    # The data of top-level JSON facts, retracted ones too.
    facts: dict[str, list[dict[str, Any]]]
    documents: list[Document] = UNUSED
    objects: dict[int, Fact] = UNUSED
    known_classes: dict[type, Maker] = UNUSED
    calls: list[dict[str, Any]]
    # Top-level facts that were retracted at some time, and in a session all that changed.
    gone: dict[Fact, None] = UNUSED
    touched: dict[Fact, None]

    # True has fired, False is waiting, and None is kept out by its group.
    matches: dict[Match, bool | None]
    held: dict[Fact, defaultdict[int, dict[Match, None]]]
    doubted: dict[Match, None]
    # Each lock with the matches that it keeps out, and each fact's locks.
    locks: dict[Lock, dict[Match, None]]
    locked: defaultdict[Fact, dict[Lock, None]]
    new_locks: list[Lock]

    # Results that hold until a member changes, and those that hold until the next block runs.
    memos: defaultdict[int, dict[Any, Any]] = UNUSED
    scratch: defaultdict[int, dict[Any, Any]]
