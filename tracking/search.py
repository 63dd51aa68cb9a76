"""Finds runs, newest first. Pages follow on from a run, so none of them counts or skips rows."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from composer.models import Ruleset
from tracking.models import FiredRule, Run, rule_key
from tracking.models.runs import ERRORS

DRAFT = "draft"
ANY_ERROR = "error"
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Criteria:
    ruleset: Ruleset | None = None
    # A number or DRAFT. It counts only with a ruleset.
    version: str = ""
    # An Outcome or ANY_ERROR.
    outcome: str = ""
    since: datetime | None = None
    until: datetime | None = None
    rule: str = ""
    correlation_id: str = ""
    # The only rulesets that the asker may see, or None for all.
    slugs: frozenset[str] | None = None

    def lookups(self) -> dict[str, Any]:
        given = {
            "ruleset": self.ruleset,
            "outcome__in": self.outcome and (ERRORS if self.outcome == ANY_ERROR else [self.outcome]),
            # PostgreSQL takes no offset past 16 hours.
            "started_at__gte": self.since and self.since.astimezone(UTC),
            "started_at__lt": self.until and self.until.astimezone(UTC),
        }
        lookups: dict[str, Any] = {name: value for name, value in given.items() if value}
        if self.ruleset and self.version:
            lookups["version"] = None if self.version == DRAFT else int(self.version)
        if self.slugs is not None:
            lookups["ruleset__slug__in"] = self.slugs
        return lookups


def cursor_after(run: Run) -> tuple[int, int]:
    """Two numbers for an address, from which `position_of` makes the `after` of the next page."""
    return (run.started_at - EPOCH) // MICROSECOND, run.pk


def position_of(time: int, run: int) -> tuple[datetime, int]:
    return EPOCH + min(time, 10**17) * MICROSECOND, run


def find_runs(criteria: Criteria, count: int, after: tuple[datetime, int] | None = None) -> list[Run]:
    """`after` is the time and id of the last run on the page before."""
    rows: QuerySet[Any] = Run.objects.all()
    lookups, id_column = criteria.lookups(), "pk"
    fired = FiredRule.objects.filter(rule_key=rule_key(criteria.rule))
    if criteria.correlation_id:
        rows = rows.filter(correlation_id=criteria.correlation_id)
        if criteria.rule:
            rows = rows.filter(Exists(fired.filter(run=OuterRef("pk"))))
        if ruleset := lookups.pop("ruleset", None):
            # Through the source, or SQLite may take the ruleset's index, which narrows far less.
            rows = rows.filter(source__in=ruleset.sources.values("pk"))
    elif criteria.rule:
        rows, id_column = fired, "run_id"
    if after:
        time, last = after
        rows = rows.filter(started_at__lte=time).exclude(**{"started_at": time, f"{id_column}__gte": last})
    found = rows.filter(**lookups).order_by("-started_at", f"-{id_column}").values_list(id_column, flat=True)
    runs = Run.objects.filter(pk__in=list(found[:count])).select_related("ruleset")
    return sorted(runs, key=lambda run: (run.started_at, run.pk), reverse=True)
