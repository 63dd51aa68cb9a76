"""Making, describing and archiving a ruleset."""

from itertools import count
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils.text import slugify

from composer.access import Can
from composer.models import AuditEntry, Flow, PublishRequest, Ruleset
from composer.services import rows, shared
from composer.services.errors import Refused
from composer.services.formats import format_of

Action = AuditEntry.Action
LONGEST_SLUG_STEM = 70


def create(name: str, text: str, user: User, slug: str = "", **settings: Any) -> Ruleset:
    if not 0 < len(name) <= Ruleset.LONGEST_NAME:
        raise Refused(f"Give it a name, of at most {Ruleset.LONGEST_NAME} characters.")
    ruleset = (Flow if settings.get("is_flow") else Ruleset)(
        name=name, slug=slug or free_slug(name), **settings
    )
    pieces = format_of(ruleset).stored(text)
    if not ruleset.is_flow and shared.is_vocabulary(text):
        if shared.named(name):
            raise Refused(f"Another vocabulary is called “{name}”.")
        ruleset.is_vocabulary, pieces = True, format_of(ruleset).stored(shared.headed(text, name))
    with transaction.atomic():
        try:
            ruleset.save()
        except IntegrityError:
            raise Refused(f"Another ruleset or flow has the address {ruleset.slug}.") from None
        with rows.changing(ruleset, user):
            rows.insert(ruleset, list(enumerate(pieces)), user)
            rows.record(ruleset, user, Action.CREATED, AuditEntry.RULESET, after=rows.text_of(ruleset))
    return ruleset


def free_slug(name: str) -> str:
    stem = slugify(name)[:LONGEST_SLUG_STEM] or "ruleset"
    taken = set(Ruleset.with_flows.filter(slug__startswith=stem).values_list("slug", flat=True))
    return next(slug for n in count(1) if (slug := f"{stem}-{n}" if n > 1 else stem) not in taken)


def configure(ruleset: Ruleset, user: User, **settings: Any) -> None:
    """Sets any of `name`, `description` and `requires_approval`."""
    with rows.locked(ruleset):
        changed = {name: value for name, value in settings.items() if getattr(ruleset, name) != value}
        if not changed:
            return
        if ruleset.is_vocabulary and "name" in changed:
            raise Refused("A vocabulary keeps its name, since rulesets refer to it by that.")
        if "requires_approval" in changed:
            _change_approval(ruleset, user, changed["requires_approval"])
        before = _listed({name: getattr(ruleset, name) for name in changed})
        Ruleset.with_flows.filter(pk=ruleset.pk).update(**changed)
        ruleset.refresh_from_db()
        rows.record(ruleset, user, Action.CHANGED, "the settings", before=before, after=_listed(changed))


def _change_approval(ruleset: Ruleset, user: User, required: bool) -> None:
    if required and not user.has_perm(Can.PUBLISH):
        raise Refused("Only someone who may publish can require approval.")
    if not required:
        # Otherwise a publisher could do without the second person by unticking a box.
        if not user.has_perm(Can.WAIVE_APPROVAL):
            raise Refused("Only an administrator can stop requiring approval.")
        PublishRequest.objects.filter(ruleset=ruleset).delete()


def _listed(settings: dict[str, Any]) -> str:
    return "\n".join(f"{name.replace('_', ' ')}: {value}" for name, value in settings.items())


def set_archived(ruleset: Ruleset, user: User, archived: bool) -> None:
    with rows.locked(ruleset, even_archived=True):
        if ruleset.archived != archived:
            ruleset.archived = archived
            ruleset.save(update_fields=["archived"])
            rows.record(ruleset, user, Action.ARCHIVED if archived else Action.RESTORED, AuditEntry.RULESET)
