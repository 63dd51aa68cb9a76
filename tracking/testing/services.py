"""Changes to a ruleset's saved tests. Each is noted in its history."""

from collections.abc import Iterable
from functools import partial
from itertools import count

from django.contrib.auth.models import User
from django.utils import timezone
from msgspec.structs import replace

from composer.models import AuditEntry, Ruleset, Source
from composer.services import compiled, drafts, rows
from composer.services.errors import Conflict, Refused, TooLarge
from engine.errors import InputError
from engine.facts.files import dump_json
from engine.testing.answers import answering
from engine.testing.capturing import accepted, captured
from engine.testing.model import SavedTest
from engine.testing.reading import check_test, read_tests
from engine.testing.writing import tests_text
from engine.tracing.packing import unpack_recording
from engine.tracing.phrases import MASKED
from tracking.execution import execute
from tracking.host import provided
from tracking.models import Outcome, Run
from tracking.performing import server_limits
from tracking.testing.models import StoredTest
from tracking.testing.results import results_of
from tracking.testing.sight import Sight, sights

MOST_TESTS = 2000
LONGEST_TEST = 1_000_000
EXPORTED_MASKED = "Its sensitive values are hidden. Have someone who may see them export it."

Action = AuditEntry.Action


def recorded_run(row: StoredTest, user: User) -> Run:
    """A new run of the draft on its inputs, with its answers, of which to ask why."""
    if look_at(row, user).veil:
        raise Refused("Only someone who may see sensitive values can make a new run of this test.")
    test = row.test
    asked = {answer.function for answer in test.answers}
    functions = answering(test.answers, {name: each for name, each in provided().items() if name in asked})
    caller = user.get_username()
    return execute(row.ruleset, test.inputs(), caller=caller, now=test.now, functions=functions).run


def look_at(row: StoredTest, user: User) -> Sight:
    return sights(user, row.ruleset, [row], results_of(row.ruleset, [row]))[0]


def every_test(ruleset: Ruleset) -> list[StoredTest]:
    return list(ruleset.saved_tests.prefetch_related("sources"))


def add(ruleset: Ruleset, test: SavedTest, user: User) -> StoredTest:
    check_test(test)
    source = _draft_for(ruleset, [test])
    with rows.locked(ruleset):
        return _store(StoredTest(ruleset=ruleset), test, user, source)


def add_from_run(run: Run, user: User, name: str = "") -> StoredTest:
    ruleset, recording = run.ruleset, unpack_recording(run.record.recording)
    if sum(map(len, recording.inputs)) > LONGEST_TEST:
        raise _too_long()
    try:
        test = captured(compiled.ruleset_of(run.source), name, recording, server_limits())
    except InputError as error:
        raise Refused(f"No test can be made of this run. {error}") from None
    check_test(replace(test, name=name or str(run)))
    with rows.locked(ruleset):
        row = StoredTest(ruleset=ruleset, refused=run.outcome == Outcome.REFUSED)
        return _store(row, replace(test, name=name or _free_name(ruleset, str(run))), user, run.source)


def change(row: StoredTest, test: SavedTest, user: User, revision: int | None = None) -> StoredTest:
    check_test(test)
    whole, seen = look_at(row, user).unveiled(test), row.revision
    source = _draft_for(row.ruleset, [whole])
    with rows.locked(row.ruleset):
        return _store(_as_seen(row, seen if revision is None else revision), whole, user, source)


def accept(ruleset: Ruleset, chosen: Iterable[StoredTest], user: User) -> int:
    """Makes those that fail, or expect nothing yet, expect what the draft gives. Returns how many."""
    chosen = list(chosen)
    results = results_of(ruleset, chosen)
    if results.problems or results.failure:
        raise Refused(results.failure or "The draft cannot run until its errors are corrected.")
    with rows.locked(ruleset):
        if ruleset.digest != results.source.digest:
            raise Refused(f"{ruleset.updated_by} changed the draft meanwhile. Look over the results again.")
        due = [
            (row, verdict)
            for row in chosen
            if (verdict := results.verdicts.get(row.name)) and not (verdict.passed and verdict.checks)
        ]
        source = _draft_for(ruleset, (row.test for row, _ in due))
        for row, verdict in due:
            _store(_as_seen(row, row.revision), accepted(row.test, verdict), user, source)
    return len(due)


def delete(row: StoredTest, user: User) -> None:
    with rows.locked(row.ruleset):
        _note(row, user, Action.DELETED, row.test, None)
        row.delete()


def exported(ruleset: Ruleset, user: User) -> str:
    """A masked test would fail, so it is marked as skipped."""
    stored = every_test(ruleset)
    seen = sights(user, ruleset, stored, results_of(ruleset, []))
    return tests_text(
        test if (test := sight.test) == sight.row.test else replace(test, skip=EXPORTED_MASKED)
        for sight in seen
    )


def take_in(ruleset: Ruleset, text: str, user: User) -> int:
    """Adds a file's tests, or replaces their namesakes: all of them or none. Returns how many it took."""
    tests = [test for test in read_tests(text) if test.skip != EXPORTED_MASKED]
    results, source = results_of(ruleset, []), _draft_for(ruleset, tests)
    with rows.locked(ruleset):
        known = {sight.row.name: sight for sight in sights(user, ruleset, every_test(ruleset), results)}
        for test in tests:
            if sight := known.get(test.name):
                _store(sight.row, sight.unveiled(test), user, source)
            else:
                _store(StoredTest(ruleset=ruleset), test, user, source)
    return len(tests)


def _draft_for(ruleset: Ruleset, tests: Iterable[SavedTest]) -> Source | None:
    """Kept with a recorded test, so that what the draft hides now stays hidden."""
    wanted = any(test.recorded for test in tests) and not drafts.problems(ruleset)
    return compiled.snapshot(ruleset) if wanted else None


def _as_seen(row: StoredTest, revision: int) -> StoredTest:
    if not (now := row.ruleset.saved_tests.filter(pk=row.pk).first()):
        raise Refused(f"Someone deleted the test “{row}” meanwhile.")
    if now.revision != revision:
        raise Conflict(f"the test “{now}”", "", now.revision, now.updated_by, now.updated_at)
    return now


def _store(row: StoredTest, test: SavedTest, user: User, source: Source | None) -> StoredTest:
    if len(text := dump_json(test)) > LONGEST_TEST:
        raise _too_long()
    if text == row.text:
        return row
    if MASKED in text:
        raise Refused(f"The test “{test.name}” has {MASKED} where a value was hidden. Give a value there.")
    others = row.ruleset.saved_tests.exclude(pk=row.pk)
    if others.filter(name=test.name).exists():
        raise Refused(f"Another test is named “{test.name}”.")
    if not row.pk and others.count() >= MOST_TESTS:
        raise TooLarge(f"A ruleset may have at most {MOST_TESTS:,} saved tests.")
    before = row.test if row.pk else None
    row.name, row.text, row.revision = test.name, text, row.revision + 1
    row.updated_at, row.updated_by = timezone.now(), user.get_username()
    row.save()
    if source and test.recorded:
        row.sources.add(source)
    _note(row, user, Action.CHANGED if before else Action.ADDED, before, test)
    return row


def _note(row: StoredTest, user: User, action: Action, *states: SavedTest | None) -> None:
    """Everyone reads the history, so it keeps nothing of a real run."""
    note = partial(rows.record, row.ruleset, user, action, f"the test “{row}”")
    if any(test and test.recorded for test in states):
        note()
    else:
        before, after = (tests_text([test]) if test else "" for test in states)
        note(before=before, after=after)


def _free_name(ruleset: Ruleset, stem: str) -> str:
    taken = set(ruleset.saved_tests.filter(name__startswith=stem).values_list("name", flat=True))
    return next(name for n in count(1) if (name := f"{stem} ({n})" if n > 1 else stem) not in taken)


def _too_long() -> TooLarge:
    return TooLarge(f"A saved test may be at most {LONGEST_TEST:,} characters long.")
