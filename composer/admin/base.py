from typing import Any, cast

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse

from composer.access import Can
from composer.services.errors import Refused

_REFUSAL = "rulewright.refusal"


def user_of(request: HttpRequest) -> User:
    return cast("User", request.user)


class ReadOnly:
    """Roles are given for rulesets as a whole, and they decide for each of their parts."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(Can.VIEW)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm(Can.VIEW)

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ServiceAdmin(ReadOnly, admin.ModelAdmin[Any]):
    def changeform_view(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        """What a service refuses undoes the whole save, and the form comes back as it was typed."""
        try:
            return super().changeform_view(request, *arguments, **options)
        except Refused as refusal:
            request.META[_REFUSAL] = str(refusal)
            return super().changeform_view(request, *arguments, **options)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        form = super().get_form(request, obj, change, **options)
        if refusal := request.META.get(_REFUSAL):

            def refuse(_: object) -> None:
                raise ValidationError(refusal)

            return type(form.__name__, (form,), {"clean": refuse})
        return form
