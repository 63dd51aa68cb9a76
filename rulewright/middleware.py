"""What every request needs so that htmx requests behave like whole pages."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.contrib.messages import get_messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.template.loader import render_to_string
from django.utils.cache import patch_vary_headers
from django_htmx.http import HttpResponseClientRedirect

from composer.access import wants_fragment

type Handler = Callable[[HttpRequest], HttpResponseBase]


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    """Sends the whole window to sign in and back, where htmx would put the form inside a fragment."""

    def handle_no_permission(
        self, request: HttpRequest, view_func: Callable[..., HttpResponseBase]
    ) -> HttpResponseRedirect:
        if "HX-Request" not in request.headers:
            return super().handle_no_permission(request, view_func)
        page = urlsplit(request.headers.get("HX-Current-URL", "/"))._replace(scheme="", netloc="")
        return HttpResponseClientRedirect(redirect_to_login(page.geturl()).url)  # type: ignore[return-value]


def htmx_responses(get_response: Handler) -> Handler:
    """Shows Django's messages as toasts after a fragment, and keeps fragments and pages apart in caches."""

    def respond(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        patch_vary_headers(response, ["HX-Request-Type"])
        if (
            wants_fragment(request)
            and isinstance(response, HttpResponse)
            and response.status_code == 200
            and response["Content-Type"].startswith("text/html")
            and not any(response.has_header(name) for name in ("HX-Redirect", "HX-Refresh", "HX-Location"))
            and (messages := get_messages(request))
        ):
            response.write(render_to_string("toasts.html#swapped", {"messages": messages}))
        return response

    return respond
