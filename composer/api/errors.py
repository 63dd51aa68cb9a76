"""The one shape of every error, and which exception becomes which."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from django.core import exceptions as django_errors
from django.db import OperationalError
from django.http import Http404, HttpResponse, UnreadablePostError
from django.http.multipartparser import MultiPartParserError
from msgspec import UNSET, Struct, UnsetType
from rest_framework import exceptions
from structlog import get_logger

from composer.services.errors import Busy, Conflict, Refused, TooLarge
from engine import errors as engine
from engine.facts.files import dump_json

MOST_PROBLEMS = 100
_LINE_AND_COLUMN = re.compile(r"(?:^|: )line (\d+), column (\d+): ")
# Such as `Order #2, lines #1, Qty` or `Application at /Application, Income`.
_STEP = r"[\w.]+(?: #\d+| at /[^\s,:]*)*"
_MEMBER = re.compile(rf"({_STEP}(?:, {_STEP})*): ")


class Problem(Struct, omit_defaults=True):
    """One mistake and its place: a field of the request, a line and column of a text, or a rule."""

    message: str
    field: str | UnsetType = UNSET
    line: int | UnsetType = UNSET
    column: int | UnsetType = UNSET
    rule: str | UnsetType = UNSET
    suggestion: str | UnsetType = UNSET


class Failure(Struct):
    """`run` is the id of a failed run. `revision` is the current one, after a conflict."""

    code: str
    message: str
    problems: list[Problem]
    run: int | UnsetType = UNSET
    revision: int | UnsetType = UNSET


class Error(Struct):
    error: Failure


class ApiError(Exception):
    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        problems: Sequence[Problem] = (),
        headers: dict[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.failure = Failure(code, message, list(problems[:MOST_PROBLEMS]))
        self.headers = headers

    def response(self) -> HttpResponse:
        body = dump_json(Error(self.failure))
        return HttpResponse(body, "application/json", self.status, headers=self.headers)


def respond_to(exception: Exception, context: object = None) -> HttpResponse:
    return api_error(exception).response()


def api_error(exception: Exception) -> ApiError:
    message = str(exception)
    match exception:
        case ApiError():
            return exception
        case engine.RulewrightError():
            return _of_the_product(exception)
        case exceptions.ValidationError():
            problems = list(_of_fields(exception.detail, ""))
            return ApiError(400, "invalid", f"{problems[0].field or 'body'}: {problems[0].message}", problems)
        case exceptions.NotAuthenticated() | exceptions.AuthenticationFailed():
            advice = " Send Authorization: Bearer and a token."
            return ApiError(401, "unauthenticated", message + advice, headers={"WWW-Authenticate": "Bearer"})
        case django_errors.PermissionDenied() | exceptions.PermissionDenied():
            return ApiError(403, "forbidden", message or "Your role does not allow this.")
        case Http404():
            return ApiError(404, "not_found", message or "There is no such thing.")
        case exceptions.APIException():
            return ApiError(exception.status_code, exception.default_code, message)
        case django_errors.SuspiciousOperation() | MultiPartParserError() | UnreadablePostError():
            return ApiError(400, "invalid", f"The request cannot be read: {message}")
    get_logger().exception("request failed")
    if isinstance(exception, OperationalError):
        return ApiError(503, "unavailable", "The database does not answer.", headers={"Retry-After": "5"})
    return ApiError(500, "server_error", "The server failed. Its log says why.")


def of_rule_text(problem: engine.Problem) -> Problem:
    return Problem(
        problem.message, "source", problem.line, problem.column, UNSET, problem.suggestion or UNSET
    )


def _of_the_product(exception: engine.RulewrightError) -> ApiError:
    message = str(exception)
    match exception:
        case Conflict():
            error = ApiError(409, "conflict", message)
            error.failure.revision = exception.revision
            return error
        case TooLarge():
            return ApiError(413, "too_large", message, [_of_input(message)])
        case Busy():
            return ApiError(429, "busy", message, headers={"Retry-After": "5"})
        case engine.RulesError():
            first = exception.problems[0]
            summary = f"The rules have errors. The first is on line {first.line}: {first.message}"
            return ApiError(
                422, "invalid_rules", summary, [of_rule_text(each) for each in exception.problems]
            )
        case engine.InputError():
            return ApiError(400, "invalid_input", message, [_of_input(message)])
        case engine.RunError():
            code = "limit_exceeded" if isinstance(exception, engine.LimitError) else "run_failed"
            return ApiError(422, code, message, [Problem(message, rule=exception.rule or UNSET)])
    return ApiError(409 if isinstance(exception, Refused) else 400, "refused", message)


def _of_input(message: str) -> Problem:
    """The engine starts such a message with the place."""
    if found := _LINE_AND_COLUMN.search(message):
        return Problem(message[found.end() :], line=int(found[1]), column=int(found[2]))
    if found := _MEMBER.match(message):
        return Problem(message[found.end() :], field=found[1])
    return Problem(message)


def _of_fields(detail: Any, field: str) -> Iterator[Problem]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            step = "" if key == "non_field_errors" else f"[{key}]" if isinstance(key, int) else f".{key}"
            yield from _of_fields(inner, (field + step).removeprefix("."))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _of_fields(inner, field)
    else:
        yield Problem(str.__str__(detail), field or UNSET)
