"""Measures a ruleset's recent runs for the Tuning page."""

from django.contrib.auth.models import User

from composer.models import Ruleset
from engine.analysis.tuning import Measurer
from engine.tracing.events import Level
from tracking.inspection import Inspection
from tracking.models import Outcome, Run

RECENT_RUNS = 50
# Large runs use this up sooner, and fewer of them are read.
EVENT_BUDGET = 100_000


def measure(ruleset: Ruleset, user: User) -> Measurer:
    measurer, events = Measurer(), 0
    ended = Run.objects.filter(ruleset=ruleset, outcome__in=[Outcome.COMPLETED, Outcome.HALTED])
    for pk in ended.order_by("-started_at").values_list("pk", flat=True)[:RECENT_RUNS]:
        if events >= EVENT_BUDGET:
            break
        for run in Run.objects.filter(pk=pk).select_related("source", "record"):
            run.ruleset = ruleset
            inspection = Inspection(run, user)
            history = inspection.history()
            if history.complete and history.level > Level.OUTCOME:
                measurer.add(history, inspection.probe)
            events += len(history.events)
    return measurer
