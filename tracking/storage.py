"""Writes a run in one transaction. In SQL, because the ORM would take longer than most runs do."""

from collections.abc import Callable
from functools import cache

from django.db import connections, models
from django.db.backends.utils import CursorWrapper
from django.utils import timezone

from tracking.group_commit import commit
from tracking.models import FiredRule, Record, RuleTally, Run, RunTally, rule_key
from tracking.models.tallies import band_of

_FILTERED = "ruleset_id version outcome started_at"
_TALLIED = "ruleset_id day draft"


@cache
def insert_statement(model: type[models.Model], columns: str, summed: str = "") -> str:
    """Where a row with the same key exists, the `summed` columns are added to it."""
    table, names = model._meta.db_table, f"{columns} {summed}".split()
    statement = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join(['%s'] * len(names))})"
    if not summed:
        return statement
    key = ", ".join(str(field.column) for field in model._meta.pk_fields)
    sums = ", ".join(f"{name} = {table}.{name} + excluded.{name}" for name in summed.split())
    return f"{statement} ON CONFLICT ({key}) DO UPDATE SET {sums}"


def store(
    run: Run,
    recording: bytes,
    events: bytes,
    firings: dict[str, int],
    refirings: dict[str, int],
    meanwhile: Callable[[Run], None] | None = None,
) -> None:
    """Saves the run, which gets its id."""
    connection = connections["default"]
    local = timezone.localtime(run.started_at, timezone.get_default_timezone())
    outcome = str(run.outcome)
    filtered = run.ruleset_id, run.version, outcome, connection.ops.adapt_datetimefield_value(run.started_at)
    tallied = run.ruleset_id, connection.ops.adapt_datefield_value(local.date()), run.version is None
    # In one order, so that two runs cannot lock each other's rows.
    rules = sorted(firings)

    def write(cursor: CursorWrapper) -> None:
        cursor.execute(
            insert_statement(Run, f"{_FILTERED} source_id caller correlation_id microseconds firings level")
            + " RETURNING id",
            (
                *filtered,
                run.source_id,
                run.caller,
                run.correlation_id,
                run.microseconds,
                run.firings,
                run.level,
            ),
        )
        [(run.pk,)] = cursor.fetchall()
        cursor.execute(insert_statement(Record, "run_id recording events"), (run.pk, recording, events))
        cursor.executemany(
            insert_statement(FiredRule, f"{_FILTERED} run_id rule_key"),
            [(*filtered, run.pk, rule_key(name)) for name in rules],
        )
        cursor.execute(
            insert_statement(RunTally, f"{_TALLIED} hour outcome band", "runs"),
            (*tallied, local.hour, outcome, band_of(run.microseconds), 1),
        )
        cursor.executemany(
            insert_statement(RuleTally, f"{_TALLIED} rule_key rule", "runs firings refirings"),
            [(*tallied, rule_key(name), name, 1, firings[name], refirings.get(name, 0)) for name in rules],
        )
        run._state.adding, run._state.db = False, connection.alias
        if meanwhile:
            meanwhile(run)

    commit(write)
