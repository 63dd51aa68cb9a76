"""The draft, a row for each declaration. `text` is the truth, and the other columns are read from it."""

import re

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from composer.models.ruleset import Ruleset


class Declaration(models.Model):
    ruleset: Ruleset | models.ForeignKey[Ruleset, Ruleset]
    ruleset_id: int

    text = models.TextField()
    # The place in the ruleset's text, counted over all kinds of declaration.
    position = models.IntegerField(editable=False)
    blank_lines_before = models.PositiveIntegerField(default=1, editable=False)
    revision = models.PositiveIntegerField(default=1, editable=False)
    updated_at = models.DateTimeField("last changed", default=timezone.now, editable=False)
    updated_by = models.CharField("changed by", max_length=150, editable=False)

    name = models.TextField(editable=False)

    class Meta:
        abstract = True
        ordering = ["position"]
        indexes = [models.Index(fields=["ruleset", "position"], name="%(class)s_position")]

    def __str__(self) -> str:
        return self.name

    @property
    def label(self) -> str:
        """How messages and the audit log name it."""
        raise NotImplementedError


class Rule(Declaration):
    """A rule or a decision table."""

    FIRING_ORDER = ("-priority", "position")
    TABLE_HEADING = r'^(\s*#[^\n]*\n)*\s*TABLE[\s"]'

    ruleset = models.ForeignKey(Ruleset, models.CASCADE, related_name="rules", db_index=False)
    priority = models.BigIntegerField(default=0, help_text="Higher fires first.")
    enabled = models.BooleanField(default=True)
    group = models.TextField(blank=True, editable=False)

    @property
    def is_table(self) -> bool:
        return bool(re.match(self.TABLE_HEADING, self.text, re.IGNORECASE))

    @property
    def label(self) -> str:
        return f"{'table' if self.is_table else 'rule'} “{self.name}”"


class FactBinding(Declaration):
    ruleset = models.ForeignKey(Ruleset, models.CASCADE, related_name="facts", db_index=False)
    # JSON, XML or CLASS as written; empty where it is left to the default, IN or EXTENDS.
    kind = models.CharField(max_length=5, blank=True, editable=False)
    instances = models.PositiveBigIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="How many facts of this type a run usually has. It steers the order of joins.",
    )
    selectivity = models.FloatField(
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(100)],
        help_text="The percentage of them that pass the rules' tests. It steers the order of joins.",
    )

    @property
    def label(self) -> str:
        return f"fact type {self.name}"


class MemberBinding(models.Model):
    """One line of its fact type's text."""

    ruleset = models.ForeignKey(Ruleset, models.CASCADE, related_name="members")
    fact = models.ForeignKey(FactBinding, models.CASCADE, related_name="members", editable=False)
    position = models.IntegerField(editable=False)
    name = models.TextField(editable=False)
    type = models.TextField(editable=False)
    path = models.TextField(blank=True, editable=False)
    side_effects = models.BooleanField(
        null=True,
        choices=[(None, "As usual for its kind"), (False, "Cached"), (True, "Side effects")],
        blank=True,
        help_text="With side effects it is read afresh at each test; cached, only when published.",
    )

    class Meta:
        ordering = ["fact__position", "position"]

    def __str__(self) -> str:
        return f"{self.fact.name}.{self.name}"


class OtherDeclaration(Declaration):
    """A constant, value, function, action, namespace or option, or text that starts no declaration."""

    ruleset = models.ForeignKey(Ruleset, models.CASCADE, related_name="others", db_index=False)
    keyword = models.CharField(max_length=20, blank=True, editable=False)

    def __str__(self) -> str:
        return self.label

    @property
    def label(self) -> str:
        return f"{self.keyword} {self.name}".strip() or (
            "a comment" if self.text.lstrip().startswith("#") else "loose text"
        )
