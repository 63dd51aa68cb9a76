from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from composer.models import Ruleset
from engine.tracing.events import Level

LEVELS = [
    (Level.OUTCOME.value, "Outcome only"),
    (Level.FIRINGS.value, "Firings and fact activity"),
    (Level.EVERYTHING.value, "Everything, with the agenda and each test"),
]


class Policy(models.Model):
    """How much of a ruleset's runs is recorded, and for how long."""

    ruleset = models.OneToOneField(Ruleset, models.CASCADE, primary_key=True, related_name="policy")
    level = models.PositiveSmallIntegerField(
        "record",
        choices=LEVELS,
        default=Level.FIRINGS.value,
        help_text="Input and result are always kept. The rest can be replayed on demand.",
    )
    keep_days = models.PositiveIntegerField(
        "delete runs after this many days",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(36_500)],
        help_text="Leave it empty to keep every run. A deleted run cannot be brought back.",
    )

    class Meta:
        verbose_name = "recording policy"
        verbose_name_plural = "recording policies"
        default_permissions = ["change"]

    def __str__(self) -> str:
        return self.get_level_display()

    @classmethod
    def of(cls, ruleset: Ruleset) -> Policy:
        """The default, unsaved, where nobody has set one."""
        return getattr(ruleset, "policy", None) or cls(ruleset=ruleset)
