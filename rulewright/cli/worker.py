"""`rulewright worker`: takes the steps of flows, and other background jobs, from the broker."""

from argparse import Namespace

from django.conf import settings

from engine.errors import RulewrightError
from rulewright.database import prepare_database

STEP_GRACE_SECONDS = 0.5


def perform(options: Namespace) -> int:
    prepare_database()
    if not settings.BROKER_URL:
        raise RulewrightError(
            "Set RULEWRIGHT_BROKER_URL. Without a broker, `rulewright serve` does this work itself."
        )

    from tracking.jobs.broker import app
    from tracking.jobs.dispatch import Dispatcher, Threads

    # Slow tasks may fill all of Celery's threads, and steps and time-outs must not wait for them.
    Dispatcher(Threads(quick=True, grace=STEP_GRACE_SECONDS)).start()
    # Threads, since jobs mostly wait and a ruleset may need a process of its own.
    worker = app.Worker(
        pool="threads",
        concurrency=settings.LIMITS.job_threads,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        ready_callback=lambda consumer: print("The worker is ready. Ctrl+C stops it.", flush=True),
    )
    worker.start()
    return worker.exitcode or 0
