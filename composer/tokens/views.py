"""The page on which tokens are created and revoked."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import Group, User
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from composer.access import Can, Request, require
from composer.models import Ruleset
from composer.services.errors import Refused
from composer.tokens import services
from composer.views.common import paged

PER_PAGE = 50


class TokenForm(forms.Form):
    account = forms.CharField(
        label="Service account",
        max_length=150,
        required=False,
        help_text="What it does is recorded under this name, which may be new. Empty means you.",
        widget=forms.TextInput({"autocomplete": "off", "placeholder": "checkout-service"}),
    )
    role = forms.ModelChoiceField(Group.objects.none(), to_field_name="name", empty_label=None)
    rulesets = forms.ModelMultipleChoiceField(
        Ruleset.with_flows.filter(archived=False, is_vocabulary=False),
        to_field_name="slug",
        label="Only these rulesets and flows",
        required=False,
        help_text="With none ticked, it reaches them all.",
        widget=forms.CheckboxSelectMultiple({"class": "ticks"}),
    )
    note = forms.CharField(max_length=200, required=False, help_text="Optional: where it is used.")

    def __init__(self, user: User, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if not user.has_perm(services.MANAGE_TOKENS):
            del self.fields["account"]
        held = [role.pk for role in Group.objects.all() if services.holds(user, role)]
        self.fields["role"].queryset = Group.objects.filter(pk__in=held).order_by("pk")  # type: ignore[attr-defined]


@never_cache
def index(request: Request) -> HttpResponse:
    """A new secret is in the answer to the POST and nowhere else, not even in the session."""
    user = request.user
    require(user, Can.VIEW)
    initial = {"role": "runner", "rulesets": request.GET.getlist("rulesets")}
    form = TokenForm(user, request.POST if request.method == "POST" else None, initial=initial)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        given = form.cleaned_data
        name, slugs = given.get("account") or user.get_username(), [each.slug for each in given["rulesets"]]
        try:
            context["new"], context["secret"] = services.issue(
                name, given["role"], slugs, given["note"], user
            )
            context["form"] = TokenForm(user, initial=initial)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    tokens = services.visible_to(user).order_by(F("revoked_at").desc(nulls_first=True), "-pk")
    context["page"] = paged(request, tokens, PER_PAGE)
    return render(request, "api/tokens.html", context)


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    require(request.user, Can.VIEW)
    token = get_object_or_404(services.visible_to(request.user), pk=pk)
    services.revoke(token, request.user)
    messages.success(request, f"The token {token} no longer works.")
    return redirect("tokens:index")
