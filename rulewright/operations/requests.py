"""Middleware for every request: observing it, refusing a bad one early, and the short way for a token."""

import re
import secrets
from functools import cache, lru_cache
from io import BytesIO
from time import perf_counter
from typing import Any, cast

from django.conf import settings
from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import resolve
from prometheus_client import Histogram
from structlog import get_logger
from structlog.contextvars import bind_contextvars, clear_contextvars

from composer.api.errors import ApiError
from rulewright.middleware import Handler

REQUESTS = Histogram(
    "rulewright_request_seconds",
    "Time to answer a request.",
    ["method", "view", "status"],
    buckets=(0.002, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5, 15),
)
_requests_of = cache(REQUESTS.labels)
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})
_REQUEST_ID = re.compile(r"[\w.:-]{1,100}", re.ASCII)
_log = get_logger()


def observed(get_response: Handler) -> Handler:
    """Logs the view's name and not the path, which may hold a secret."""

    def respond(request: HttpRequest) -> HttpResponseBase:
        start = perf_counter()
        given = request.META.get("HTTP_X_REQUEST_ID", "")
        request_id = given if _REQUEST_ID.fullmatch(given) else secrets.token_hex(8)
        clear_contextvars()
        bind_contextvars(request_id=request_id)
        response = get_response(request)
        response["X-Request-ID"] = request_id
        seconds, status = perf_counter() - start, response.status_code
        method = request.method if request.method in _METHODS else "other"
        view = request.resolver_match.view_name if request.resolver_match else ""
        _requests_of(method, view, status).observe(seconds)
        # request.user could cost a query. A token's holder is bound already.
        if user := vars(request).get("_cached_user"):
            bind_contextvars(user=user.get_username())
        log = _log.error if status >= 500 else _log.info
        log("request", method=method, view=view, status=status, ms=round(seconds * 1000, 2))
        return response

    return respond


def guarded(get_response: Handler) -> Handler:
    """Refuses a large body before reading it, and NUL in an address, which PostgreSQL cannot take."""

    def respond(request: HttpRequest) -> HttpResponseBase:
        most, length = settings.LIMITS.body_bytes, request.META.get("CONTENT_LENGTH") or ""
        if length.isdecimal() and int(length) > most:
            message = f"The request is larger than the limit of {most:,} bytes."
            return _refusal(request, ApiError(413, "too_large", message))
        if "\0" in request.path_info:
            return _refusal(request, ApiError(400, "invalid", "The address holds a NUL character."))
        return get_response(request)

    return respond


def _refusal(request: HttpRequest, error: ApiError) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return error.response()
    return render(request, "refused.html", {"message": str(error)}, status=error.status)


def with_chunked_bodies(application: Any) -> Any:
    """Django takes a body that states no length for an empty one, which would be a run on no facts."""

    def serve(environ: dict[str, Any], start_response: Any) -> Any:
        if "CONTENT_LENGTH" not in environ and environ["REQUEST_METHOD"] not in ("GET", "HEAD"):
            body = environ["wsgi.input"].read(settings.LIMITS.body_bytes + 1)
            environ |= {"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))}
        return application(environ, start_response)

    return serve


def token_requests(get_response: Handler) -> Handler:
    """A call with a token needs no session, CSRF check or messages, so it goes straight to its view."""

    match_of = lru_cache(maxsize=256)(resolve)

    def call_view(request: HttpRequest) -> HttpResponseBase:
        match = request.resolver_match = match_of(request.path_info)
        if not hasattr(match.func, "cls"):
            return get_response(request)
        response: Any = match.func(request, *match.args, **match.kwargs)
        return response.render() if hasattr(response, "render") else response  # type: ignore[no-any-return]

    short_way = cast(Handler, convert_exception_to_response(call_view))

    def respond(request: HttpRequest) -> HttpResponseBase:
        bearer = request.META.get("HTTP_AUTHORIZATION", "")[:7].lower() == "bearer "
        return (
            short_way(request) if bearer and request.path_info.startswith("/api/") else get_response(request)
        )

    return respond
