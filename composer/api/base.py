"""What every view of the API has: who may call it, a checked body and query, and pages."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.http import Http404
from rest_framework.exceptions import NotAuthenticated, PermissionDenied, ValidationError
from rest_framework.generics import GenericAPIView
from rest_framework.pagination import PageNumberPagination
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from composer.access import Can
from composer.models import Ruleset
from composer.sql import Query
from engine.errors import did_you_mean

PAGE_SIZE = 50
LARGEST_PAGE = 500
PAGING = ("page", "page_size")


class Pages(PageNumberPagination):
    page_size = PAGE_SIZE
    page_size_query_param = "page_size"
    max_page_size = LARGEST_PAGE


class ApiView(GenericAPIView[Any]):
    reads: str = Can.VIEW
    writes: str = Can.EDIT
    # Whether the view keeps a token that is limited to named rulesets to them. If not, it refuses the token.
    scoped = False

    pagination_class = Pages
    metadata_class = None

    @property
    def needed(self) -> str:
        return self.reads if self.request.method in SAFE_METHODS else self.writes

    def asked_with_token(self) -> Query | None:
        """A query for one row, which shares the token's trip to the database. See `Holder.also_found`."""
        return None

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @property
    def slugs(self) -> frozenset[str] | None:
        """The rulesets to which the caller's token is limited, or None."""
        return getattr(self.user, "slugs", None)

    def check_permissions(self, request: Request) -> None:
        if not self.user.is_authenticated:
            raise NotAuthenticated
        # So that a method which does not exist is answered as that.
        if hasattr(self, str(request.method).lower()):
            self.require(self.needed)
        if not self.scoped:
            self.require_ruleset(None)

    def require(self, permission: str) -> None:
        if not self.user.has_perm(permission):
            raise PermissionDenied(f"Your role does not allow this. It takes the permission {permission}.")

    def require_ruleset(self, slug: str | None) -> None:
        if (slugs := self.slugs) is not None and slug not in slugs:
            raise PermissionDenied(f"This token is limited to the rulesets {', '.join(sorted(slugs))}.")

    def valid(self, form: type[BaseSerializer[Any]], partial: bool = False) -> dict[str, Any]:
        """The body. A key that the form does not know is refused, so that a typing mistake is not ignored."""
        return _checked(form(data=self.request.data, partial=partial), self.request.data)

    def query(self, form: type[BaseSerializer[Any]]) -> dict[str, Any]:
        return _checked(
            form(data=self.request.query_params.dict()),
            [key for key in self.request.query_params if key not in PAGING],
        )

    def page(self, rows: Any, shape: type[BaseSerializer[Any]]) -> Response:
        shown = shape(self.paginate_queryset(rows), many=True, context={"request": self.request})
        return self.get_paginated_response(shown.data)


class RulesetApiView(ApiView):
    """For an address with a `slug`."""

    scoped = True
    model: type[Ruleset] = Ruleset

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        self.require_ruleset(self.kwargs["slug"])

    @cached_property
    def ruleset(self) -> Ruleset:
        slug = self.kwargs["slug"]
        return one(
            self.model.objects.select_related("live").filter(slug=slug),
            f"{self.model._meta.verbose_name} {slug}",
        )


def one[Row: Model](rows: QuerySet[Row], what: str) -> Row:
    if (row := rows.first()) is None:
        raise Http404(f"There is no {what}.")
    return row


def _checked(form: Any, keys: Iterable[str]) -> dict[str, Any]:
    if unknown := [key for key in keys if key not in form.fields]:
        raise ValidationError(
            {key: "There is no such field." + did_you_mean(key, form.fields) for key in unknown[:20]}
        )
    form.is_valid(raise_exception=True)
    return dict(form.validated_data)
