"""What people and programs do with executions: start, await, stop, and answer a callback."""

import time

from django.db import transaction

from composer.models import Flow
from composer.services.errors import Refused
from engine.errors import InputError
from engine.flows.data import execution_input
from engine.flows.failure import Code, Error
from engine.flows.position import Outcome, Status
from engine.flows.step import outcome_of
from tracking.flows.models import Execution, Strand
from tracking.flows.naming import enrol, version_to_start
from tracking.flows.turns import take_turn, turn

FIRST_POLL, SLOWEST_POLL = 0.005, 0.1


def start(
    flow: Flow, given: object, caller: str, name: str = "", version: int | None = None
) -> tuple[Execution, bool]:
    """Gives the execution after its first turn, and whether it is new."""
    chosen = version_to_start(flow, version)
    new = Execution(flow=flow, version=chosen, name=name, input=execution_input(given), started_by=caller)
    with transaction.atomic():
        execution = enrol(new)
        if execution is new:
            take_turn(new)
    return execution, execution is new


def wait_for(execution: Execution, seconds: float) -> None:
    """Brings it up to date when it has ended, or when the time is up."""
    deadline, pause = time.monotonic() + seconds, FIRST_POLL
    running = Execution.objects.filter(pk=execution.pk, status=Status.RUNNING.value)
    while running.exists() and time.monotonic() < deadline:
        time.sleep(pause)
        pause = min(pause * 1.5, SLOWEST_POLL)
    execution.refresh_from_db()


def stop(execution: Execution, caller: str, reason: str = "") -> None:
    error = Error.of(Code.STOPPED, f"Stopped by {caller}" + (f": {reason}" if reason else "."))
    stopped = turn(execution.pk, lambda stepper: stepper.stop(error))
    execution.refresh_from_db()
    if not stopped:
        raise Refused(f"The execution has already ended, as {execution.status}.")


def awaiting(token: str) -> Execution | None:
    """The execution that waits for a callback with this token."""
    strands = Strand.objects.filter(token=token, awaits_callback=True).select_related("execution__flow")
    return next((strand.execution for strand in strands), None) if token.isprintable() else None


def answer(execution: Execution, token: str, outcome: Outcome) -> None:
    if not turn(execution.pk, lambda stepper: stepper.answer(token, outcome)):
        raise Refused("The task no longer waits. It was answered, or it timed out or was stopped.")
    execution.refresh_from_db()


def success(output: object) -> Outcome:
    """An output that cannot be kept is refused, so that the token is not spent on it."""
    outcome = outcome_of(output)
    if outcome.error:
        raise InputError(outcome.error.detail)
    return outcome
