"""The addresses under /api/."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import include, path, re_path
from django.views.decorators.csrf import csrf_exempt
from django.views.generic import TemplateView
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from composer.api.base import ApiView
from composer.api.errors import ApiError

app_name = "api"


class OpenApi(ApiView):
    scoped = True

    @extend_schema(exclude=True)
    def get(self, request: Request) -> Response:
        generator: Any = SchemaGenerator
        return Response(generator().get_schema(public=True))


@csrf_exempt
@login_not_required
def unknown(request: HttpRequest) -> HttpResponse:
    """A redirect to add the slash would turn a POST into a GET."""
    advice = "/api/schema/ lists them." if request.path.endswith("/") else "They end with a slash."
    return ApiError(404, "not_found", f"This is not one of the API's addresses. {advice}").response()


urlpatterns = [
    path("schema/", OpenApi.as_view(), name="schema"),
    path("docs/", TemplateView.as_view(template_name="api/docs.html"), name="docs"),
    path("", include("tracking.api.urls")),
    path("", include("composer.api.urls")),
    path("", include("tracking.flows.api")),
    re_path("", unknown, name="unknown"),
]
