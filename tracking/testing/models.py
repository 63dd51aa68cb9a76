from decimal import Decimal

import msgspec
from django.db import models
from django.urls import reverse
from django.utils import timezone

from composer.models import Ruleset, Source
from engine.testing.model import LONGEST_NAME, SavedTest

_decode = msgspec.json.Decoder(SavedTest, float_hook=Decimal).decode


class StoredTest(models.Model):
    ruleset = models.ForeignKey(Ruleset, models.CASCADE, related_name="saved_tests")
    name = models.CharField(max_length=LONGEST_NAME)
    # A SavedTest as JSON. Nothing in here is masked.
    text = models.TextField()
    # The rules that took in its facts or gave its expected values, and so know which of them are sensitive.
    sources = models.ManyToManyField(Source, related_name="+")
    # Whether it was made from a run whose input did not fit.
    refused = models.BooleanField(default=False)
    revision = models.PositiveIntegerField(default=0)
    updated_at = models.DateTimeField(default=timezone.now)
    updated_by = models.CharField(max_length=150)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ruleset", "name"], name="one_test_per_name")]
        default_permissions = ()
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("tracking:test", args=[self.ruleset.slug, self.pk])

    @property
    def test(self) -> SavedTest:
        return _decode(self.text)
