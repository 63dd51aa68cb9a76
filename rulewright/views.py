"""Health, the first administrator, and a person's own account."""

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.db import DatabaseError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from rulewright.first_start import setup_token


@login_not_required
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    try:
        User.objects.exists()
    except DatabaseError:
        return HttpResponse("The database does not answer.\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")


@login_not_required
@never_cache
@sensitive_post_parameters()
@transaction.atomic
def first_administrator(request: HttpRequest, token: str) -> HttpResponse:
    expected = setup_token()
    if expected is None or not constant_time_compare(token, expected):
        return render(request, "registration/setup_closed.html", status=404)
    form = UserCreationForm[User](request.POST or None, instance=User(is_staff=True, is_superuser=True))
    if form.is_valid():
        login(request, form.save(), settings.AUTHENTICATION_BACKENDS[-1])
        return redirect("composer:rulesets")
    return render(request, "registration/setup.html", {"form": form})


class PasswordChange(SuccessMessageMixin[PasswordChangeForm], PasswordChangeView):
    template_name = "registration/password.html"
    success_url = reverse_lazy("composer:rulesets")
    success_message = "Your password is changed."
