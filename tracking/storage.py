"""Writes a run, whole or not at all. In SQL, because the ORM would take longer than most runs do."""

from collections.abc import Callable, Collection

from django.utils import timezone
from msgspec import json

from composer.sql import Sql
from tracking.group_commit import commit
from tracking.inserts import Insert
from tracking.models import FiredRule, Record, RuleTally, Run, RunTally, rule_key
from tracking.models.tallies import band_of

type Values = dict[str, object]
# Writes more in the transaction of the run with this id.
type WhileStoring = Callable[[Sql, int], None]

_FILTERED = "ruleset_id version outcome started_at"
_TALLIED = "ruleset_id day draft"
_RUN = Insert(Run, f"{_FILTERED} source_id caller correlation_id microseconds firings level")
_FOR_THE_RUN = [
    Insert(Record, "run_id recording events"),
    Insert(RunTally, f"{_TALLIED} hour outcome band", "runs"),
]
_FOR_EACH_RULE = [
    Insert(FiredRule, f"{_FILTERED} run_id rule_key"),
    Insert(RuleTally, f"{_TALLIED} rule_key rule", "runs firings refirings"),
]
_RULE_COLUMNS = {"rule_key": "bigint", "rule": "text", "firings": "bigint", "refirings": "bigint"}


def store(
    run: Run,
    recording: bytes,
    events: bytes,
    firings: dict[str, int],
    refirings: dict[str, int],
    meanwhile: WhileStoring | None = None,
) -> None:
    """Saves the run, which gets its id."""
    sql = Sql(keep_plans=True)
    local = run.started_at.astimezone(timezone.get_default_timezone())
    values: Values = vars(run) | {
        "outcome": str(run.outcome),
        "started_at": sql.connection.ops.adapt_datetimefield_value(run.started_at),
        "recording": recording,
        "events": events,
        "day": sql.connection.ops.adapt_datefield_value(local.date()),
        "hour": local.hour,
        "draft": run.version is None,
        "band": band_of(run.microseconds),
        "runs": 1,
    }
    # In one order, so that two runs cannot lock each other's rows.
    rules: list[Values] = [
        {"rule_key": rule_key(name), "rule": name, "firings": count, "refirings": refirings.get(name, 0)}
        for name, count in sorted(firings.items())
    ]

    def write(sql: Sql) -> None:
        run.pk = (_write_in_turn if sql.is_sqlite else _write_at_once)(sql, values, rules)
        run._state.adding, run._state.db = False, sql.connection.alias
        if meanwhile:
            meanwhile(sql, run.pk)

    if sql.is_sqlite or meanwhile:
        commit(sql, write)
    else:
        write(sql)


def _write_in_turn(sql: Sql, values: Values, rules: list[Values]) -> int:
    key: int = sql.rows(f"{_RUN.statement} RETURNING id", _RUN.row(values))[0][0]
    values["run_id"] = key
    for insert in _FOR_THE_RUN:
        sql.rows(insert.statement, insert.row(values))
    for insert in _FOR_EACH_RULE:
        sql.for_each(insert.statement, (insert.row(values | rule) for rule in rules))
    return key


def _write_at_once(sql: Sql, values: Values, rules: list[Values]) -> int:
    """In one trip to PostgreSQL, so that the tallies, which every run adds to, are locked only briefly."""
    key: int = sql.rows(_AT_ONCE, values | {"rules": json.encode(rules).decode()})[0][0]
    return key


def _as_one_statement() -> str:
    def selecting(insert: Insert, tables: str = "", columns: Collection[str] = ()) -> str:
        chosen = (name if name in columns else f"%({name})s" for name in insert.columns)
        return insert.of(f"SELECT {', '.join(chosen)} {tables}")

    shape = ", ".join(map(" ".join, _RULE_COLUMNS.items()))
    with_rules = f"FROM run, json_to_recordset(%(rules)s) AS fired({shape})"
    parts = [
        *(selecting(insert, "FROM run", ["run_id"]) for insert in _FOR_THE_RUN),
        *(selecting(insert, with_rules, ["run_id", *_RULE_COLUMNS]) for insert in _FOR_EACH_RULE),
    ]
    named = ", ".join(f"part{number} AS ({part})" for number, part in enumerate(parts))
    return f"WITH run AS ({selecting(_RUN)} RETURNING id AS run_id), {named} SELECT run_id FROM run"


_AT_ONCE = _as_one_statement()
