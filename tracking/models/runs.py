from functools import lru_cache
from hashlib import blake2b

from django.db import models
from django.urls import reverse

from composer.models import Ruleset, Source
from tracking.models.policy import LEVELS

LONGEST_CORRELATION_ID = 200


class Outcome(models.TextChoices):
    COMPLETED = "completed"
    HALTED = "halted"
    FAILED = "failed"
    REFUSED = "refused", "Input refused"


ERRORS = (Outcome.FAILED, Outcome.REFUSED)


@lru_cache(maxsize=20_000)
def rule_key(name: str) -> int:
    """Stands for a rule's name in indexes, where the name itself would be long."""
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), signed=True)


class Filterable(models.Model):
    """What the list of runs is filtered by."""

    ruleset = models.ForeignKey(Ruleset, models.PROTECT, related_name="+", db_index=False)
    # The version's number, or null for a run of the draft.
    version = models.PositiveIntegerField(null=True)
    outcome = models.CharField(max_length=9, choices=Outcome)
    started_at = models.DateTimeField()

    class Meta:
        abstract = True


class Run(Filterable):
    source = models.ForeignKey(Source, models.PROTECT, related_name="runs", db_index=False)
    caller = models.CharField(max_length=150)
    correlation_id = models.CharField(max_length=LONGEST_CORRELATION_ID, blank=True)
    microseconds = models.PositiveBigIntegerField()
    firings = models.PositiveBigIntegerField()
    level = models.PositiveSmallIntegerField(choices=LEVELS)

    class Meta:
        default_permissions = ()
        # Each holds the other filters' columns, so that a search for rare runs reads no rows.
        indexes = [
            models.Index(fields=["started_at", "outcome"], name="run_by_time"),
            models.Index(fields=["ruleset", "started_at", "outcome", "version"], name="run_by_ruleset"),
            models.Index(fields=["correlation_id", "started_at"], name="run_by_correlation"),
        ]

    def __str__(self) -> str:
        return f"Run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("tracking:run", args=[self.pk])

    @property
    def failed(self) -> bool:
        return self.outcome in ERRORS


class Record(models.Model):
    """A run's input, result and events, packed by engine.tracing.packing. Nothing in here is masked."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True)
    recording = models.BinaryField()
    events = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Record of run {self.pk}"


class FiredRule(Filterable):
    """A rule that fired in a run, however often. With the run's columns, filters need no join."""

    pk = models.CompositePrimaryKey("run", "rule_key")
    run = models.ForeignKey(Run, models.CASCADE, related_name="fired_rules", db_index=False)
    rule_key = models.BigIntegerField()

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(
                fields=["rule_key", "started_at", "run", "ruleset", "outcome", "version"], name="run_by_rule"
            )
        ]

    def __str__(self) -> str:
        return f"A rule of run {self.run_id}"
