"""Runs a ruleset's saved tests on its draft, within the server's limits."""

from collections.abc import Sequence
from functools import partial
from threading import Condition
from time import monotonic

from cachetools import TTLCache, cached
from django.conf import settings
from msgspec import Struct

from composer.models import Ruleset, Source
from composer.services import compiled, drafts, shared
from composer.services.errors import Refused
from composer.services.pieces import digest_of
from engine.errors import Problem, RulesError
from engine.executor.limits import Limits
from engine.testing.coverage import Coverage, coverage_of
from engine.testing.judging import Judge, Verdict
from engine.testing.model import SavedTest
from engine.wording import counted
from tracking.helper_process import die_after, in_helper
from tracking.host import provided
from tracking.performing import has_xpath, server_limits
from tracking.testing.models import StoredTest

# A test that reads the clock or asks the host may change its verdict by itself.
SECONDS_KEPT = 60
MOST_NAMED = 3


class Results(Struct, frozen=True):
    """With `problems` in the rules or a `failure`, no test has a verdict. Nothing in here is masked."""

    source: Source
    verdicts: dict[str, Verdict] = {}
    coverage: Coverage | None = None
    problems: list[Problem] = []
    failure: str = ""

    @property
    def failing(self) -> list[str]:
        return [name for name, verdict in self.verdicts.items() if not verdict.passed]


def source_of(text: str) -> Source:
    """Not stored, since most drafts are never run in any other way."""
    return Source(text=text, digest=digest_of(text), vocabularies=shared.texts_for(text))


def results_of(ruleset: Ruleset, rows: Sequence[StoredTest]) -> Results:
    return _lately(source_of(drafts.text_of(ruleset)), rows)


def refuse_if_failing(sender: object, ruleset: Ruleset, text: str, **signal: object) -> None:
    if not (rows := list(ruleset.saved_tests.all())):
        return
    results = _run(source_of(text), rows)
    if results.failure:
        raise Refused(results.failure)
    if failing := results.failing:
        names = ", ".join(f"“{name}”" for name in failing[:MOST_NAMED]) + ", …" * (len(failing) > MOST_NAMED)
        raise Refused(f"It cannot be published with {counted(len(failing), 'failing test')}: {names}.")


def _run(source: Source, rows: Sequence[StoredTest]) -> Results:
    try:
        program = compiled.ruleset_of(source).program
    except RulesError as error:
        return Results(source, problems=error.problems)
    tests = [test for row in rows if not (test := row.test).skip]
    seconds = settings.LIMITS.batch_seconds
    job = partial(_judge, source, tests, server_limits(), seconds)
    verdicts = in_helper(partial(_killable, job, seconds)) if has_xpath(program) else job()
    if verdicts is None:
        return Results(source, failure=f"The saved tests took longer than {seconds:g} seconds together.")
    return Results(source, {verdict.name: verdict for verdict in verdicts}, coverage_of(program, verdicts))


def _key(source: Source, rows: Sequence[StoredTest]) -> object:
    return source.digest, len(source.vocabularies), digest_of("".join(row.text for row in rows))


_lately = cached(TTLCache(32, SECONDS_KEPT), key=_key, condition=Condition())(_run)


def _judge(source: Source, tests: list[SavedTest], limits: Limits, seconds: float) -> list[Verdict] | None:
    judge, deadline = Judge(compiled.ruleset_of(source), provided(), limits), monotonic() + seconds
    verdicts = [judge.verdict(test) for test in tests if monotonic() < deadline]
    return verdicts if len(verdicts) == len(tests) else None


def _killable(job: partial[list[Verdict] | None], seconds: float) -> list[Verdict] | None:
    die_after(seconds)
    try:
        return job()
    finally:
        die_after(0)
