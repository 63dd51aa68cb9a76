"""The files that come out of batches."""

from io import BytesIO
from pathlib import PurePath
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from composer.models import Ruleset
from composer.views.common import attachment
from engine.batch.columns import usual_headings
from engine.facts.sheets import writing
from tracking.batches.models import BatchFile, UploadedBatch
from tracking.needs import needs_of

MEDIA_TYPES: dict[Any, str] = {**writing.MEDIA_TYPES, "jsonl": "application/jsonl"}


def blank_sheet(ruleset: Ruleset) -> HttpResponse:
    sheet = BytesIO()
    with writing.write_sheet(sheet, "xlsx") as add:
        add(list(usual_headings(needs_of(ruleset))))
    return attachment(f"{ruleset.slug}.xlsx", sheet.getvalue(), MEDIA_TYPES["xlsx"])


def results(batch: UploadedBatch) -> HttpResponse:
    """Of one that is over."""
    content = bytes(get_object_or_404(BatchFile, batch=batch).content)
    name = f"{PurePath(batch.file_name).stem}-results.{batch.format}"
    return attachment(name, content, MEDIA_TYPES[batch.format])
