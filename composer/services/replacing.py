"""Giving a draft a whole new text while the declarations that stay keep their rows."""

from itertools import pairwise
from typing import Any

from django.contrib.auth.models import User

from composer.models import AuditEntry, Declaration, Ruleset
from composer.services import rows
from composer.services.errors import Conflict
from composer.services.formats import format_of
from composer.services.pieces import Piece, counterparts, digest_of, joined

# More changes than this are logged as one, which holds both texts.
MOST_ENTRIES = 20

Action = AuditEntry.Action


def replace(ruleset: Ruleset, text: str, user: User, revision: int | None = None, note: str = "") -> None:
    pieces = format_of(ruleset).stored(text)
    text = joined((piece.text, piece.blank_lines_before) for piece in pieces)
    with rows.changing(ruleset, user):
        if digest_of(text) == ruleset.digest:
            return
        before = rows.text_of(ruleset)
        if revision is not None and revision != ruleset.revision:
            raise Conflict("the draft", before, ruleset.revision, ruleset.updated_by, ruleset.updated_at)
        changes = _store(ruleset, pieces, user)
        if ruleset.is_flow or not 0 < len(changes) <= MOST_ENTRIES:
            changes = [
                {"action": Action.CHANGED, "subject": AuditEntry.DRAFT, "before": before, "after": text}
            ]
        for change in changes:
            rows.record(ruleset, user, note=note, **change)


def _store(ruleset: Ruleset, pieces: list[Piece], user: User) -> list[dict[str, Any]]:
    """Returns what to log."""
    kept, gone = _pair(rows.in_order(ruleset), pieces)
    changes = [
        {"action": Action.DELETED, "subject": row.label, "before": row.text, "position": row.position}
        for row in gone
    ]
    rows.remove(gone)
    for position, row in kept.items():
        if (before := row.text) != pieces[position].text:
            rows.rewrite(row, pieces[position], user)
            changes.append(
                {"action": Action.CHANGED, "subject": row.label, "before": before, "after": row.text}
            )
    if any(kept[one].position > kept[other].position for one, other in pairwise(sorted(kept))):
        changes.append({"action": Action.MOVED, "subject": "declarations within the text"})
    rows.rearrange([(row, position, pieces[position].blank_lines_before) for position, row in kept.items()])
    added = rows.insert(ruleset, [placed for placed in enumerate(pieces) if placed[0] not in kept], user)
    return changes + [{"action": Action.ADDED, "subject": row.label, "after": row.text} for row in added]


def _pair(old: list[Declaration], pieces: list[Piece]) -> tuple[dict[int, Declaration], list[Declaration]]:
    """The rows that live on, by their new position, and the rows that do not."""
    kept = {position: old[index] for position, index in counterparts(old, pieces).items()}
    claimed = set(kept.values())
    unclaimed = {index: row for index, row in enumerate(old) if row not in claimed}
    # A new name in an old name's place is a renaming.
    for position, piece in enumerate(pieces):
        if position not in kept and type(unclaimed.get(position)) is piece.table:
            kept[position] = unclaimed.pop(position)
    return kept, list(unclaimed.values())
