"""What is written once. People are kept by name, so that a record outlives their account."""

from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from composer.models.ruleset import Ruleset


class Frozen(models.Model):
    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            raise TypeError(f"A stored {self._meta.verbose_name} cannot be changed.")
        super().save(**options)


class Source(Frozen):
    """One exact text of a ruleset, for a version or a run to refer to."""

    ruleset = models.ForeignKey(Ruleset, models.CASCADE, related_name="sources")
    digest = models.CharField(max_length=64)
    text = models.TextField()
    # The texts of the vocabulary versions that it uses, so that it needs nothing else to run.
    vocabularies = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ruleset", "digest"], name="one_source_per_text")]

    def __str__(self) -> str:
        return self.digest[:12]


class Version(Frozen):
    ruleset = models.ForeignKey(Ruleset, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    source = models.ForeignKey(Source, models.RESTRICT, related_name="versions")
    # The source's, so that a list of versions need not load their texts.
    digest = models.CharField(max_length=64)
    note = models.TextField(blank=True)
    published_at = models.DateTimeField(default=timezone.now)
    published_by = models.CharField(max_length=150)
    approved_by = models.CharField(max_length=150, blank=True)

    class Meta:
        ordering = ["ruleset_id", "-number"]
        constraints = [models.UniqueConstraint(fields=["ruleset", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"Version {self.number}"

    def get_absolute_url(self) -> str:
        return self.ruleset.url("version", self.number)


class PublishRequest(Frozen):
    """A text that waits for a second person. Later edits to the draft are no part of it."""

    ruleset = models.OneToOneField(Ruleset, models.CASCADE, related_name="publish_request")
    source = models.ForeignKey(Source, models.RESTRICT, related_name="publish_requests")
    note = models.TextField(blank=True)
    requested_at = models.DateTimeField(default=timezone.now)
    requested_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Request by {self.requested_by}"


class AuditEntry(Frozen):
    # The subjects whose `before` and `after` are whole texts.
    DRAFT = "the draft"
    RULESET = "the ruleset"

    class Action(models.TextChoices):
        CREATED = "created"
        ADDED = "added"
        CHANGED = "changed"
        MOVED = "moved"
        DELETED = "deleted"
        RESTORED = "restored"
        PUBLISHED = "published"
        REQUESTED = "requested", "Asked to publish"
        APPROVED = "approved"
        DECLINED = "declined"
        WITHDREW = "withdrew"
        MADE_LIVE = "made live", "Made live"
        ARCHIVED = "archived"

    ruleset = models.ForeignKey(Ruleset, models.CASCADE, related_name="audit")
    at = models.DateTimeField("when", default=timezone.now)
    actor = models.CharField("who", max_length=150)
    action = models.CharField(max_length=20, choices=Action)
    subject = models.TextField("what")
    note = models.TextField(blank=True)
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)
    # Where a deleted declaration stood, to put it back.
    position = models.IntegerField(null=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "audit entries"

    def __str__(self) -> str:
        return f"{self.actor} {self.get_action_display().lower()} {self.subject}"

    @property
    def restorable(self) -> bool:
        return self.position is not None or (self.subject == self.DRAFT and bool(self.before))
