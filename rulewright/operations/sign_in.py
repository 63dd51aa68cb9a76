"""How django-axes tells who keeps failing to sign in."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_ipv46_address
from django.http import HttpRequest


def client_address(request: HttpRequest) -> str:
    """Behind a proxy, the last forwarded address: the proxy wrote that one, and a client could the others."""
    forwarded: str = request.META.get("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2].strip()
    try:
        validate_ipv46_address(forwarded if settings.PUBLIC_URL else "")
    except ValidationError:
        return str(request.META.get("REMOTE_ADDR", "127.0.0.1"))
    return forwarded
