from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request
from structlog.contextvars import bind_contextvars

from composer.tokens.models import Holder


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Holder, None] | None:
        if not (header := request.META.get("HTTP_AUTHORIZATION")):
            return None
        scheme, _, secret = header.partition(" ")
        if scheme.lower() != "bearer":
            return None
        view = (request.parser_context or {})["view"]
        if holder := Holder.of(secret.strip(), view.needed, view.asked_with_token()):
            bind_contextvars(user=holder.username)
            return holder, None
        raise AuthenticationFailed("This token is unknown or revoked.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class SignedIn(SessionAuthentication):
    def enforce_csrf(self, request: Request) -> None:
        """On Django's request: DRF's would parse the body as JSON, and leave none for a view to read."""
        super().enforce_csrf(request._request)  # type: ignore[arg-type]
