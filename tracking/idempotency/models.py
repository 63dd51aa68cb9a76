from django.db import models
from django.utils import timezone

from tracking.models import Run


class Claim(models.Model):
    """A key that has been used. It lasts as long as its run."""

    # Of the key together with whose it is.
    digest = models.CharField(max_length=64, primary_key=True)
    # Of the request, to notice a key that is used for another.
    fingerprint = models.CharField(max_length=64)
    made_at = models.DateTimeField(default=timezone.now)
    # Null while the run goes on, and for ever if the server died in it.
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="+")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.digest[:12]
