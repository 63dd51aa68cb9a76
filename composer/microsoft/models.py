import msgspec
from django.db import models

from composer.models import Ruleset
from engine.brl.report import Report


class Import(models.Model):
    """One ruleset or vocabulary of a BRL file, as it arrived. Those of one upload have the same `at`."""

    ruleset = models.ForeignKey(Ruleset, models.CASCADE, related_name="imports")
    at = models.DateTimeField()
    by = models.CharField(max_length=150)
    file_name = models.TextField(blank=True)
    # As the file numbers it, such as 1.2.
    version = models.CharField(max_length=20, blank=True)
    findings = models.JSONField()
    text = models.TextField()
    digest = models.CharField(max_length=64)
    # A vocabulary's id and XML, from which rulesets that are imported later take their names and phrases.
    uri = models.TextField(blank=True)
    xml = models.TextField(blank=True)

    class Meta:
        ordering = ["-pk"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.ruleset} {self.version}".strip()

    @property
    def report(self) -> Report:
        return msgspec.convert(self.findings, Report)
