from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render

from composer.access import Can, Request, ruleset_view
from composer.models import AuditEntry, Ruleset
from tracking.models import Policy
from tracking.retention import expired

CHANGE_POLICY = "tracking.change_policy"


class PolicyForm(forms.ModelForm[Policy]):
    class Meta:
        model = Policy
        fields = ["level", "keep_days"]


@ruleset_view(post=Can.VIEW)
def policy(request: Request, ruleset: Ruleset) -> HttpResponse:
    """A change that would delete runs is saved only once it is confirmed."""
    current = Policy.of(ruleset)
    before = _described(current)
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
            with transaction.atomic():
                form.save()
                AuditEntry.objects.create(
                    ruleset=ruleset,
                    actor=request.user.get_username(),
                    action=AuditEntry.Action.CHANGED,
                    subject="recording",
                    before=before,
                    after=_described(current),
                )
            messages.success(request, "Saved how runs are recorded.")
            return redirect("tracking:recording", ruleset.slug)
    for field in form.fields.values():
        field.disabled = not allowed
    context = {"ruleset": ruleset, "tab": "runs", "form": form, "doomed": doomed, "allowed": allowed}
    return render(request, "tracking/policy.html", context)


def _described(policy: Policy) -> str:
    return (
        f"Record: {policy}\nDelete runs after: {f'{policy.keep_days} days' if policy.keep_days else 'never'}"
    )
