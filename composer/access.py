"""Who may do what, and the way into every view of one ruleset."""

from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django_htmx.middleware import HtmxDetails

from composer.models import Ruleset


class Can(StrEnum):
    VIEW = "composer.view_ruleset"
    RUN = "composer.run_ruleset"
    CREATE = "composer.add_ruleset"
    EDIT = "composer.change_ruleset"
    DELETE = "composer.delete_ruleset"
    PUBLISH = "composer.publish_ruleset"
    WAIVE_APPROVAL = "composer.waive_approval"
    SEE_SENSITIVE = "composer.view_sensitive"


class Request(HttpRequest):
    """A request as the middleware hands it to a view behind sign-in."""

    user: User
    htmx: HtmxDetails


type View = Callable[..., HttpResponseBase]


def require(user: User, permission: Can) -> None:
    if not user.has_perm(permission):
        raise PermissionDenied


def can_edit(request: HttpRequest, ruleset: Ruleset | None) -> bool:
    """The admin also asks about no ruleset in particular."""
    return request.user.has_perm(Can.EDIT) and not (ruleset and ruleset.archived)


def ruleset_view(post: Can = Can.EDIT) -> Callable[[View], View]:
    """Hands the view the ruleset of its `slug`. Reading takes VIEW, and anything else takes `post` too."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(
            request: Request, slug: str, model: type[Ruleset] = Ruleset, **arguments: Any
        ) -> HttpResponseBase:
            require(request.user, Can.VIEW)
            if request.method not in ("GET", "HEAD"):
                require(request.user, post)
            ruleset = get_object_or_404(model.objects.select_related("live"), slug=slug)
            return view(request, ruleset, **arguments)

        return guarded

    return decorate


def wants_fragment(request: HttpRequest) -> bool:
    """Going back in history is an htmx request too, but one that wants the whole page."""
    return request.headers.get("HX-Request-Type") == "partial"


def draft_changed(response: HttpResponse) -> HttpResponse:
    """Tells the parts of the page that show the draft's state to fetch it again."""
    response["HX-Trigger"] = "draft-changed"
    return response
