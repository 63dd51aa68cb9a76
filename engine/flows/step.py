"""One step of an execution. The command line and the server both run flows through this alone."""

import secrets
from time import thread_time
from typing import Any

from msgspec import Raw, structs

from engine.flows import definition as d
from engine.flows import parameters
from engine.flows.allowance import check_fork, family_excess, milestone, own_excess
from engine.flows.data import (
    KIB,
    MAX_CONTEXT,
    MAX_GLOBAL,
    MAX_RAW_OUTPUT,
    decode,
    encode,
    fitting,
    kind_of,
    within,
)
from engine.flows.evaluation import Evaluation
from engine.flows.failure import Code, Error, Failure
from engine.flows.history import record, shown
from engine.flows.ledger import Ledger, waits
from engine.flows.position import NOTHING, Call, Fork, Kind, Outcome, Phase, Progress, Status, Strand

MAIN = 0
# Makes a token recognisable, so that pages can hide it wherever it has been copied to.
TOKEN_PREFIX = "task_"


class Stepper:
    """Moves one execution on, as at the time `now`."""

    def __init__(self, ledger: Ledger, now: float) -> None:
        self.ledger, self.now = ledger, now
        self.flow, self.progress = ledger.flow, ledger.progress

    def start(self, machine: d.Machine) -> None:
        if machine is self.flow.machine and self.flow.timeout:
            self.progress.deadline = self.now + self.flow.timeout
        self.progress.strands = 1
        given = Raw(self.progress.input)
        record(self.ledger, Kind.STARTED, None, input=given)
        self.ledger.keep(Strand(MAIN, machine.states[machine.start].number, given, due=self.now))

    def step(self) -> bool:
        """Takes the step that is due first, if any is."""
        if not self._in_time() or not (strand := self.ledger.take_due(self.now)):
            return False
        progress = self.progress
        excess = own_excess(progress, self._state(strand).name if strand.phase is Phase.READY else None)
        if not excess:
            passed, began = milestone(progress), thread_time()
            try:
                self._act(strand)
            except Failure as failure:
                self._fail(strand, failure.error)
            progress.cpu_seconds += thread_time() - began
            if progress.status is Status.RUNNING and milestone(progress) != passed:
                excess = family_excess(self.ledger.family_use())
        if excess:
            self._end(Status.FAILED, excess)
        return True

    def finish_action(self, token: str, outcome: Outcome) -> None:
        """An outcome that comes too late is dropped."""
        strand = self._holder(token)
        if not strand or strand.phase is not Phase.WORKING:
            return
        if outcome.run:
            record(self.ledger, Kind.RULES_RUN, strand, run=outcome.run)
        if awaits_callback(self._state(strand)) and not outcome.error:
            self.ledger.abandon(strand)
            record(self.ledger, Kind.TASK_SUBMITTED, strand, result=shown(outcome.value))
            self._wait(strand, Phase.CALLBACK, strand.due)
        else:
            self._settle(strand, outcome)

    def answer(self, token: str, outcome: Outcome) -> bool:
        """Whether a callback was awaited under this token. It may come before the action has returned."""
        strand = self._holder(token)
        if not strand or not awaits_callback(self._state(strand)):
            return False
        if strand.choices and not outcome.error:
            outcome = structs.replace(
                outcome, value=encode(parameters.chosen(decode(outcome.value), strand.choices))
            )
        record(self.ledger, Kind.ANSWERED, strand, by=outcome.by)
        self._settle(strand, outcome)
        return True

    def deliver(self, token: str, outcome: Outcome) -> None:
        """The end of a child execution."""
        if strand := self._holder(token):
            if isinstance(self._state(strand), d.Map):
                self._release(strand)
                self._leave(strand, outcome)
            else:
                self._settle(strand, outcome)

    def stop(self, error: Error) -> bool:
        """Whether it was still running."""
        if running := self._in_time():
            self._end(Status.STOPPED, error)
        return running

    def stop_for_parent(self) -> None:
        self.stop(Error(Code.STOPPED, "The execution that started this one no longer waits for it."))

    def _end(self, status: Status, error: Error | None = None, output: bytes | None = None) -> None:
        self._cancel(range(MAIN, MAIN + 1))
        self.progress.status, self.progress.error, self.progress.output = status, error, output
        record(self.ledger, Kind.ENDED, None, status=status, error=error)

    def _in_time(self) -> bool:
        progress = self.progress
        if progress.status is Status.RUNNING and progress.deadline and self.now >= progress.deadline:
            detail = f"The execution ran past its Timeout of {self.flow.timeout:g} seconds."
            self._end(Status.TIMED_OUT, Error(Code.EXECUTION_TIMEOUT, detail))
        return progress.status is Status.RUNNING

    def _holder(self, token: str) -> Strand | None:
        strand = self.ledger.holder(token) if self._in_time() else None
        # Past its time-out a task has failed, however late the step that says so.
        return strand if strand and (strand.due is None or strand.due > self.now) else None

    def _state(self, strand: Strand) -> d.State:
        return self.flow.states[strand.state]

    def _act(self, strand: Strand) -> None:
        match strand.phase:
            case Phase.READY:
                self._enter(strand)
            case Phase.QUEUED:
                self._begin_item(strand)
            case Phase.SLEEPING:
                self._complete(strand, bytes(strand.input))
            case _:
                raise Failure(Code.TASK_TIMEOUT, f'"{self._state(strand).name}" ran past its Timeout.')

    def _enter(self, strand: Strand) -> None:
        ledger, state = self.ledger, self._state(strand)
        self.progress.steps += 1
        if not strand.retries:
            strand.visit = self.progress.events + 1
            record(ledger, Kind.ENTERED, strand, input=strand.data)
        strand.input = strand.data
        if isinstance(state, d.Task):
            strand.token, strand.choices = new_token(), []
        if state.input:
            strand.input = Raw(Evaluation(ledger, strand).context(state.input, "InputConstructor"))
            record(ledger, Kind.INPUT_BUILT, strand, input=strand.input)
        match state:
            case d.Pass() | d.Succeed():
                self._complete(strand, bytes(strand.input))
            case d.Choice():
                self._complete(strand, bytes(strand.input), _chosen(state, Evaluation(ledger, strand)))
            case d.Fail():
                raise _failure_of(state, Evaluation(ledger, strand))
            case d.Wait():
                seconds = Evaluation(ledger, strand).seconds(state.seconds, "Seconds")
                record(ledger, Kind.WAITING, strand, seconds=seconds)
                self._wait(strand, Phase.SLEEPING, self.now + seconds)
            case d.Task():
                self._start_task(strand, state)
            case d.Parallel():
                starts = [(branch.states[branch.start], strand.input) for branch in state.branches]
                self._fork(strand, starts, Phase.READY, len(starts))
            case d.Map():
                items = _items(state, Evaluation(ledger, strand))
                self._fork(
                    strand, [(state, Raw(encode(item))) for item in items], Phase.QUEUED, state.concurrency
                )

    def _wait(self, strand: Strand, phase: Phase, until: float | None = None) -> None:
        strand.phase, strand.due = phase, until
        self.ledger.keep(strand)

    def _start_task(self, strand: Strand, state: d.Task) -> None:
        evaluation = Evaluation(self.ledger, strand)
        given = evaluation.value(state.parameters) if state.parameters else {}
        encoded = within(
            given, MAX_RAW_OUTPUT, Code.INVALID_PARAMETERS, f'What the Parameters of "{state.name}" build'
        )
        seconds = evaluation.seconds(state.timeout, "Timeout") if state.timeout else 0
        deadline = self.now + seconds if seconds else None
        key = f"{self.progress.uid}-{strand.visit}-{sum(strand.retries)}"
        record(self.ledger, Kind.TASK_STARTED, strand, parameters=shown(encoded), idempotency_key=key)
        if state.action == parameters.START:
            return self._start_flow(strand, state, parameters.typed(given, parameters.Start), key, deadline)
        if state.action == parameters.ASK:
            strand.choices = parameters.typed(given, parameters.Ask).choices
            return self._wait(strand, Phase.CALLBACK, deadline)
        detached = (
            state.action == parameters.INVOKE
            and state.mode is d.Mode.REQUEST
            and parameters.typed(given, parameters.Invoke).invocation_type == "Async"
        )
        name, callback = self.progress.name, awaits_callback(state)
        self.ledger.perform(
            Call(state.action, decode(encoded), name, state.name, key, strand.token, callback, deadline)
        )
        if detached:
            return self._complete(strand, b'{"Header":{},"Body":null}')
        return self._wait(strand, Phase.WORKING, deadline)

    def _start_flow(
        self, strand: Strand, state: d.Task, start: parameters.Start, key: str, deadline: float | None
    ) -> None:
        name = start.execution_name or key
        given = within(
            start.input, MAX_CONTEXT, Code.CONTEXT_TOO_LARGE, f'The input that "{state.name}" hands on'
        )
        self.ledger.start_flow(start.flow, name, given, strand, awaited=state.mode is d.Mode.SYSTEM_CALLBACK)
        if state.mode is d.Mode.REQUEST:
            self._complete(strand, encode({"FlowName": start.flow, "ExecutionName": name}))
        else:
            self._wait(strand, Phase.CALLBACK if awaits_callback(state) else Phase.CHILD, deadline)

    def _settle(self, strand: Strand, outcome: Outcome) -> None:
        if outcome.error:
            return self._fail(strand, outcome.error)
        try:
            return self._complete(strand, outcome.value)
        except Failure as failure:
            return self._fail(strand, failure.error)

    def _complete(self, strand: Strand, raw: bytes, chosen: str | None = None) -> None:
        """Both constructors see the raw output and the old store. Nothing is written until all has fitted."""
        ledger, state = self.ledger, self._state(strand)
        target, output, writes = chosen or state.next, raw, {}
        if state.output or state.globals:
            evaluation = Evaluation(ledger, strand, raw)
            if state.output:
                output = evaluation.context(state.output, "OutputConstructor")
            for key, value in evaluation.value(state.globals).items() if state.globals else ():
                writes[key] = within(
                    value, MAX_GLOBAL, Code.GLOBAL_TOO_LARGE, f'The global "{key}" of "{state.name}"'
                )
        if target:
            fitting(output, MAX_CONTEXT, Code.CONTEXT_TOO_LARGE, f'What "{state.name}" hands to "{target}"')
        for key, value in writes.items():
            ledger.globals[key] = value
            record(ledger, Kind.GLOBAL_WRITTEN, strand, key, value=Raw(value))
        constructed = {"raw_output": shown(raw)} if state.output else {}
        record(ledger, Kind.EXITED, strand, target or "", **constructed, output=shown(output))
        self._release(strand)
        if target:
            self._go(strand, state.machine.states[target], output)
        else:
            self._leave(strand, Outcome(output))

    def _go(self, strand: Strand, state: d.State, data: bytes) -> None:
        strand.state, strand.data, strand.input = state.number, Raw(data), NOTHING
        strand.visit, strand.retries, strand.error = 0, [], None
        self._wait(strand, Phase.READY, self.now)

    def _fail(self, strand: Strand, error: Error) -> None:
        if strand.phase is Phase.QUEUED:
            return self._leave(strand, Outcome(error=error))
        ledger, state = self.ledger, self._state(strand)
        strand.error = error
        if (delay := _retry_delay(state, strand, error)) is not None:
            record(ledger, Kind.RETRYING, strand, error=error, seconds=delay)
            self._release(strand)
            return self._wait(strand, Phase.READY, self.now + delay)
        if catch := next((each for each in state.catches if each.takes(error)), None):
            try:
                evaluation = Evaluation(ledger, strand, encode(error))
                output = evaluation.context(catch.output, "Catch") if catch.output else bytes(strand.input)
            except Failure as failure:
                error = failure.error
            else:
                record(ledger, Kind.CAUGHT, strand, catch.next, error=error, output=Raw(output))
                self._release(strand)
                return self._go(strand, state.machine.states[catch.next], output)
        record(ledger, Kind.FAILED, strand, error=error)
        self._release(strand)
        return self._leave(strand, Outcome(error=error))

    def _release(self, strand: Strand) -> None:
        """Lets go of whatever the strand's state had under way."""
        if waits(strand):
            self.ledger.abandon(strand)
        if fork := strand.fork:
            self._cancel(range(fork.first, fork.first + fork.count))
        strand.phase, strand.token, strand.fork, strand.due = Phase.DONE, "", None, None

    def _cancel(self, numbers: range) -> None:
        for strand in self.ledger.remove(numbers):
            if strand.visit and strand.phase is not Phase.DONE:
                record(self.ledger, Kind.CANCELLED, strand)
            self._release(strand)

    def _fork(self, strand: Strand, starts: list[tuple[d.State, Raw]], phase: Phase, at_once: int) -> None:
        check_fork(self.progress, len(starts))
        fork = strand.fork = Fork(
            self.progress.strands, len(starts), min(at_once or len(starts), len(starts))
        )
        self.progress.strands += fork.count
        record(self.ledger, Kind.FORKED, strand, count=fork.count)
        self._wait(strand, Phase.FORKED)
        prefix = f"{strand.label and strand.label + ' / '}{self._state(strand).name}"
        for index, (state, data) in enumerate(starts):
            child = Strand(
                fork.first + index, state.number, data, parent=strand.number, label=f"{prefix}[{index}]"
            )
            self._wait(child, phase, self.now if index < fork.started else None)
        if not starts:
            self._join(strand, fork)

    def _begin_item(self, strand: Strand) -> None:
        """Its input is built only now, so that a long Map does not hold every input at once."""
        assert strand.parent is not None
        owner, state, item = self.ledger.strand(strand.parent), self._state(strand), bytes(strand.data)
        assert isinstance(state, d.Map) and owner.fork
        if state.item:
            item = Evaluation(self.ledger, owner, item=item).context(state.item, "ItemConstructor")
        fitting(item, MAX_CONTEXT, Code.CONTEXT_TOO_LARGE, f"The item {strand.label}")
        if state.distributed:
            strand.token, strand.data = new_token(), NOTHING
            self.ledger.start_item(state, f"{self.progress.uid}-{strand.number}", item, strand)
            self._wait(strand, Phase.CHILD)
        else:
            self._go(strand, state.processor.states[state.processor.start], item)

    def _leave(self, strand: Strand, outcome: Outcome) -> None:
        """The strand has come to the end of its machine."""
        strand.phase = Phase.DONE
        if strand.parent is None:
            status = Status.FAILED if outcome.error else Status.SUCCEEDED
            return self._end(status, outcome.error, None if outcome.error else outcome.value)
        owner = self.ledger.strand(strand.parent)
        fork, state = owner.fork, self._state(owner)
        assert fork
        strand.data, strand.input = (
            Raw(encode({"Error": outcome.error}) if outcome.error else outcome.value),
            NOTHING,
        )
        self._wait(strand, Phase.DONE)
        fork.ended += 1
        fork.failed += bool(outcome.error)
        fork.size += len(strand.data)
        self.ledger.keep(owner)
        if outcome.error and not _tolerates(state, fork):
            return self._fail(owner, outcome.error)
        if fork.size > MAX_RAW_OUTPUT:
            detail = f'The outputs within "{state.name}" come to more than {MAX_RAW_OUTPUT // KIB**2} MiB.'
            return self._fail(owner, Error(Code.CONTEXT_TOO_LARGE, detail))
        if fork.started < fork.count:
            self._wait(self.ledger.strand(fork.first + fork.started), Phase.QUEUED, self.now)
            fork.started += 1
        return self._join(owner, fork) if fork.ended == fork.count else None

    def _join(self, owner: Strand, fork: Fork) -> None:
        outputs = [each.data for each in self.ledger.remove(range(fork.first, fork.first + fork.count))]
        owner.fork = None
        joined: dict[str, Any] = {"Items": outputs}
        if isinstance(self._state(owner), d.Parallel):
            joined = {f"Branch{index}": output for index, output in enumerate(outputs)}
        self._settle(owner, outcome_of(joined))


def new_token() -> str:
    return TOKEN_PREFIX + secrets.token_hex(24)


def awaits_callback(state: d.State) -> bool:
    return isinstance(state, d.Task) and state.mode is d.Mode.CUSTOM_CALLBACK


def outcome_of(value: object, run: int | None = None) -> Outcome:
    """A raw output, or the error that it cannot be one."""
    try:
        return Outcome(within(value, MAX_RAW_OUTPUT, Code.CONTEXT_TOO_LARGE, "The raw output"), run=run)
    except Failure as failure:
        return Outcome(error=failure.error, run=run)
    except (TypeError, ValueError, RecursionError) as error:
        return Outcome(error=Error.of(Code.INVALID_OUTPUT, f"The result is not JSON: {error}"), run=run)


def outcome_for_parent(progress: Progress) -> Outcome:
    return Outcome(progress.output) if progress.output else Outcome(error=progress.error)


def _chosen(state: d.Choice, evaluation: Evaluation) -> str:
    holding = (branch.next for branch in state.branches if evaluation.value(branch.condition, condition=True))
    if target := next(holding, state.next):
        return target
    raise Failure(Code.NO_CHOICE, f'No Condition of "{state.name}" holds, and it has no Default.')


def _failure_of(state: d.Fail, evaluation: Evaluation) -> Failure:
    values = (evaluation.value(state.code), evaluation.value(state.detail))
    code, detail = (value if isinstance(value, str) else encode(value).decode() for value in values)
    return Failure(code or Code.FAILED, detail)


def _items(state: d.Map, evaluation: Evaluation) -> list[Any]:
    items = evaluation.value(state.items)
    if not isinstance(items, list):
        raise evaluation.failure(f"ItemsPath must give an array, not {kind_of(items)}")
    if len(items) > d.MAX_ITEMS:
        raise Failure(
            Code.LIMIT, f'"{state.name}" has {len(items):,} items, and a Map takes {d.MAX_ITEMS:,}.'
        )
    return items


def _retry_delay(state: d.State, strand: Strand, error: Error) -> float | None:
    """Counts the retry that it grants."""
    for index, rule in enumerate(state.retries):
        if rule.takes(error):
            strand.retries = strand.retries or [0] * len(state.retries)
            if strand.retries[index] >= rule.attempts:
                break
            strand.retries[index] += 1
            return rule.delay(strand.retries[index] - 1)
    return None


def _tolerates(state: d.State, fork: Fork) -> bool:
    return isinstance(state, d.Map) and (
        fork.failed <= state.tolerated_count or fork.failed * 100 <= state.tolerated_percentage * fork.count
    )
