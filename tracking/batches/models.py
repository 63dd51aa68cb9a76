from datetime import timedelta

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from composer.models import Ruleset, Source

KEPT = timedelta(days=7)


class UploadedBatch(models.Model):
    """Its rows may be sensitive and are not masked, so only its owner sees it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        STOPPED = "stopped"

    ruleset = models.ForeignKey(Ruleset, models.CASCADE, related_name="+")
    source = models.ForeignKey(Source, models.CASCADE, related_name="+")
    # None for the draft.
    version = models.PositiveIntegerField(null=True)
    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)
    file_name = models.CharField(max_length=255)
    format = models.CharField(max_length=5)
    notes = models.JSONField(default=list)

    state = models.CharField(max_length=7, choices=State, default=State.WAITING)
    percent = models.PositiveSmallIntegerField(default=0)
    rows = models.PositiveIntegerField(default=0)
    bad_rows = models.PositiveIntegerField(default=0)
    # The header and the first rows, as texts.
    preview = models.JSONField(default=list)
    # The first bad rows, each as its number and its error.
    errors = models.JSONField(default=list)
    failure = models.TextField(blank=True)

    class Meta:
        default_permissions = ()
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.file_name

    def get_absolute_url(self) -> str:
        return reverse("tracking:batch", args=[self.ruleset.slug, self.pk])

    @property
    def first_bad_rows(self) -> list[dict[str, object]]:
        return [{"row": number, "message": message} for number, message in self.errors]

    @property
    def is_over(self) -> bool:
        return self.state in (self.State.DONE, self.State.STOPPED)


class BatchFile(models.Model):
    """The upload until the batch is over, and then its output."""

    batch = models.OneToOneField(UploadedBatch, models.CASCADE, primary_key=True, related_name="+")
    content = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.pk)
