"""A run together with all that is needed to make it again."""

import gc
from collections.abc import Mapping, Sequence
from datetime import datetime
from time import perf_counter

from msgspec import Raw, Struct

from engine.errors import InputError, LimitError, RunError
from engine.executor.limits import Limits
from engine.executor.result import Result
from engine.facts.json_text import dump_json
from engine.language.program import Program
from engine.ruleset import Ruleset
from engine.tracing.answers import Answers
from engine.tracing.events import Level
from engine.tracing.recorder import EVENT_LIMIT, Recorder

NO_RESULT = Raw(b"null")


class Recording(Struct, frozen=True, array_like=True):
    """Stored by position: add fields only at the end, with a default."""

    # As JSON or XML text.
    inputs: list[str]
    # The classes of the live objects that the run was given or made. No text can stand for those.
    live: list[str]
    clock: datetime
    answers: Answers
    result: Raw
    error: str
    failed_rule: str | None
    progress: int
    at_limit: bool = False
    # Whether its process was killed, as would be the one that replayed it.
    killed: bool = False


class Recorded(Struct, frozen=True):
    recording: Recording
    recorder: Recorder
    result: Result | None
    error: InputError | RunError | None
    seconds: float


def record(
    ruleset: Ruleset,
    inputs: Sequence[object],
    level: Level,
    clock: datetime,
    limit: int = EVENT_LIMIT,
    limits: Limits | None = None,
) -> Recorded:
    """Runs the ruleset. A run that fails is recorded up to the failure."""
    texts = [_text(given) for given in inputs]
    recorder = Recorder(ruleset.program, level, limit)
    result: Result | None = None
    error: InputError | RunError | None = None
    ruleset.prepare(*inputs, interceptor=recorder, limits=limits)
    start = perf_counter()
    try:
        result = ruleset.run(*inputs, interceptor=recorder, now=clock, limits=limits)
    except (InputError, RunError) as failure:
        error = failure
    seconds = perf_counter() - start
    if isinstance(error, LimitError):
        # Otherwise all that the run filled would stay in memory, through the error and through cycles.
        error.__traceback__ = error.__context__ = None
        gc.collect()
    objects = [given for given, text in zip(inputs, texts, strict=True) if text is None]
    objects += result.objects if result else ()
    recording = Recording(
        [text for text in texts if text is not None],
        sorted({type(each).__name__ for each in objects}),
        clock,
        recorder.answers,
        result_json(result),
        str(error or ""),
        error.rule if isinstance(error, RunError) else None,
        recorder.progress,
        isinstance(error, LimitError),
    )
    return Recorded(recording, recorder, result, error, seconds)


def record_of_kill(
    program: Program, inputs: Sequence[object], clock: datetime, error: RunError, seconds: float
) -> Recorded:
    """For a run whose events went with its process."""
    texts = [text for given in inputs if (text := _text(given)) is not None]
    recording = Recording(texts, [], clock, {}, NO_RESULT, str(error), None, 0, at_limit=True, killed=True)
    return Recorded(recording, Recorder(program, Level.OUTCOME), None, error, seconds)


def result_json(result: Result | None) -> Raw:
    return Raw(dump_json(result.as_dict())) if result else NO_RESULT


def _text(given: object) -> str | None:
    if isinstance(given, Mapping):
        try:
            return dump_json(dict(given))
        except TypeError, ValueError, RecursionError:
            return None
    # Loading lxml would slow the start of every run on JSON.
    from lxml import etree

    from engine.facts.xml import copy_document, document_text

    if isinstance(given, etree._ElementTree):
        return document_text(given)
    return document_text(copy_document(given)) if etree.iselement(given) else None
