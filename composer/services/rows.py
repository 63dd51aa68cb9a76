"""Reading and writing the draft's rows. Writers hold the ruleset's lock: see `changing`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import batched, chain, islice
from operator import attrgetter
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from composer.models import AuditEntry, Declaration, FactBinding, MemberBinding, Rule, Ruleset
from composer.services.errors import Refused, TooLarge
from composer.services.pieces import TABLES, Piece, digest_of, joined
from engine.language import model

KEYS_PER_QUERY = 5000


def tables(ruleset: Ruleset) -> list[QuerySet[Any]]:
    return [ruleset.rules.all(), ruleset.facts.all(), ruleset.others.all()]


def in_order(ruleset: Ruleset) -> list[Declaration]:
    return sorted(chain(*tables(ruleset)), key=attrgetter("position"))


def text_in(*queries: QuerySet[Any]) -> str:
    """Read in one statement, so that a change made meanwhile is seen whole or not at all."""
    first, *others = (
        query.order_by().values_list("position", "text", "blank_lines_before") for query in queries
    )
    return joined(row[1:] for row in sorted(first.union(*others, all=True)))


def text_of(ruleset: Ruleset) -> str:
    return text_in(*tables(ruleset))


@contextmanager
def locked(ruleset: Ruleset, *, even_archived: bool = False) -> Iterator[None]:
    """One change to a ruleset at a time. It brings `ruleset` up to date."""
    with transaction.atomic():
        ruleset.refresh_from_db(from_queryset=Ruleset.with_flows.select_for_update())
        if ruleset.archived and not even_archived:
            raise Refused(f"“{ruleset}” is archived. Bring it back in its settings to change it.")
        yield


@contextmanager
def changing(ruleset: Ruleset, user: User) -> Iterator[None]:
    """A change to the draft, which counts as a revision if the text comes out different."""
    with locked(ruleset):
        yield
        digest = digest_of(text_of(ruleset))
        if digest != ruleset.digest:
            _set(ruleset, digest=digest, revision=ruleset.revision + 1, **_stamp(user))
            ruleset.save()


def record(ruleset: Ruleset, user: User, action: AuditEntry.Action, subject: str, **more: Any) -> AuditEntry:
    return ruleset.audit.create(actor=user.get_username(), action=action, subject=subject, **more)


def make_room(ruleset: Ruleset, position: int, count: int = 1) -> None:
    for rows in tables(ruleset):
        rows.filter(position__gte=position).update(position=F("position") + count)


def insert(ruleset: Ruleset, placed: Sequence[tuple[int, Piece]], user: User) -> list[Declaration]:
    _check_room(ruleset, (piece for _, piece in placed))
    rows = [piece.row(ruleset=ruleset, position=position, **_stamp(user)) for position, piece in placed]
    for table in TABLES:
        table._default_manager.bulk_create(row for row in rows if type(row) is table)
    for row, (_, piece) in zip(rows, placed, strict=True):
        _store_members(row, piece)
    return rows


def rewrite(row: Declaration, piece: Piece, user: User) -> None:
    _set(row, revision=row.revision + 1, **piece.columns, **_stamp(user))
    row.save()
    _store_members(row, piece)


def rearrange(placed: Sequence[tuple[Declaration, int, int]]) -> None:
    """Gives rows their positions and blank lines. Most move by the same distance, which takes one query."""
    alike = defaultdict(list)
    for row, position, blank_lines in placed:
        if (row.position, row.blank_lines_before) != (position, blank_lines):
            alike[type(row), position - row.position, blank_lines].append(row.pk)
    for (table, distance, blank_lines), keys in alike.items():
        for rows in _by_key(table, keys):
            rows.update(position=F("position") + distance, blank_lines_before=blank_lines)


def remove(rows: Sequence[Declaration]) -> None:
    for table in TABLES:
        for doomed in _by_key(table, [row.pk for row in rows if type(row) is table]):
            doomed.delete()


def _check_room(ruleset: Ruleset, pieces: Iterable[Piece]) -> None:
    """Stops reading at the first rule too many."""
    most = settings.LIMITS.rules
    room = max(0, most - ruleset.rules.count())
    if any(islice((piece for piece in pieces if piece.table is Rule), room, None)):
        raise TooLarge(f"A ruleset may have at most {most:,} rules.")


def _by_key(table: type[Declaration], keys: list[int]) -> Iterator[QuerySet[Declaration]]:
    return (
        table._default_manager.filter(pk__in=some) for some in batched(keys, KEYS_PER_QUERY, strict=False)
    )


def _store_members(row: Declaration, piece: Piece) -> None:
    """A member keeps its row while it keeps its name."""
    if not isinstance(row, FactBinding):
        return
    keys = dict(row.members.values_list("name", "pk"))
    members = [
        MemberBinding(
            pk=keys.pop(member.name, None),
            ruleset_id=row.ruleset_id,
            fact=row,
            position=position,
            name=member.name,
            type=member.type.name if isinstance(member, model.Member) else "method",
            path=member.path.value if isinstance(member, model.Member) and member.path else "",
            side_effects=member.side_effects,
        )
        for position, member in enumerate(piece.node.members if isinstance(piece.node, model.Fact) else ())
    ]
    row.members.all().delete()
    MemberBinding.objects.bulk_create(members)


def _stamp(user: User) -> dict[str, Any]:
    return {"updated_at": timezone.now(), "updated_by": user.get_username()}


def _set(row: object, **columns: Any) -> None:
    for name, value in columns.items():
        setattr(row, name, value)
