"""Starts an uploaded batch, runs it in the background, and deletes it when its time is up."""

import os
from contextlib import closing
from functools import partial
from io import BytesIO
from tempfile import TemporaryFile
from time import monotonic
from typing import IO, cast

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from composer.models import Ruleset, Version
from composer.services import compiled
from composer.services.errors import Refused
from engine.batch.batch import Batch, Format, format_of
from engine.batch.runners import Done, Plan
from engine.errors import LimitError, RulewrightError
from engine.facts.sheets.values import text_of
from tracking.batches.loading import load_rules
from tracking.batches.models import KEPT, BatchFile, UploadedBatch
from tracking.jobs.queue import Claim, background
from tracking.performing import server_limits

MOST_UNFINISHED = 3
MAX_OUTPUT_BYTES = 200 * 2**20
MOST_TRIES = 3
PREVIEW_ROWS, LISTED_ERRORS, SHOWN_CHARACTERS = 10, 50, 300
SECONDS_BETWEEN_REPORTS = 0.5

State = UploadedBatch.State


def started_by(user: User, ruleset: Ruleset) -> QuerySet[UploadedBatch]:
    return UploadedBatch.objects.filter(ruleset=ruleset, owner=user).select_related("ruleset")


def start(
    ruleset: Ruleset, version: Version | None, user: User, name: str, content: bytes, format: Format | None
) -> UploadedBatch:
    """Raises RulewrightError, and keeps nothing, where the rules or the header let no row run."""
    if ruleset.archived:
        raise Refused(f"{ruleset.name} is archived, so it cannot be run.")
    if (
        UploadedBatch.objects.filter(owner=user, state__in=[State.WAITING, State.RUNNING]).count()
        >= MOST_UNFINISHED
    ):
        raise Refused(f"You have {MOST_UNFINISHED} batches under way. Wait for one, or cancel it.")
    source = version.source if version else compiled.snapshot(ruleset)
    upload = UploadedBatch(
        ruleset=ruleset,
        source=source,
        version=version.number if version else None,
        owner=user,
        file_name=name,
        format=format or format_of(name),
    )
    upload.notes = list(map(shown, _open(upload, BytesIO(content)).notes))
    with transaction.atomic():
        upload.save()
        BatchFile.objects.create(batch=upload, content=content)
        run_batch.schedule(str(upload.pk))
    return upload


@background()
def run_batch(job: Claim) -> float | None:
    """No action is performed, so after a crash it simply starts again."""
    upload = UploadedBatch.objects.select_related("source").filter(pk=int(job.key)).first()
    if upload is None:
        return None
    if not upload.is_over:
        with TemporaryFile() as output:
            try:
                if job.tries > MOST_TRIES:
                    raise Refused("The server stopped each time that it ran this batch.")
                _run(upload, output)
                upload.state, upload.percent = State.DONE, 100
            except RulewrightError as error:
                upload.state, upload.failure = State.STOPPED, shown(error)
            output.seek(0)
            with transaction.atomic():
                if _report(upload):
                    BatchFile.objects.filter(batch=upload).update(content=output.read())
    if (expiry := upload.started_at + KEPT) > timezone.now():
        return expiry.timestamp()
    upload.delete()
    return None


def _open(upload: UploadedBatch, rows: IO[bytes]) -> Batch:
    load = partial(load_rules, upload.source.text, upload.source.vocabularies)
    now = upload.started_at.astimezone(timezone.get_default_timezone())
    plan = Plan(load=load, file_name=upload.file_name, now=now, limits=server_limits())
    return Batch(plan, rows, cast(Format, upload.format))


def _run(upload: UploadedBatch, output: IO[bytes]) -> None:
    content = bytes(BatchFile.objects.filter(batch=upload).values_list("content", flat=True).first() or b"")
    rows, reported = BytesIO(content), 0.0
    batch = _open(upload, rows)
    upload.state, upload.rows, upload.bad_rows, upload.errors = State.RUNNING, 0, 0, []
    upload.preview = [list(map(shown, batch.header))]
    # The other cores stay free for pages and the API.
    workers = max(1, (os.process_cpu_count() or 1) // 2)
    with closing(batch.run(output, workers, settings.LIMITS.batch_seconds)) as chunks:
        for chunk in chunks:
            _count(upload, chunk)
            if output.tell() > MAX_OUTPUT_BYTES:
                raise LimitError(f"The output reached its limit of {MAX_OUTPUT_BYTES // 2**20} MB.")
            if monotonic() - reported > SECONDS_BETWEEN_REPORTS:
                reported, upload.percent = monotonic(), 99 * rows.tell() // len(content)
                if not _report(upload):
                    return


def _count(upload: UploadedBatch, chunk: list[Done]) -> None:
    for done in chunk[: max(0, PREVIEW_ROWS - upload.rows)]:
        upload.preview.append(list(map(shown, [done.output] if upload.format == "jsonl" else done.output)))
    bad = [done for done in chunk if done.error]
    upload.errors += [[done.number, shown(done.error)] for done in bad[: LISTED_ERRORS - len(upload.errors)]]
    upload.rows += len(chunk)
    upload.bad_rows += len(bad)


def _report(upload: UploadedBatch) -> bool:
    """False once its owner has cancelled it, which deletes it."""
    names = ("state", "percent", "rows", "bad_rows", "preview", "errors", "failure")
    return bool(
        UploadedBatch.objects.filter(pk=upload.pk).update(**{name: getattr(upload, name) for name in names})
    )


def shown(value: object) -> str:
    """Short, and without the one character that PostgreSQL cannot store."""
    return text_of(value)[:SHOWN_CHARACTERS].replace("\0", "")
