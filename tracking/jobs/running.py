"""Claims a job, keeps its lease while it runs, and finishes it."""

import time
import uuid

from django.conf import settings
from django.utils.module_loading import import_string
from structlog import get_logger

from composer.sql import Sql
from tracking.jobs.models import Job
from tracking.jobs.queue import Claim

LONGEST_BACKOFF = 600

# The jobs that this process is running, by ticket.
_held: dict[str, int] = {}


def run(job_id: int) -> None:
    """Does nothing if the job is not due, as when another worker was first."""
    ticket, now = uuid.uuid4().hex, time.time()
    claimed = Sql().rows(
        "UPDATE jobs_job SET due = %s, ticket = %s, tries = tries + 1, sent = 0 WHERE id = %s AND due <= %s "
        "RETURNING task, key, payload, tries",
        [now + settings.LIMITS.lease_seconds, ticket, job_id, now],
    )
    for task, key, payload, tries in claimed:
        _held[ticket] = job_id
        try:
            again, failures = import_string(task).handler(Claim(key, payload, tries)), 0
        except Exception:
            get_logger().exception("job failed", task=task, tries=tries)
            again, failures = time.time() + min(2 ** (tries - 1), LONGEST_BACKOFF), tries
        finally:
            del _held[ticket]
        if again is None:
            Sql().rows("DELETE FROM jobs_job WHERE id = %s AND ticket = %s", [job_id, ticket])
        else:
            Sql().rows(
                "UPDATE jobs_job SET due = %s, tries = %s, ticket = '' WHERE id = %s AND ticket = %s",
                [again, failures, job_id, ticket],
            )


def renew_leases() -> None:
    for ticket, job_id in _held.copy().items():
        Job.objects.filter(pk=job_id, ticket=ticket).update(due=time.time() + settings.LIMITS.lease_seconds)


def drain(patience: float = 0.1) -> None:
    """Runs jobs on this thread until none is due within `patience` seconds."""
    while job := Job.objects.filter(due__lte=time.time() + patience).order_by("due", "pk").first():
        time.sleep(max(0, job.due - time.time()))
        run(job.pk)
