from typing import ClassVar, Self

from django.db import models
from django.urls import reverse
from django.utils import timezone


class OfOneKind[Row: models.Model](models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(is_flow=issubclass(self.model, Flow))


class Ruleset(models.Model):
    LONGEST_NAME = 200

    name = models.CharField(max_length=LONGEST_NAME)
    slug = models.SlugField(
        max_length=80, unique=True, help_text="Names the ruleset in addresses, so it never changes."
    )
    description = models.TextField(blank=True)
    requires_approval = models.BooleanField(
        default=False, help_text="A version goes live only when a second person approves it."
    )
    is_flow = models.BooleanField(default=False, editable=False)
    is_vocabulary = models.BooleanField("vocabulary", default=False, editable=False)
    archived = models.BooleanField(default=False, editable=False)
    live = models.ForeignKey(
        "Version", models.SET_NULL, null=True, editable=False, related_name="+", verbose_name="live version"
    )
    # Counts the changes to the draft, so that an editor can tell whether it saw the latest.
    revision = models.PositiveIntegerField(default=0, editable=False)
    # Of the draft's text. It equals the live source's digest when there is nothing to publish.
    digest = models.CharField(max_length=64, editable=False)
    updated_at = models.DateTimeField("last changed", default=timezone.now, editable=False)
    updated_by = models.CharField("changed by", max_length=150, editable=False)

    objects: ClassVar[OfOneKind[Self]] = OfOneKind()
    with_flows: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        ordering = ["name", "pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(is_vocabulary=True), name="one_vocabulary_per_name"
            )
        ]
        permissions = [
            ("run_ruleset", "Can run rules"),
            ("publish_ruleset", "Can publish, approve, roll back and archive"),
            ("waive_approval", "Can stop a ruleset from requiring approval"),
            ("view_sensitive", "Can see values marked SENSITIVE"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return self.url("text" if self.is_flow else "facts" if self.is_vocabulary else "rules")

    def url(self, page: str, *arguments: object) -> str:
        return reverse(f"{'flows' if self.is_flow else 'composer'}:{page}", args=[self.slug, *arguments])

    @property
    def noun(self) -> str:
        return "flow" if self.is_flow else "vocabulary" if self.is_vocabulary else "ruleset"

    @property
    def suffix(self) -> str:
        return ".yaml" if self.is_flow else ".vocabulary" if self.is_vocabulary else ".rules"

    @property
    def has_unpublished_changes(self) -> bool:
        return self.live is None or self.live.digest != self.digest


class Flow(Ruleset):
    """Shares the table, so that drafts, versions, approval, history and roles are one and the same."""

    class Meta:
        proxy = True
        default_permissions = ()
