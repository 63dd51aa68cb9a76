"""The engine's part of a run, within the server's limits, packed for storing."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache, partial
from time import perf_counter

from django.conf import settings
from lxml import etree
from msgspec import Struct
from msgspec.structs import replace

from composer.models import Source
from composer.services import compiled
from engine.errors import InputError, LimitError, RunError
from engine.executor.host import Host
from engine.executor.limits import Limits
from engine.executor.result import Result
from engine.facts.xml import document_text, parse_document
from engine.facts.xml_names import xpath_parts
from engine.language.program import Program
from engine.tracing.events import Level
from engine.tracing.packing import pack
from engine.tracing.recording import Recorded, record, record_of_kill
from tracking.helper_process import die_after, in_helper
from tracking.host import hosted

# Time for the engine to stop a run itself, which keeps its trace.
SECONDS_BEFORE_KILL = 1


class Job(Struct, frozen=True):
    source: Source
    inputs: Sequence[object]
    level: Level
    clock: datetime
    perform_actions: bool
    # These go before the operator's.
    given: Host


class Performed(Struct, frozen=True):
    recording: bytes
    events: bytes
    firings: dict[str, int]
    refirings: dict[str, int]
    result: Result | None
    result_json: bytes
    error: InputError | RunError | None
    seconds: float
    traced: bool


def server_limits() -> Limits:
    limits = settings.LIMITS
    return Limits(seconds=limits.run_seconds, facts=limits.facts, megabytes=limits.run_megabytes)


def perform(job: Job) -> Performed:
    """No deadline reaches into libxml2, so a ruleset with an XPath runs in a process that can be killed."""
    program = compiled.ruleset_of(job.source).program
    if job.given.classes or not has_xpath(program):
        return _packed(_record(job, server_limits()))
    texts = [document_text(each) if isinstance(each, etree._ElementTree) else each for each in job.inputs]
    start = perf_counter()
    if performed := in_helper(partial(_perform_in_helper, replace(job, inputs=texts), server_limits())):
        return performed
    seconds, allowed = perf_counter() - start, settings.LIMITS.run_seconds
    slow = (
        f"The run was stopped at its time limit of {allowed:g} seconds, inside an XPath or a host function."
    )
    error = LimitError(slow if seconds > allowed else "The process that ran the rules died.")
    return _packed(record_of_kill(program, job.inputs, job.clock, error, seconds))


def _record(job: Job, limits: Limits) -> Recorded:
    ruleset = hosted(compiled.ruleset_of(job.source), job.perform_actions, job.given)
    return record(ruleset, job.inputs, job.level, job.clock, limits=limits)


def _perform_in_helper(job: Job, limits: Limits) -> Performed:
    inputs = [parse_document(each) if isinstance(each, str) else each for each in job.inputs]
    # A run with no time at all, so that compiling is done before the clock starts.
    record(compiled.ruleset_of(job.source), [], job.level, job.clock, limits=Limits(seconds=0))
    die_after((limits.seconds or 0) + SECONDS_BEFORE_KILL)
    try:
        recorded = _record(replace(job, inputs=inputs), limits)
    finally:
        die_after(0)
    return _packed(replace(recorded, result=recorded.result and replace(recorded.result, objects=[])))


def _packed(recorded: Recorded) -> Performed:
    recorder = recorded.recorder
    return Performed(
        pack(recorded.recording),
        pack(recorder.trace()),
        recorder.firings,
        recorder.refirings,
        recorded.result,
        bytes(recorded.recording.result),
        recorded.error,
        recorded.seconds,
        not recorded.recording.killed,
    )


@lru_cache(maxsize=64)
def has_xpath(program: Program) -> bool:
    return bool(xpath_parts(program))
