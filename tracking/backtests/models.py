from functools import cached_property

import msgspec
from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from composer.models import Ruleset, Source, Version
from engine.backtest.tally import Tally
from tracking.models import Run


class Backtest(models.Model):
    """Nothing in here or in its cases is masked: tracking.backtests.report does that."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        CANCELLED = "cancelled"
        STOPPED = "stopped"

    UNDER_WAY = (State.WAITING, State.RUNNING)

    ruleset = models.ForeignKey(Ruleset, models.CASCADE, related_name="+")
    live = models.ForeignKey(Version, models.CASCADE, related_name="+")
    draft = models.ForeignKey(Source, models.CASCADE, related_name="+")
    # The rules that took in its runs, and so know which of their values are sensitive.
    origins = models.ManyToManyField(Source, related_name="+")
    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)
    # How many of the latest runs to take, or else the name of the file.
    runs = models.PositiveIntegerField(null=True)
    with_trials = models.BooleanField(default=True)
    file_name = models.CharField(max_length=255, blank=True)

    state = models.CharField(max_length=9, choices=State, default=State.WAITING)
    percent = models.PositiveSmallIntegerField(default=0)
    counts = models.TextField(default="{}")
    failure = models.TextField(blank=True)

    class Meta:
        default_permissions = ()
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.file_name or (f"The last {self.runs:,} runs" if self.runs != 1 else "The last run")

    def get_absolute_url(self) -> str:
        return reverse("tracking:backtest", args=[self.ruleset.slug, self.pk])

    @property
    def is_over(self) -> bool:
        return self.state not in self.UNDER_WAY

    @property
    def is_current(self) -> bool:
        return (self.live_id, self.draft.digest) == (self.ruleset.live_id, self.ruleset.digest)

    @cached_property
    def tally(self) -> Tally:
        return msgspec.json.decode(self.counts, type=Tally)


class BacktestFile(models.Model):
    """The upload, until the backtest is over."""

    backtest = models.OneToOneField(Backtest, models.CASCADE, primary_key=True, related_name="+")
    content = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.pk)


class ChangedCase(models.Model):
    """See engine.backtest.contest.Changed. It goes when its run is deleted."""

    backtest = models.ForeignKey(Backtest, models.CASCADE, related_name="cases")
    # With no constraint, since the run may be deleted while the backtest is under way.
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="+", db_constraint=False)
    # The run's id, or the row's number.
    number = models.BigIntegerField()
    marks = models.TextField()
    differences = models.BinaryField()
    how_many = models.PositiveIntegerField()
    given = models.BinaryField()

    class Meta:
        default_permissions = ()
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Run {self.number}" if self.run_id else f"Row {self.number:,}"
