"""Celery spreads jobs over workers. A message only names a job, so a lost or doubled one does no harm."""

from celery import Celery
from django.conf import settings
from django.db import close_old_connections

from tracking.jobs import running
from tracking.jobs.dispatch import WINDOW, soonest
from tracking.jobs.models import Job
from tracking.jobs.queue import news

app = Celery("rulewright", broker=settings.BROKER_URL, fixups=[])
app.conf.update(
    task_default_queue="rulewright",
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)


def run_job(job_id: int) -> None:
    close_old_connections()
    running.run(job_id)
    news.set()


_task = app.task(run_job, name="rulewright.job")


class Broker:
    def hand_over(self, now: float) -> float | None:
        later = []
        for job_id, due, sent in (*soonest(True, WINDOW), *soonest(False, WINDOW)):
            if due > now:
                later.append(due)
            # Sent again ever more rarely, so that the broker does not fill up while no worker runs.
            elif now - sent > max(settings.LIMITS.lease_seconds, sent - due):
                first = Job.objects.filter(pk=job_id, sent=sent, due=due).update(sent=now)
                if first:
                    _task.delay(job_id)
        return min(later, default=None)

    def close(self) -> None:
        app.close()
