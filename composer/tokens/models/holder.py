"""From a secret to its holder, asked anew for each request. In SQL: the ORM would take longer than a run."""

from datetime import UTC, datetime
from typing import Self

from django.contrib.auth.models import User

from composer.sql import Query, Row, Sql
from composer.tokens.models.token import Token, digest_of

_HOLDER = """
SELECT t.id, t.rulesets, t.last_used_on, u.id, u.username, EXISTS (
    SELECT 1 FROM django_content_type c
    JOIN auth_permission p ON p.content_type_id = c.id
    JOIN auth_group_permissions r ON r.permission_id = p.id
    WHERE c.app_label = %s AND p.codename = %s AND r.group_id = t.role_id AND (
        u.is_superuser
        OR EXISTS (
            SELECT 1 FROM auth_user_groups m JOIN auth_group_permissions g ON g.group_id = m.group_id
            WHERE m.user_id = u.id AND g.permission_id = p.id)
        OR EXISTS (
            SELECT 1 FROM auth_user_user_permissions o WHERE o.user_id = u.id AND o.permission_id = p.id)))
FROM tokens_token t JOIN auth_user u ON u.id = t.account_id
WHERE t.digest = %s AND t.revoked_at IS NULL AND u.is_active"""


class Holder(User):
    """An account as one of its tokens lets it act."""

    # The rulesets to which the token is limited, or None.
    slugs: frozenset[str] | None
    # The row that the query given to `of` found.
    also_found: Row | None
    _digest: str
    _answers: dict[str, bool]

    class Meta:
        proxy = True
        default_permissions = ()

    @classmethod
    def of(cls, secret: str, wanted: str, also: Query | None = None) -> Self | None:
        """The permission that will be `wanted` first is looked up by the same query.

        So is `also`, whose first column is never null.
        """
        digest = digest_of(secret)
        if not (row := _look_up(digest, wanted, also)):
            return None
        token, rulesets, last_used_on, account, username, allowed, *found = row
        if last_used_on != (today := datetime.now(UTC).date()):
            Token.objects.filter(pk=token).update(last_used_on=today)
        holder = cls.from_db("default", ["id", "username"], [account, username])
        holder.slugs = frozenset(rulesets.split()) or None
        holder.also_found = tuple(found) if found and found[0] is not None else None
        holder._digest, holder._answers = digest, {wanted: bool(allowed)}
        return holder

    def has_perm(self, perm: str, obj: object = None) -> bool:
        if perm not in self._answers:
            row = _look_up(self._digest, perm)
            self._answers[perm] = bool(row and row[-1])
        return self._answers[perm]


def _look_up(digest: str, permission: str, also: Query | None = None) -> Row | None:
    app, _, name = permission.partition(".")
    statement, values = _HOLDER, (app, name, digest, *(also[1] if also else ()))
    if also:
        statement = f"SELECT * FROM ({_HOLDER}) holder LEFT JOIN ({also[0]}) other ON true"
    return Sql(keep_plans=True).first(statement, values)
