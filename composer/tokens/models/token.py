from hashlib import sha256

from django.conf import settings
from django.contrib.auth.models import Group
from django.db import models
from django.utils import timezone


def digest_of(secret: str) -> str:
    """A fast hash will do, since 256 random bits cannot be guessed."""
    return sha256(secret.encode()).hexdigest()


class Token(models.Model):
    """Allows what both its role and its account allow. The secret itself is never stored."""

    account = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    role = models.ForeignKey(Group, models.CASCADE, related_name="+")
    # Their slugs with spaces between, or empty for every ruleset.
    rulesets = models.TextField(blank=True)
    note = models.CharField(max_length=200, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    # How the secret starts, by which a person can tell tokens apart.
    hint = models.CharField(max_length=12)
    created_at = models.DateTimeField(default=timezone.now)
    created_by = models.CharField(max_length=150)
    last_used_on = models.DateField(null=True)
    revoked_at = models.DateTimeField(null=True)
    revoked_by = models.CharField(max_length=150, blank=True)

    class Meta:
        ordering = ["-pk"]
        default_permissions = ()
        permissions = [("manage_tokens", "Can create and revoke the tokens of service accounts and others")]

    def __str__(self) -> str:
        return f"{self.hint}…"

    @property
    def slugs(self) -> list[str]:
        return self.rulesets.split()
