"""Changing how a ruleset's runs are recorded."""

from django.contrib.auth.models import User
from django.db import transaction

from composer.models import AuditEntry
from composer.services import rows
from tracking.models import Policy

CHANGE_POLICY = "tracking.change_policy"


@transaction.atomic
def save_policy(policy: Policy, user: User) -> None:
    ruleset = policy.ruleset
    before = _described(Policy.objects.filter(ruleset=ruleset).first() or Policy())
    policy.save()
    rows.record(
        ruleset, user, AuditEntry.Action.CHANGED, "recording", before=before, after=_described(policy)
    )


def _described(policy: Policy) -> str:
    kept = f"{policy.keep_days} days" if policy.keep_days else "never"
    return f"Record: {policy}\nDelete runs after: {kept}"
