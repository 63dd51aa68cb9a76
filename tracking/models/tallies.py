"""Counts that each run adds to, so that the dashboard never reads the runs themselves."""

from math import log2

from django.db import models

from composer.models import Ruleset
from tracking.models.runs import Outcome

BANDS_PER_DOUBLING = 4


def band_of(microseconds: int) -> int:
    return round(log2(max(1, microseconds)) * BANDS_PER_DOUBLING)


def microseconds_of(band: int) -> float:
    return float(2 ** (band / BANDS_PER_DOUBLING))


class Tally(models.Model):
    ruleset = models.ForeignKey(Ruleset, models.CASCADE, related_name="+", db_index=False)
    # In the server's time zone.
    day = models.DateField()
    draft = models.BooleanField()
    runs = models.PositiveBigIntegerField()

    class Meta:
        abstract = True
        default_permissions = ()


class RunTally(Tally):
    """The runs of one hour that ended alike and took about as long."""

    pk = models.CompositePrimaryKey("ruleset", "day", "band", "outcome", "draft", "hour")
    hour = models.PositiveSmallIntegerField()
    outcome = models.CharField(max_length=9, choices=Outcome)
    band = models.PositiveSmallIntegerField()

    def __str__(self) -> str:
        return f"{self.runs} runs on {self.day}"


class RuleTally(Tally):
    """One rule's firings on one day. `refirings` were for facts that it had fired for earlier in the run."""

    pk = models.CompositePrimaryKey("ruleset", "day", "rule_key", "draft")
    rule_key = models.BigIntegerField()
    rule = models.TextField()
    firings = models.PositiveBigIntegerField()
    refirings = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"{self.rule} on {self.day}"
