"""Everything that a step reads or changes. One subclass keeps it in memory, and another in a database."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, MutableMapping
from heapq import heappop, heappush
from itertools import count

from engine.flows.allowance import Use
from engine.flows.definition import Flow, Map
from engine.flows.position import Call, Event, Phase, Progress, Strand


class Ledger(ABC):
    def __init__(self, flow: Flow, progress: Progress, store: MutableMapping[str, bytes]) -> None:
        self.flow = flow
        self.progress = progress
        self.globals = store
        self.events: list[Event] = []
        self.strands: dict[int, Strand] = {}
        self._queue: list[tuple[float, int, Strand]] = []
        self._order = count()

    def keep(self, strand: Strand) -> None:
        """Called for each strand that is new or has changed."""
        self.strands[strand.number] = strand
        self._enqueue(strand)

    def _enqueue(self, strand: Strand) -> None:
        if strand.due is not None:
            heappush(self._queue, (strand.due, next(self._order), strand))

    def first_due(self) -> Strand | None:
        while self._queue:
            due, _, strand = self._queue[0]
            if strand.due == due and strand.number in self.strands:
                return strand
            heappop(self._queue)
        return None

    def take_due(self, now: float) -> Strand | None:
        strand = self.first_due()
        if not strand or self._queue[0][0] > now:
            return None
        heappop(self._queue)
        strand.due = None
        return strand

    def strand(self, number: int) -> Strand:
        return self.strands[number]

    def remove(self, numbers: range) -> Iterable[Strand]:
        """Gives those that were there."""
        return [self.strands.pop(number) for number in numbers if number in self.strands]

    @abstractmethod
    def holder(self, token: str) -> Strand | None:
        """The strand that waits for an outcome under this token."""

    @abstractmethod
    def family_use(self) -> Use:
        """For a child, what all that descend from the same execution have done so far. Otherwise nothing."""

    @abstractmethod
    def perform(self, call: Call) -> None:
        """Has the action performed once this step is kept. Its outcome goes to `Stepper.finish_action`."""

    @abstractmethod
    def abandon(self, strand: Strand) -> None:
        """Nobody waits any longer for the strand's action or child execution."""

    @abstractmethod
    def start_flow(self, flow: str, name: str, given: bytes, strand: Strand, *, awaited: bool) -> None:
        """Starts an execution of another flow, or raises Failure. Its outcome goes to `Stepper.deliver`."""

    @abstractmethod
    def start_item(self, state: Map, name: str, given: bytes, strand: Strand) -> None:
        """Likewise for one item of a distributed Map, which is always awaited."""


def waits(strand: Strand) -> bool:
    return strand.phase in (Phase.WORKING, Phase.CALLBACK, Phase.CHILD)
