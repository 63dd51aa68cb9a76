"""The one way to run a stored ruleset. Every such run is recorded."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from django.utils import timezone

from composer.models import Ruleset, Version
from composer.services import compiled
from composer.services.errors import Refused
from engine.errors import InputError, RunError
from engine.executor.result import Result
from engine.tracing.events import Level
from engine.tracing.packing import pack
from engine.tracing.recording import Recorded, record
from tracking.models import Outcome, Policy, Run
from tracking.models.runs import LONGEST_CORRELATION_ID
from tracking.storage import store

type Host = Mapping[str, Any] | Iterable[Any]


@dataclass(frozen=True)
class Execution:
    """`result` and `error` are not masked: they are for the program that asked, not for a page."""

    run: Run
    result: Result | None
    error: InputError | RunError | None


def execute(
    ruleset: Ruleset,
    inputs: Sequence[object],
    *,
    caller: str,
    version: Version | None = None,
    correlation_id: str = "",
    now: datetime | None = None,
    functions: Host = (),
    classes: Host = (),
) -> Execution:
    """Runs a version or, with none, the draft. Raises RulesError or Refused where no run could begin."""
    if ruleset.archived:
        raise Refused(f"{ruleset.name} is archived, so it cannot be run.")
    if len(correlation_id) > LONGEST_CORRELATION_ID or not correlation_id.isprintable():
        raise Refused(f"A correlation id is at most {LONGEST_CORRELATION_ID} printable characters.")
    source = version.source if version else compiled.snapshot(ruleset)
    engine = compiled.ruleset_of(source)
    if functions or classes:
        engine = engine.with_host(functions=functions, classes=classes)
    level = Policy.of(ruleset).level
    started_at = timezone.now()
    clock = now or started_at.astimezone(timezone.get_default_timezone())
    recorded = record(engine, inputs, Level(level), clock if clock.tzinfo else clock.replace(tzinfo=UTC))
    recorder = recorded.recorder
    run = Run(
        ruleset=ruleset,
        source=source,
        version=version.number if version else None,
        outcome=_outcome(recorded),
        started_at=started_at,
        caller=caller,
        correlation_id=correlation_id,
        microseconds=round(recorded.seconds * 1e6),
        firings=recorder.firings.total(),
        level=level,
    )
    store(run, pack(recorded.recording), pack(recorder.trace()), recorder.firings, recorder.refirings)
    return Execution(run, recorded.result, recorded.error)


def _outcome(recorded: Recorded) -> Outcome:
    if recorded.result:
        return Outcome.HALTED if recorded.result.halted else Outcome.COMPLETED
    return Outcome.REFUSED if isinstance(recorded.error, InputError) else Outcome.FAILED
