"""Rulesets and runs for the monitor's benchmark."""

from datetime import timedelta
from random import Random

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from composer.models import Ruleset
from composer.services import compiled, rulesets, versions
from engine.facts.files import Input, read_facts
from engine.tracing.events import Level
from engine.tracing.packing import pack
from engine.tracing.recording import record
from rulewright.files import ROOT
from tracking.models import Outcome, Run
from tracking.storage import store

DAYS = 90
BATCH = 20_000


def published(name: str, user: User) -> Ruleset:
    if not Ruleset.objects.filter(slug=name).exists():
        versions.publish(
            rulesets.create(name, (ROOT / "examples" / name / f"{name}.rules").read_text(), user), user
        )
    return Ruleset.objects.select_related("live__source", "policy").get(slug=name)


def loan_facts(case: str) -> list[Input]:
    paths = sorted((ROOT / "examples" / "loan" / case).iterdir())
    return [read_facts(path.read_bytes(), path.name) for path in paths]


def order_facts(lines: int) -> list[Input]:
    """Orders of ten lines. Each line leads to about four events."""
    line = {"Sku": "PAPER", "Quantity": 2, "Price": 5}
    order = {"Id": "A", "Placed": "2026-03-16", "ship": {"country": "DE"}, "lines": [line] * 10}
    return [{"Order": [order] * (lines // 10)}]


def fill(loan: Ruleset, count: int) -> None:
    """Stores real loan runs over and over, each with its own time, duration and id, up to `count` in all."""
    assert loan.live
    source, random, now = loan.live.source, Random(1), timezone.now()
    recorded = [
        record(compiled.ruleset_of(source), facts, Level.FIRINGS, now)
        for facts in (loan_facts("approved"), loan_facts("declined"), [{"Unknown": 1}])
    ]
    kinds = [(each, pack(each.recording), pack(each.recorder.trace())) for each in recorded]
    for start in range(Run.objects.count(), count, BATCH):
        with transaction.atomic():
            for number in range(start, min(start + BATCH, count)):
                [(made, recording, events)] = random.choices(kinds, [70, 29, 1])
                run = Run(
                    ruleset=loan,
                    source=source,
                    version=1,
                    outcome=Outcome.REFUSED if made.error else Outcome.COMPLETED,
                    started_at=now - timedelta(DAYS) * (1 - number / count),
                    caller="bench",
                    correlation_id=f"application-{number}",
                    microseconds=round(random.lognormvariate(5, 0.6)),
                    firings=made.recorder.firings.total(),
                    level=Level.FIRINGS,
                )
                store(run, recording, events, made.recorder.firings, made.recorder.refirings)
