"""What a new installation needs: its first administrator."""

from django.contrib.auth.models import User
from django.utils.crypto import salted_hmac


def setup_token() -> str | None:
    """The secret part of the link that creates the first administrator, until there is one."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    # Tied to the newest account's number, so that a used link stays dead if its administrator is demoted.
    newest = User.objects.order_by("pk").last()
    return salted_hmac("first administrator", str(newest and newest.pk), algorithm="sha256").hexdigest()[:32]
