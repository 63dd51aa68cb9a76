"""The dashboard's numbers, from the tallies."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import accumulate
from typing import Any

from django.db.models import Sum
from django.utils import timezone

from composer.models import Ruleset
from tracking.models import RuleTally, RunTally
from tracking.models.runs import ERRORS
from tracking.models.tallies import microseconds_of


@dataclass
class Slot:
    """The runs of an hour, a day or a whole period."""

    start: datetime
    end: datetime
    runs: int = 0
    errors: int = 0
    bands: Counter[int] = field(default_factory=Counter)

    def add(self, outcome: str, band: int, runs: int) -> None:
        self.runs += runs
        self.errors += runs * (outcome in ERRORS)
        self.bands[band] += runs

    def percentile(self, share: float) -> float | None:
        """In microseconds, to within a tenth."""
        bands = sorted(self.bands)
        reached = zip(bands, accumulate(self.bands[band] for band in bands), strict=True)
        return next((microseconds_of(band) for band, runs in reached if runs >= share * self.runs), None)

    @property
    def median(self) -> float | None:
        return self.percentile(0.5)

    @property
    def slowest(self) -> float | None:
        return self.percentile(0.95)

    @property
    def error_percent(self) -> float:
        return 100 * self.errors / (self.runs or 1)


@dataclass(frozen=True)
class RuleFigures:
    name: str
    runs: int
    firings: int
    refirings: int


@dataclass(frozen=True)
class Figures:
    total: Slot
    slots: list[Slot]
    # Those that fired most first.
    rules: list[RuleFigures]


def figures(ruleset: Ruleset, days: int, with_drafts: bool) -> Figures:
    """Of today by the hour, or of several days up to today by the day."""
    today = timezone.localdate()
    first = today - timedelta(days=days - 1)
    chosen: dict[str, Any] = {"ruleset": ruleset, "day__range": (first, today)}
    chosen |= {} if with_drafts else {"draft": False}
    slots: dict[int | date, Slot]
    if days == 1:
        slots = {hour: _slot(today, hour, timedelta(hours=1)) for hour in range(24)}
    else:
        slots = {
            day: _slot(day, 0, timedelta(days=1)) for day in (first + timedelta(at) for at in range(days))
        }
    total = _slot(first, 0, timedelta(days))
    tallies = RunTally.objects.filter(**chosen).values_list("hour" if days == 1 else "day", "band", "outcome")
    for when, band, outcome, runs in tallies.annotate(Sum("runs")):
        slots[when].add(outcome, band, runs)
        total.add(outcome, band, runs)
    rules = (
        RuleTally.objects.filter(**chosen)
        .values_list("rule")
        .annotate(Sum("runs"), Sum("firings"), Sum("refirings"))
    )
    by_firings = sorted((RuleFigures(*row) for row in rules), key=lambda rule: (-rule.firings, rule.name))
    return Figures(total, list(slots.values()), by_firings)


def _slot(day: date, hour: int, length: timedelta) -> Slot:
    start = datetime.combine(day, time(hour), timezone.get_default_timezone())
    return Slot(start, start + length)
