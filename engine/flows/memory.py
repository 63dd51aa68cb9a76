"""Runs executions in this process, with nothing stored."""

import time
import uuid
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from heapq import heappop, heappush
from itertools import count
from queue import Empty, SimpleQueue
from threading import Thread

from engine.flows.allowance import Use, check_family
from engine.flows.definition import MAX_BRANCHES, Flow, Machine, Map
from engine.flows.failure import Code, Error, Failure
from engine.flows.ledger import Ledger, waits
from engine.flows.position import Call, Outcome, Phase, Progress, Status, Strand
from engine.flows.step import Stepper, outcome_for_parent

MOST_THREADS = MAX_BRANCHES
STEPS_PER_TURN = 100

type Change = Callable[[Stepper], object]


class MemoryLedger(Ledger):
    def __init__(self, runner: MemoryRunner, flow: Flow, name: str, given: bytes, generation: int) -> None:
        super().__init__(flow, Progress(uuid.uuid4().hex, name, given), {})
        self.runner, self.generation = runner, generation
        # Who waits for this execution's end, and under which token.
        self.watchers: list[tuple[MemoryLedger, str]] = []
        self.awaited: dict[str, MemoryLedger] = {}
        self.by_token: dict[str, Strand] = {}
        self.counted = Use()

    def keep(self, strand: Strand) -> None:
        super().keep(strand)
        if waits(strand):
            self.by_token[strand.token] = strand
        if strand.phase is Phase.CALLBACK:
            self.runner.await_callback(self, strand)

    def holder(self, token: str) -> Strand | None:
        return self.by_token.get(token)

    def family_use(self) -> Use:
        if not self.generation:
            return Use()
        self.report_use()
        return self.runner.children_use

    def report_use(self) -> None:
        before, self.counted = self.counted, Use.of(self.progress)
        self.runner.children_use = self.runner.children_use.plus(self.counted).plus(before, -1)

    def perform(self, call: Call) -> None:
        self.runner.perform(self, call)

    def abandon(self, strand: Strand) -> None:
        self.by_token.pop(strand.token, None)
        self.runner.calls.pop(strand.token, None)
        if child := self.awaited.pop(strand.token, None):
            self.runner.inbox.put((child, Stepper.stop_for_parent))

    def start_flow(self, flow: str, name: str, given: bytes, strand: Strand, *, awaited: bool) -> None:
        if not (child := self.runner.named.get((flow, name))):
            definition = self.runner.find_flow(flow)
            child = self.runner.start(definition, definition.machine, name, given, self.generation + 1)
            self.runner.named[flow, name] = child
            if awaited:
                self.awaited[strand.token] = child
        elif child.progress.status is not Status.RUNNING:
            raise Failure(Code.NOT_STARTED, f"An execution of {flow} named {name} has already finished.")
        if awaited:
            child.watchers.append((self, strand.token))

    def start_item(self, state: Map, name: str, given: bytes, strand: Strand) -> None:
        child = self.runner.start(self.flow, state.processor, name, given, self.generation + 1)
        child.watchers.append((self, strand.token))
        self.awaited[strand.token] = child


class MemoryRunner:
    """Steps are taken on the caller's thread and actions on others. `answers` are to callbacks, by state."""

    def __init__(
        self,
        perform: Callable[[Call], Outcome],
        find_flow: Callable[[str], Flow],
        answers: Mapping[str, Outcome],
    ) -> None:
        self.perform_action, self.find_flow, self.answers = perform, find_flow, answers
        self.named: dict[tuple[str, str], MemoryLedger] = {}
        self.running: dict[MemoryLedger, None] = {}
        self.started = 0
        self.children_use = Use()
        self.inbox: SimpleQueue[tuple[MemoryLedger, Change]] = SimpleQueue()
        self.timers: list[tuple[float, int, MemoryLedger]] = []
        self.order = count()
        # The actions whose end the run waits for, those not yet begun, and the threads at work.
        self.calls: dict[str, Call] = {}
        self.backlog: deque[tuple[MemoryLedger, Call]] = deque()
        self.threads = 0

    def run(self, flow: Flow, name: str, given: bytes) -> Ledger:
        """Returns when this execution, and all that it started, has ended."""
        root = self.start(flow, flow.machine, name, given, 0)
        while self.running or self.calls:
            while self.timers and self.timers[0][0] != _next_due(self.timers[0][2]):
                heappop(self.timers)
            wait = self.timers[0][0] - time.time() if self.timers else None
            if wait is not None and wait <= 0:
                self._turn(heappop(self.timers)[2], lambda stepper: None)
                wait = 0
            elif wait is None and not self.calls and self.inbox.empty():
                self._give_up()
            with suppress(Empty):
                self._turn(*self.inbox.get(timeout=wait))
            # Before the next timer, so that a child that is to stop does not start first.
            for _ in range(self.inbox.qsize()):
                self._turn(*self.inbox.get())
        return root

    def start(self, flow: Flow, machine: Machine, name: str, given: bytes, generation: int) -> MemoryLedger:
        check_family(generation, self.started)
        self.started += 1
        ledger = MemoryLedger(self, flow, name, given, generation)
        self.running[ledger] = None
        Stepper(ledger, time.time()).start(machine)
        self._set_timer(ledger)
        return ledger

    def perform(self, ledger: MemoryLedger, call: Call) -> None:
        self.calls[call.token] = call
        self.backlog.append((ledger, call))

    def await_callback(self, ledger: MemoryLedger, strand: Strand) -> None:
        if answer := self.answers.get(ledger.flow.states[strand.state].name):
            self.inbox.put((ledger, partial(Stepper.answer, token=strand.token, outcome=answer)))

    def _turn(self, ledger: MemoryLedger, change: Change) -> None:
        stepper = Stepper(ledger, time.time())
        change(stepper)
        for _ in range(STEPS_PER_TURN):
            if not stepper.step():
                break
        if ledger.generation:
            ledger.report_use()
            # Only the first execution's history is ever shown.
            ledger.events.clear()
        self._set_timer(ledger)
        self._begin_calls()
        if ledger.progress.status is not Status.RUNNING and ledger in self.running:
            del self.running[ledger]
            outcome = outcome_for_parent(ledger.progress)
            for watcher, token in ledger.watchers:
                self.inbox.put((watcher, partial(Stepper.deliver, token=token, outcome=outcome)))

    def _set_timer(self, ledger: MemoryLedger) -> None:
        if (due := _next_due(ledger)) is not None:
            heappush(self.timers, (due, next(self.order), ledger))

    def _begin_calls(self) -> None:
        while self.backlog and self.threads < MOST_THREADS:
            ledger, call = self.backlog.popleft()
            if call.token in self.calls:
                self.threads += 1
                # A daemon, so that an action that outlives its Timeout does not keep the process alive.
                Thread(target=self._work, args=(ledger, call), daemon=True).start()

    def _work(self, ledger: MemoryLedger, call: Call) -> None:
        result: Outcome | BaseException
        try:
            result = self.perform_action(call)
        except BaseException as error:
            result = error

        def finish(stepper: Stepper) -> None:
            if isinstance(result, BaseException):
                raise result
            self.threads -= 1
            self.calls.pop(call.token, None)
            stepper.finish_action(call.token, result)

        self.inbox.put((ledger, finish))

    def _give_up(self) -> None:
        """All that is left waits for callbacks that cannot come."""
        names = {
            ledger.flow.states[strand.state].name: None
            for ledger in self.running
            for strand in ledger.strands.values()
            if strand.phase is Phase.CALLBACK
        }
        error = Error.of(Code.STOPPED, f"Nothing can answer the callback of {', '.join(names) or 'a child'}.")
        self.inbox.put((next(iter(self.running)), partial(Stepper.stop, error=error)))


def _next_due(ledger: Ledger) -> float | None:
    strand = ledger.first_due()
    return ledger.progress.next_due(strand.due if strand else None)
