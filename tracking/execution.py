"""The one way to run a stored ruleset. Every such run is recorded."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

from django.utils import timezone
from prometheus_client import Histogram
from structlog.contextvars import bind_contextvars

from composer.models import Ruleset, Version
from composer.services import compiled
from composer.services.errors import Refused
from engine.errors import InputError, LimitError, RunError
from engine.executor.host import Host
from engine.executor.result import Result
from engine.ruleset import Classes, Functions
from engine.tracing.events import Level
from tracking.bulkhead import compartments
from tracking.input_sizes import check_sizes
from tracking.models import Outcome, Policy, Run
from tracking.models.runs import LONGEST_CORRELATION_ID
from tracking.performing import Job, Performed, perform
from tracking.storage import WhileStoring, store

RUNS = Histogram(
    "rulewright_run_seconds",
    "The engine's time for a recorded run.",
    ["ruleset", "outcome"],
    buckets=(0.0005, 0.002, 0.01, 0.05, 0.25, 1, 5),
)
_runs_of = cache(RUNS.labels)


@dataclass(frozen=True)
class Execution:
    """`result` and `error` are not masked: they are for the program that asked, not for a page."""

    run: Run
    result: Result | None
    error: InputError | RunError | None
    # The result as it was recorded.
    result_json: bytes = b"null"


def execute(
    ruleset: Ruleset,
    inputs: Sequence[object],
    *,
    caller: str,
    version: Version | None = None,
    correlation_id: str = "",
    now: datetime | None = None,
    perform_actions: bool = False,
    functions: Functions = (),
    classes: Classes = (),
    while_storing: WhileStoring | None = None,
) -> Execution:
    """Runs a version or, with none, the draft. Raises RulesError or Refused where no run could begin.

    `functions` and `classes` go before the operator's. `while_storing` shares the run's transaction.
    """
    if ruleset.archived:
        raise Refused(f"{ruleset.name} is archived, so it cannot be run.")
    if len(correlation_id) > LONGEST_CORRELATION_ID or not correlation_id.isprintable():
        raise Refused(f"A correlation id is at most {LONGEST_CORRELATION_ID} printable characters.")
    check_sizes(inputs)
    source = version.source if version else compiled.snapshot(ruleset)
    level = Policy.of(ruleset).level
    started_at = timezone.now()
    clock = now or started_at.astimezone(timezone.get_default_timezone())
    clock = clock if clock.tzinfo else clock.replace(tzinfo=UTC)
    with compartments[ruleset.pk].admitted() as compartment:
        done = perform(Job(source, inputs, Level(level), clock, perform_actions, Host(functions, classes)))
        compartment.last_met_a_limit = isinstance(done.error, LimitError)
    run = Run(
        ruleset_id=ruleset.pk,
        source_id=source.pk,
        version=version.number if version else None,
        outcome=_outcome(done),
        started_at=started_at,
        caller=caller,
        correlation_id=correlation_id,
        microseconds=round(done.seconds * 1e6),
        firings=sum(done.firings.values()),
        level=level if done.traced else Level.OUTCOME.value,
    )
    store(run, done.recording, done.events, done.firings, done.refirings, while_storing)
    _runs_of(ruleset.slug, run.outcome).observe(done.seconds)
    bind_contextvars(ruleset=ruleset.slug, version=run.version, run=run.pk, outcome=run.outcome)
    return Execution(run, done.result, done.error, done.result_json)


def _outcome(done: Performed) -> Outcome:
    if done.result:
        return Outcome.HALTED if done.result.halted else Outcome.COMPLETED
    return Outcome.REFUSED if isinstance(done.error, InputError) else Outcome.FAILED
