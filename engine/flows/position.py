"""Where an execution stands, and what it records on the way."""

from enum import StrEnum
from typing import Any

from msgspec import Raw, Struct, field

from engine.flows.failure import Error

NOTHING = Raw(b"null")


class Status(StrEnum):
    RUNNING = "Running"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"
    STOPPED = "Stopped"
    TIMED_OUT = "TimedOut"


class Phase(StrEnum):
    # An iteration that waits for its turn.
    QUEUED = "queued"
    # Due to enter its state, or to try it again.
    READY = "ready"
    SLEEPING = "sleeping"
    # Its task's action is being performed.
    WORKING = "working"
    CALLBACK = "callback"
    CHILD = "child"
    # Its branches or iterations are running.
    FORKED = "forked"
    # A branch or iteration that holds its output until the others end.
    DONE = "done"


class Fork(Struct):
    """The strands of a Parallel or a Map. They are numbered from `first` on."""

    first: int
    count: int
    started: int = 0
    ended: int = 0
    failed: int = 0
    size: int = 0


class Strand(Struct):
    """One line of control: the main one, a Parallel branch or a Map iteration."""

    number: int
    state: int
    # What the state was handed, and what its InputConstructor made of that.
    data: Raw
    input: Raw = NOTHING
    parent: int | None = None
    # How people know it, such as "Score[2]". The main strand has none.
    label: str = ""
    phase: Phase = Phase.READY
    # When it next needs a step, if nothing happens to it before.
    due: float | None = None
    # The number of the event with which it entered its state.
    visit: int = 0
    # Names this try of its task, to whoever reports the outcome.
    token: str = ""
    # How often each Retry rule has been used in this visit.
    retries: list[int] = field(default_factory=list)
    error: Error | None = None
    fork: Fork | None = None
    # What a person who is being asked may answer.
    choices: list[str] = field(default_factory=list)


class Progress(Struct):
    """An execution, apart from its strands, globals and history."""

    # Unique among all executions anywhere, as the start of idempotency keys.
    uid: str
    name: str
    input: bytes
    deadline: float | None = None
    status: Status = Status.RUNNING
    output: bytes | None = None
    error: Error | None = None
    steps: int = 0
    strands: int = 0
    events: int = 0
    history_size: int = 0
    cpu_seconds: float = 0

    def next_due(self, of_strands: float | None) -> float | None:
        times = [each for each in (of_strands, self.deadline) if each is not None]
        return min(times) if times and self.status is Status.RUNNING else None


class Kind(StrEnum):
    STARTED = "ExecutionStarted"
    ENTERED = "StateEntered"
    INPUT_BUILT = "InputConstructed"
    TASK_STARTED = "TaskStarted"
    TASK_SUBMITTED = "TaskSubmitted"
    ANSWERED = "CallbackAnswered"
    RULES_RUN = "RulesExecuted"
    WAITING = "WaitStarted"
    FORKED = "BranchesStarted"
    GLOBAL_READ = "GlobalRead"
    GLOBAL_WRITTEN = "GlobalWritten"
    RETRYING = "StateRetried"
    CAUGHT = "ErrorCaught"
    EXITED = "StateExited"
    FAILED = "StateFailed"
    CANCELLED = "StateCancelled"
    ENDED = "ExecutionEnded"


class Event(Struct):
    number: int
    kind: Kind
    # A JSON object.
    details: bytes
    state: int | None = None
    visit: int = 0
    strand: str = ""
    # The global's key, or the state that comes next.
    subject: str = ""


class Call(Struct, frozen=True):
    """One try of a task, as its action gets it."""

    action: str
    parameters: Any
    execution: str
    state: str
    # The same if this try is interrupted and made again.
    idempotency_key: str
    token: str
    # Whether the task goes on waiting until someone reports with the token.
    awaits_callback: bool = False
    deadline: float | None = None


class Outcome(Struct, frozen=True):
    """Of an action, a callback or a child execution. `value` is JSON."""

    value: bytes = b"null"
    error: Error | None = None
    # The recorded run of a ruleset.
    run: int | None = None
    # Who answered the callback.
    by: str = ""
