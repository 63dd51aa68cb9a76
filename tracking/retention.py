"""Deletes the runs that are older than their ruleset's policy allows. With no policy, nothing goes."""

import logging
import time
from datetime import timedelta
from threading import Thread

from django.db import DatabaseError, connections
from django.db.models import QuerySet
from django.utils import timezone

from tracking.inspection import forget_runs
from tracking.models import Policy, Run

# Small enough that a run waiting to be stored hardly notices one.
BATCH = 200
SECONDS_BETWEEN_BATCHES = 0.05
SECONDS_BETWEEN_ROUNDS = 600


def expired(ruleset_id: int, keep_days: int) -> QuerySet[Run]:
    return Run.objects.filter(ruleset=ruleset_id, started_at__lt=timezone.now() - timedelta(days=keep_days))


def prune_batch() -> int:
    """Reads the policies each time, so that taking one back stops the deleting at once."""
    for ruleset_id, keep_days in Policy.objects.values_list("ruleset", "keep_days"):
        if keep_days:
            oldest = list(
                expired(ruleset_id, keep_days).order_by("started_at").values_list("pk", flat=True)[:BATCH]
            )
            if oldest:
                Run.objects.filter(pk__in=oldest).delete()
                return len(oldest)
    return 0


def prune() -> int:
    deleted = 0
    while count := prune_batch():
        deleted += count
        time.sleep(SECONDS_BETWEEN_BATCHES)
    return deleted


def start_pruning() -> None:
    Thread(target=_keep_pruning, name="retention", daemon=True).start()


def _keep_pruning() -> None:
    while True:
        try:
            prune()
        except DatabaseError:
            logging.getLogger(__name__).exception("Old runs could not be deleted; trying again later.")
        # A deleted run should not live on in memory, nor a long one take up room for ever.
        forget_runs()
        connections.close_all()
        time.sleep(SECONDS_BETWEEN_ROUNDS)
