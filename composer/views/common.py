"""What views share: reading a request, and the usual answers."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Page, Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from composer.services.errors import Refused

LONGEST_SEARCH = 200


@contextmanager
def refusal_as_toast(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        messages.error(request, str(refusal))


def typed(request: HttpRequest, name: str) -> str:
    """A line that someone typed, less the one character that PostgreSQL cannot store."""
    values = request.POST if name in request.POST else request.GET
    return values.get(name, "").replace("\0", "").strip()


def holding(search: str, *fields: str) -> Q:
    """Every word, in any of the fields. A pattern, because SQLite's LIKE folds the case of ASCII alone."""
    words = search[:LONGEST_SEARCH].split()
    return Q(
        *(Q(*((f"{field}__iregex", re.escape(word)) for field in fields), _connector=Q.OR) for word in words)
    )


def posted_number(request: HttpRequest, name: str) -> int:
    """A number that the page itself put in the form."""
    try:
        return int(request.POST[name])
    except KeyError, ValueError:
        raise BadRequest(f"{name} must be a number") from None


def posted_revision(request: HttpRequest) -> int:
    """The one that the person saw, or after a conflict the one that they chose to overwrite."""
    return posted_number(request, "overwrite" if "overwrite" in request.POST else "revision")


def paged(request: HttpRequest, items: Any, size: int) -> Page[Any]:
    return Paginator(items, size).get_page(request.GET.get("page"))


def attachment(
    name: str, content: str | bytes, content_type: str = "text/plain; charset=utf-8"
) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(content, content_type, headers={"Content-Disposition": disposition})
