"""A turn takes an execution's due steps in one transaction. Jobs bring on its later turns."""

import time
from collections.abc import Callable
from decimal import Decimal

import msgspec
from django.db import transaction
from structlog import get_logger

from composer.services.errors import Busy
from engine.flows.data import encode
from engine.flows.definition import Machine
from engine.flows.failure import Code, Error
from engine.flows.position import Call, Outcome
from engine.flows.step import Stepper, outcome_for_parent
from tracking.flows.host import performer
from tracking.flows.ledger import StoredLedger, progress_of
from tracking.flows.models import Execution, Watch
from tracking.jobs.queue import Claim, background

STEPS_PER_TURN = 100
SECONDS_PER_TURN = 0.02
MOST_INTERRUPTIONS = 10
PAUSE_WHEN_BUSY = 0.25

type Change = Callable[[Stepper], object]

_read_call = msgspec.json.Decoder(tuple[int, Call], float_hook=Decimal).decode


def turn(execution_id: int, change: Change) -> bool:
    """Makes the change, goes on from there, and tells whether the change took."""
    with transaction.atomic():
        row = _locked(execution_id)
        return bool(row and row.running and take_turn(row, change))


def take_turn(row: Execution, change: Change | None = None) -> object:
    """For a caller that holds the running execution's lock."""
    result, due = _take_steps(row, change)
    if not row.running:
        advance.cancel(str(row.pk))
    elif due is not None:
        advance.schedule(str(row.pk), at=due)
    return result


@background(quick=True)
def advance(job: Claim) -> float | None:
    with transaction.atomic():
        row = _locked(int(job.key))
        return _take_steps(row, None)[1] if row and row.running else None


@background(quick=True)
def stop_child(job: Claim) -> None:
    turn(int(job.key), Stepper.stop_for_parent)


@background()
def perform(job: Claim) -> float | None:
    """The turn that takes the outcome also deletes this job, so a finished task is never performed again."""
    execution_id, call = _read_call(job.payload)
    if call.deadline and call.deadline <= time.time():
        return None
    if job.tries > MOST_INTERRUPTIONS:
        outcome = Outcome(
            error=Error(Code.TASK_INTERRUPTED, f"The task was cut off {MOST_INTERRUPTIONS} times.")
        )
    else:
        try:
            outcome = performer().perform(call)
        except Busy:
            return time.time() + PAUSE_WHEN_BUSY
    if outcome.error:
        get_logger().info("task failed", execution=call.execution, state=call.state, code=outcome.error.code)
    turn(execution_id, lambda stepper: stepper.finish_action(call.token, outcome))
    return None


def _locked(execution_id: int) -> Execution | None:
    rows = Execution.objects.select_for_update(of=["self"], no_key=True).select_related("version")
    return next(iter(rows.filter(pk=execution_id).order_by()), None)


def _take_steps(row: Execution, change: Change | None) -> tuple[object, float | None]:
    """Gives the change's result, and when the next turn is due."""
    ledger = StoredLedger(row)
    stepper, began = Stepper(ledger, time.time()), time.monotonic()
    ledger.load_due(stepper.now, STEPS_PER_TURN)
    if not row.strand_count:
        stepper.start(_machine(ledger))
    result = change and change(stepper)
    unfinished = not change and bool(row.strand_count) and _hear_children(ledger, stepper)
    for _ in range(STEPS_PER_TURN):
        if not stepper.step() or time.monotonic() - began > SECONDS_PER_TURN:
            break
    _keep(ledger)
    due = stepper.now if unfinished and row.running else ledger.next_due()
    # Behind all that fell due meanwhile, so that a long execution takes turns with the others.
    return result, due and max(due, time.time())


def _machine(ledger: StoredLedger) -> Machine:
    number = ledger.row.map_state
    return ledger.flow.machine if number is None else ledger.flow.states[number].inner[0]


def _hear_children(ledger: StoredLedger, stepper: Stepper) -> bool:
    """Tells whether more may have ended than one turn takes."""
    ended = list(
        Watch.objects.filter(execution=ledger.row, ended=True).select_related("child")[:STEPS_PER_TURN]
    )
    if ended:
        ledger.load_holders([watch.token for watch in ended])
    for watch in ended:
        stepper.deliver(watch.token, outcome_for_parent(progress_of(watch.child)))
    return len(ended) == STEPS_PER_TURN


def _keep(ledger: StoredLedger) -> None:
    row = ledger.row
    ledger.write()
    perform.cancel(*ledger.dropped_calls)
    for token, call in ledger.calls.items():
        perform.schedule(token, payload=encode((row.pk, call)))
    to_start, to_stop = ledger.write_children()
    advance.schedule(*map(str, to_start))
    # News of a failure or a stop goes ahead of the children that it makes needless.
    ahead = row.started_at.timestamp()
    stop_child.schedule(*map(str, to_stop), at=ahead)
    if not row.running and (watchers := sorted(row.watchers.values_list("execution", flat=True))):
        row.watchers.update(ended=True)
        advance.schedule(*map(str, watchers), at=ahead if row.failure else None)
