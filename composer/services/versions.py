"""Publishing, approval, and choosing the live version."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.dispatch import Signal
from django.http import Http404
from django.shortcuts import get_object_or_404

from composer.models import AuditEntry, PublishRequest, Ruleset, Source, Version
from composer.services import compiled, drafts, rows, shared
from composer.services.errors import Refused
from composer.services.formats import format_of
from composer.services.pieces import digest_of
from engine.flows.checker import check_flow
from engine.flows.reach import rulesets_run_by
from engine.language.printer import quote

Action = AuditEntry.Action
ALREADY_ANSWERED = "That request was already answered or withdrawn."

# Sent with a `ruleset` and the `text` that is about to go live. A receiver stops that by raising Refused.
publishing = Signal()


def publish(
    ruleset: Ruleset, user: User, note: str = "", digest: str | None = None
) -> Version | PublishRequest:
    """Makes the draft the live version, or asks for approval. `digest` is of the text that was reviewed."""
    text = rows.text_of(ruleset)
    # Checked before the lock is taken, since a large draft takes seconds.
    if problems := format_of(ruleset).problems_in(text):
        raise Refused(f"The draft has errors. The first is on line {problems[0].line}: {problems[0].message}")
    _admit(ruleset, text, user)
    with rows.locked(ruleset):
        if ruleset.digest != digest_of(text) or digest not in (None, ruleset.digest):
            raise Refused(f"{ruleset.updated_by} changed the draft meanwhile. Look over the changes again.")
        if ruleset.is_vocabulary and not shared.is_vocabulary(text):
            raise Refused(f"A vocabulary's text needs the line VOCABULARY {quote(ruleset.name)}.")
        if ruleset.noun == "ruleset" and not ruleset.rules.exists():
            raise Refused("The draft has no rules yet.")
        if not ruleset.has_unpublished_changes:
            raise Refused("The draft is the same as the live version.")
        source = compiled.snapshot(ruleset)
        if ruleset.requires_approval:
            return _ask(ruleset, source, user, note)
        version = _freeze(ruleset, source, user, note)
        rows.record(ruleset, user, Action.PUBLISHED, _label(version), note=note)
        return version


def news_of(outcome: Version | PublishRequest) -> str:
    return f"{outcome} is live." if isinstance(outcome, Version) else "It now waits for approval."


def approve(request: PublishRequest, user: User) -> Version:
    ruleset = request.ruleset
    if user == request.requested_by:
        raise Refused("A second person must approve this, not the one who asked.")
    _admit(ruleset, request.source.text, user)
    with rows.locked(ruleset):
        _close(request)
        version = _freeze(ruleset, request.source, request.requested_by, request.note, user.get_username())
        rows.record(ruleset, user, Action.APPROVED, _label(version), note=request.note)
        return version


def decline(request: PublishRequest, user: User, reason: str = "") -> None:
    """For the one who asked, this is withdrawing."""
    with rows.locked(request.ruleset):
        _close(request)
        action = Action.WITHDREW if user == request.requested_by else Action.DECLINED
        rows.record(request.ruleset, user, action, "the request to publish", note=reason)


def make_live(version: Version, user: User) -> None:
    ruleset = version.ruleset
    with rows.locked(ruleset):
        if ruleset.live != version:
            _set_live(version)
            rows.record(ruleset, user, Action.MADE_LIVE, _label(version))


def roll_back(ruleset: Ruleset, user: User) -> Version:
    """Makes the version before the live one live."""
    with rows.locked(ruleset):
        earlier = ruleset.live and ruleset.versions.filter(number__lt=ruleset.live.number).first()
        if not earlier:
            raise Refused("There is no earlier version.")
        make_live(earlier, user)
        return earlier


def copy_to_draft(version: Version, user: User, revision: int | None = None) -> None:
    drafts.replace(
        version.ruleset, version.source.text, user, revision, note=f"Copied from {_label(version)}"
    )


def text_named(ruleset: Ruleset, choice: str) -> str:
    """Of `nothing`, the `draft`, the waiting `request`, or a version by its number."""
    if choice == "nothing":
        return ""
    if choice == "draft":
        return drafts.text_of(ruleset)
    if choice == "request":
        return get_object_or_404(PublishRequest, ruleset=ruleset).source.text
    if not choice.isdecimal() or len(choice) > 9:
        raise Http404("Name a version by its number, or draft, request or nothing.")
    return get_object_or_404(ruleset.versions, number=int(choice)).source.text


def _admit(ruleset: Ruleset, text: str, user: User) -> None:
    """A flow runs whatever it names, so a token must not get past its limits by publishing one."""
    allowed = getattr(user, "slugs", None)
    if allowed is not None and ruleset.is_flow:
        named = rulesets_run_by(check_flow(text))
        if named is None or not named <= allowed:
            raise PermissionDenied(
                f"This token is limited to {', '.join(sorted(allowed))}. A flow that it publishes must name "
                "each ruleset outright, run no others, and start no flow."
            )
    publishing.send(Ruleset, ruleset=ruleset, text=text)


def _ask(ruleset: Ruleset, source: Source, user: User, note: str) -> PublishRequest:
    if PublishRequest.objects.filter(ruleset=ruleset).exists():
        raise Refused("Another request is waiting. It must be approved, declined or withdrawn first.")
    rows.record(ruleset, user, Action.REQUESTED, AuditEntry.DRAFT, note=note)
    return PublishRequest.objects.create(ruleset=ruleset, source=source, requested_by=user, note=note)


def _close(request: PublishRequest) -> None:
    deleted, _ = PublishRequest.objects.filter(pk=request.pk).delete()
    if not deleted:
        raise Refused(ALREADY_ANSWERED)


def _freeze(ruleset: Ruleset, source: Source, publisher: User, note: str, approved_by: str = "") -> Version:
    latest = ruleset.versions.first()
    version = ruleset.versions.create(
        number=latest.number + 1 if latest else 1,
        source=source,
        digest=source.digest,
        note=note,
        published_by=publisher.get_username(),
        approved_by=approved_by,
    )
    _set_live(version)
    return version


def _set_live(version: Version) -> None:
    version.ruleset.live = version
    version.ruleset.save(update_fields=["live"])


def _label(version: Version) -> str:
    return f"version {version.number}"
