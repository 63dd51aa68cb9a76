"""The addresses under /api/."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import include, path, re_path
from django.views.decorators.csrf import csrf_exempt

from composer.api import reference
from composer.api.errors import ApiError

app_name = "api"


@csrf_exempt
@login_not_required
def unknown(request: HttpRequest) -> HttpResponse:
    """A redirect to add the slash would turn a POST into a GET."""
    advice = "/api/schema/ lists them." if request.path.endswith("/") else "They end with a slash."
    return ApiError(404, "not_found", f"This is not one of the API's addresses. {advice}").response()


urlpatterns = [
    path("schema/", reference.OpenApi.as_view(), name="schema"),
    path("docs/", reference.page, name="docs"),
    path("tokens/", include("composer.tokens.api")),
    path("", include("tracking.api.urls")),
    path("", include("composer.api.urls")),
    path("", include("tracking.flows.api")),
    re_path("", unknown, name="unknown"),
]
