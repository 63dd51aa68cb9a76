"""What to tune: measures of a ruleset's recent runs, and the members that could be cached."""

from django.contrib.auth.models import User

from composer.models import MemberBinding, Ruleset
from composer.services import compiled
from engine.analysis.tuning import Measurer, cacheable
from engine.language.types import Kind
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


def cacheable_members(ruleset: Ruleset) -> list[tuple[MemberBinding, bool]]:
    """Each with whether it belongs to a Python object."""
    program = compiled.ruleset_of(compiled.snapshot(ruleset)).program
    safe = {(owner.name, member.name): owner.kind is Kind.CLASS for owner, member in cacheable(program)}
    members = ruleset.members.select_related("fact")
    return [
        (each, safe[each.fact.name, each.name]) for each in members if (each.fact.name, each.name) in safe
    ]
