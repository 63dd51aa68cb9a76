"""The first request with a key makes the run, and every other gets that run."""

import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from hashlib import sha256

from django.conf import settings
from django.utils import timezone
from msgspec import json

from composer.services.errors import Busy, Refused
from composer.sql import Sql
from engine.errors import InputError, LimitError, RulewrightError, RunError
from engine.executor.result import Result
from engine.tracing.packing import unpack_recording, unpack_result
from tracking.execution import Execution
from tracking.idempotency.models import Claim
from tracking.inserts import Insert
from tracking.models import Outcome, Run
from tracking.storage import WhileStoring

SECONDS_WAITED = 3
SECONDS_BETWEEN_LOOKS = 0.02
# Beyond a run's own limit: for compiling, and for waiting to be stored.
SECONDS_OF_GRACE = 60

type Start = Callable[[WhileStoring], Execution]

_TAKE = Insert(Claim, "digest fingerprint made_at run_id").statement


class KeyReused(Refused):
    pass


class Interrupted(Refused):
    pass


class _Overtaken(Exception):
    """Another request took the key first."""


def digest_of(*parts: object) -> str:
    return sha256(json.encode(parts)).hexdigest()


def once(key: str, fingerprint: str, start: Start, *, acts_outside: bool) -> tuple[Execution, bool]:
    """The run, and whether it is an earlier one. Both texts are digests. `start` takes `while_storing`.

    A run that acts outside claims its key beforehand. Any other claims it as it is stored, so that after a
    crash a retry simply runs.
    """
    if Sql(keep_plans=True).rows("SELECT 1 FROM idempotency_claim WHERE digest = %s", [key]):
        return _earlier(key, fingerprint), True
    try:
        if not acts_outside:
            return start(partial(_take, key, fingerprint)), False
        _take(key, fingerprint, Sql(), None)
    except _Overtaken:
        return _earlier(key, fingerprint), True

    def complete(sql: Sql, run: int) -> None:
        sql.rows("UPDATE idempotency_claim SET run_id = %s WHERE digest = %s", [run, key])

    try:
        return start(complete), False
    except RulewrightError:
        # No run began.
        Claim.objects.filter(pk=key).delete()
        raise


def _take(key: str, fingerprint: str, sql: Sql, run: int | None) -> None:
    now = sql.connection.ops.adapt_datetimefield_value(timezone.now())
    if not sql.rows(f"{_TAKE} ON CONFLICT DO NOTHING RETURNING digest", [key, fingerprint, now, run]):
        raise _Overtaken


def _earlier(key: str, fingerprint: str) -> Execution:
    patience = time.monotonic() + SECONDS_WAITED
    longest = timedelta(seconds=settings.LIMITS.run_seconds + SECONDS_OF_GRACE)
    while claim := Claim.objects.select_related("run__record").filter(pk=key).first():
        if claim.fingerprint != fingerprint:
            raise KeyReused("This key was used for a request with another body or other parameters.")
        if claim.run:
            return _read_back(claim.run)
        if timezone.now() - claim.made_at > longest:
            raise Interrupted(
                "The server stopped during the first request with this key. Its actions may have been "
                "performed, so it is not run again. Find out, and then use a new key."
            )
        if time.monotonic() > patience:
            break
        time.sleep(SECONDS_BETWEEN_LOOKS)
    raise Busy("The first request with this key has no answer yet. Ask again.")


def _read_back(run: Run) -> Execution:
    recording = unpack_recording(run.record.recording)
    if (result := unpack_result(recording)) is not None:
        return Execution(run, Result(**result, objects=[]), None, bytes(recording.result))
    if run.outcome == Outcome.REFUSED:
        return Execution(run, None, InputError(recording.error))
    error = (LimitError if recording.at_limit else RunError)(recording.error)
    error.rule = recording.failed_rule
    return Execution(run, None, error)
