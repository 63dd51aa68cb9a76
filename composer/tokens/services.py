"""Issuing and revoking tokens."""

import secrets
from collections.abc import Iterable

from django.contrib.auth.models import Group, User
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.validators import slug_re
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from composer.services.errors import Refused
from composer.tokens.models import Token, digest_of

MANAGE_TOKENS = "tokens.manage_tokens"
PREFIX = "rw_"


def role_named(name: str) -> Group:
    if role := Group.objects.filter(name__iexact=name).first():
        return role
    known = ", ".join(Group.objects.order_by("pk").values_list("name", flat=True))
    raise Refused(f"There is no role {name}. The roles are {known}.")


def holds(user: User, role: Group) -> bool:
    """Whether the user may do all that the role allows."""
    allowed = role.permissions.values_list("content_type__app_label", "codename")
    return user.has_perms(f"{app}.{name}" for app, name in allowed)


def visible_to(user: User) -> QuerySet[Token]:
    tokens = Token.objects.select_related("account", "role")
    return tokens if user.has_perm(MANAGE_TOKENS) else tokens.filter(account=user)


@transaction.atomic
def issue(
    name: str, role: Group, rulesets: Iterable[str] = (), note: str = "", by: User | None = None
) -> tuple[Token, str]:
    """The token and its secret. `by` is None for the operator at the command line, who may do anything."""
    slugs = sorted(set(rulesets))
    if wrong := [slug for slug in slugs if not slug_re.fullmatch(slug)]:
        raise Refused(f"{wrong[0]!r} cannot be a ruleset's slug.")
    if by is not None and name != by.get_username() and not by.has_perm(MANAGE_TOKENS):
        raise PermissionDenied("Only an administrator can make a token for another account.")
    if by is not None and not holds(by, role):
        raise PermissionDenied(f"The role {role} allows more than you may do yourself.")
    secret = PREFIX + secrets.token_urlsafe(32)
    token = Token.objects.create(
        account=_account(name, role, by),
        role=role,
        rulesets=" ".join(slugs),
        note=note,
        digest=digest_of(secret),
        hint=secret[:9],
        created_by=by.get_username() if by else "the command line",
    )
    return token, secret


def revoke(token: Token, by: User) -> None:
    Token.objects.filter(pk=token.pk, revoked_at=None).update(
        revoked_at=timezone.now(), revoked_by=by.get_username()
    )


def _account(name: str, role: Group, by: User | None) -> User:
    """A service account is given the role. A person must have it already."""
    account = User.objects.filter(username=name).first() or _new_service_account(name)
    if not account.is_active:
        raise Refused(f"The account {name} is deactivated.")
    if not account.has_usable_password():
        account.groups.add(role)
    elif by is not None and by != account:
        raise Refused(f"{name} is a person, and makes their own tokens. Name a service account.")
    elif not holds(account, role):
        raise Refused(f"{name} is a person who may do less than the role {role}. Name a service account.")
    return account


def _new_service_account(name: str) -> User:
    account = User(username=name)
    account.set_unusable_password()
    try:
        account.full_clean()
    except ValidationError:
        raise Refused("An account's name is 1 to 150 letters, digits and @ . + - _") from None
    account.save()
    return account
