from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render

from composer.access import Can, Request, ruleset_view
from composer.models import Ruleset
from tracking.models import Policy
from tracking.policies import CHANGE_POLICY, save_policy
from tracking.retention import expired


class PolicyForm(forms.ModelForm[Policy]):
    class Meta:
        model = Policy
        fields = ["level", "keep_days"]


@ruleset_view(post=Can.VIEW)
def policy(request: Request, ruleset: Ruleset) -> HttpResponse:
    """A change that would delete runs is saved only once it is confirmed."""
    current = Policy.of(ruleset)
    allowed = request.user.has_perm(CHANGE_POLICY)
    if request.method == "POST" and not allowed:
        raise PermissionDenied
    form = PolicyForm(request.POST if request.method == "POST" else None, instance=current)
    doomed = 0
    if form.is_valid():
        days = current.keep_days
        if days and request.POST.get("confirmed") != str(days):
            doomed = expired(ruleset.pk, days).count()
        if not doomed:
            save_policy(current, request.user)
            messages.success(request, "Saved how runs are recorded.")
            return redirect("tracking:recording", ruleset.slug)
    for field in form.fields.values():
        field.disabled = not allowed
    context = {"ruleset": ruleset, "tab": "runs", "form": form, "doomed": doomed, "allowed": allowed}
    return render(request, "tracking/policy.html", context)
