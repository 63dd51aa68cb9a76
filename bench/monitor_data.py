"""Rulesets and runs for the monitor's benchmark."""

from datetime import datetime, timedelta
from random import Random

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from composer.models import Ruleset
from composer.services import compiled, rulesets, versions
from engine.facts.files import Input, read_facts
from engine.tracing.events import Level
from engine.tracing.packing import pack
from engine.tracing.recording import Recorded, record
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


def stored(ruleset: Ruleset, made: Recorded, started_at: datetime, number: int, microseconds: int) -> None:
    assert ruleset.live
    recorder = made.recorder
    run = Run(
        ruleset=ruleset,
        source=ruleset.live.source,
        version=ruleset.live.number,
        outcome=Outcome.REFUSED if made.error else Outcome.COMPLETED,
        started_at=started_at,
        caller="bench",
        correlation_id=f"application-{number}",
        microseconds=microseconds,
        firings=sum(recorder.firings.values()),
        level=Level.FIRINGS,
    )
    store(run, pack(made.recording), pack(recorder.trace()), recorder.firings, recorder.refirings)


def fill(loan: Ruleset, count: int) -> None:
    """Stores real loan runs over and over, each with its own time, duration and id, up to `count` in all."""
    assert loan.live
    random, now = Random(1), timezone.now()
    kinds = [
        record(compiled.ruleset_of(loan.live.source), facts, Level.FIRINGS, now)
        for facts in (loan_facts("approved"), loan_facts("declined"), [{"Unknown": 1}])
    ]
    for start in range(Run.objects.count(), count, BATCH):
        with transaction.atomic():
            for number in range(start, min(start + BATCH, count)):
                [made] = random.choices(kinds, [70, 29, 1])
                started_at = now - timedelta(DAYS) * (1 - number / count)
                stored(loan, made, started_at, number, round(random.lognormvariate(5, 0.6)))
