"""Changes to a draft. `revision` is the one that the person saw; a later one is a Conflict."""

from itertools import count
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Max
from msgspec import structs

from composer.models import AuditEntry, Declaration, MemberBinding, Rule, Ruleset
from composer.services import compiled, rows
from composer.services.errors import Conflict, Refused
from composer.services.formats import format_of
from composer.services.pieces import Piece, cut
from composer.services.replacing import replace
from composer.services.rows import text_of
from engine.errors import Problem
from engine.language import model
from engine.language.parser import parse_declaration
from engine.language.printer import print_declaration

__all__ = [
    "add",
    "add_members",
    "delete",
    "duplicate",
    "edit",
    "edit_member",
    "move",
    "node_of",
    "problems",
    "put_back",
    "replace",
    "restore",
    "save",
    "sound_node_of",
    "text_of",
]

Action = AuditEntry.Action


def problems(ruleset: Ruleset) -> list[Problem]:
    return format_of(ruleset).problems_in(text_of(ruleset))


def node_of(row: Declaration) -> model.Declaration:
    return parse_declaration(row.text)


def sound_node_of(row: Declaration) -> model.Declaration:
    node = node_of(row)
    if isinstance(node, model.Broken):
        raise Refused(f"Correct the text of {row.label} first: {node.problem.message}")
    return node


def add(ruleset: Ruleset, text: str, user: User, after: Declaration | None = None) -> Declaration:
    """Rules go last and other declarations before the first rule. Returns the first rule, or else row."""
    pieces = _declarations_in(text)
    with rows.changing(ruleset, user):
        if after:
            _refresh(after)
        position = after.position + 1 if after else _usual_place(ruleset, pieces)
        added = _insert(ruleset, position, pieces, user)
    return next((row for row in added if isinstance(row, Rule)), added[0])


def save[Row: Declaration](row: Row, text: str, user: User, revision: int | None = None) -> Row:
    """The text may have errors. Other declarations in it get rows of their own beside this one."""
    pieces = _declarations_in(text)
    index = next((index for index, piece in enumerate(pieces) if piece.table is type(row)), None)
    if index is None:
        raise Refused(f"This text is another kind of declaration than {row.label}.")
    with rows.changing(row.ruleset, user):
        _refresh(row)
        if pieces[index].text != row.text:
            _check_revision(row, revision)
            _rewrite(row, pieces[index], user)
        _insert(row.ruleset, row.position + 1, pieces[index + 1 :], user)
        _insert(row.ruleset, row.position, pieces[:index], user)
    return row


def edit[Row: Declaration](row: Row, user: User, revision: int | None = None, **fields: Any) -> Row:
    """Sets fields of the declaration's model node, and writes it back through the printer."""
    with rows.changing(row.ruleset, user):
        _refresh(row, revision)
        _edit(row, user, fields)
    return row


def add_members(
    ruleset: Ruleset, owner: str, members: tuple[model.Member | model.Method, ...], user: User
) -> None:
    """A type that only a vocabulary declares gets a FACT in the draft, which adds to it."""
    with rows.locked(ruleset):
        if row := ruleset.facts.filter(name=owner).first():
            edit(row, user, members=(*getattr(sound_node_of(row), "members", ()), *members))
        elif owner not in compiled.shared_types(ruleset):
            raise Refused(f"Someone renamed or deleted {owner} meanwhile, so nothing was added to it.")
        elif members:
            add(ruleset, print_declaration(model.Fact(owner, members=members)), user)


def edit_member(member: MemberBinding, user: User, revision: int | None = None, **fields: Any) -> None:
    fact = member.fact
    with rows.changing(fact.ruleset, user):
        _refresh(fact, revision)
        members = getattr(sound_node_of(fact), "members", ())
        if all(node.name != member.name for node in members):
            raise Refused(f"{fact.name} no longer has a member {member.name}.")
        edited = (structs.replace(node, **fields) if node.name == member.name else node for node in members)
        _edit(fact, user, {"members": tuple(edited)})


def duplicate(rule: Rule, user: User) -> Declaration:
    ruleset = rule.ruleset
    with rows.changing(ruleset, user):
        _refresh(rule)
        taken = set(ruleset.rules.filter(name__startswith=rule.name).values_list("name", flat=True))
        names = (f"{rule.name} (copy{f' {number}' if number > 1 else ''})" for number in count(1))
        copy = _printed(rule, {"name": next(name for name in names if name not in taken)})
        return _insert(ruleset, rule.position + 1, [copy], user)[0]


def move(rule: Rule, neighbour: Rule, user: User, *, before: bool) -> None:
    """Puts a rule next to another in firing order, for which it takes the other's priority."""
    with rows.changing(rule.ruleset, user):
        _refresh(rule)
        _refresh(neighbour)
        if rule.priority != neighbour.priority:
            _edit(rule, user, {"priority": neighbour.priority})
        rule.position = neighbour.position + (0 if before else 1)
        rows.make_room(rule.ruleset, rule.position)
        rule.blank_lines_before = 1
        rule.save(update_fields=["position", "blank_lines_before"])
        place = f"{'Before' if before else 'After'} {neighbour.label}"
        rows.record(rule.ruleset, user, Action.MOVED, rule.label, note=place)


def delete(row: Declaration, user: User, revision: int | None = None) -> AuditEntry:
    """Returns the entry that `restore` takes."""
    with rows.changing(row.ruleset, user):
        _refresh(row, revision)
        rows.remove([row])
        return rows.record(
            row.ruleset, user, Action.DELETED, row.label, before=row.text, position=row.position
        )


def restore(entry: AuditEntry, user: User) -> Declaration:
    if entry.position is None:
        raise Refused("Only something that was deleted can be restored.")
    piece = cut(entry.before)[0]
    with rows.changing(entry.ruleset, user):
        if any(table.filter(text=piece.text).exists() for table in rows.tables(entry.ruleset)):
            raise Refused(f"The {entry.subject} is already back.")
        return _insert(entry.ruleset, entry.position, [piece], user, Action.RESTORED)[0]


def put_back(entry: AuditEntry, user: User) -> None:
    """Restores a deleted declaration, or a whole text that was replaced."""
    if entry.restorable and entry.subject == AuditEntry.DRAFT:
        replace(entry.ruleset, entry.before, user, note="Put back from History")
    else:
        restore(entry, user)


def _declarations_in(text: str) -> list[Piece]:
    pieces = cut(text)
    first = next((piece for piece in pieces if not isinstance(piece.node, model.Remark)), None)
    # Text that starts no declaration would read as more of the one before it.
    if not first or not first.keyword:
        raise Refused('The text must start with what it declares, as in RULE "A name" or FACT Order.')
    return pieces


def _usual_place(ruleset: Ruleset, pieces: list[Piece]) -> int:
    first_rule = ruleset.rules.first()
    if first_rule and all(piece.table is not Rule for piece in pieces):
        return first_rule.position
    last: int = max(
        table.aggregate(last=Max("position", default=-1))["last"] for table in rows.tables(ruleset)
    )
    return last + 1


def _insert(
    ruleset: Ruleset, position: int, pieces: list[Piece], user: User, action: AuditEntry.Action = Action.ADDED
) -> list[Declaration]:
    if not pieces:
        return []
    rows.make_room(ruleset, position, len(pieces))
    spaced = [Piece(piece.text, 1) for piece in pieces]
    added = rows.insert(ruleset, list(enumerate(spaced, position)), user)
    for row in added:
        rows.record(ruleset, user, action, row.label, after=row.text)
    return added


def _refresh(row: Declaration, revision: int | None = None) -> None:
    ruleset = row.ruleset
    try:
        row.refresh_from_db()
    except row.DoesNotExist:
        raise Refused(f"Someone deleted {row.label} meanwhile. History can restore it.") from None
    row.ruleset = ruleset
    _check_revision(row, revision)


def _check_revision(row: Declaration, revision: int | None) -> None:
    if revision is not None and revision != row.revision:
        raise Conflict(row.label, row.text, row.revision, row.updated_by, row.updated_at)


def _printed(row: Declaration, fields: dict[str, Any]) -> Piece:
    piece, *rest = cut(print_declaration(structs.replace(sound_node_of(row), **fields)))
    if isinstance(piece.node, model.Broken):
        raise Refused(piece.node.problem.message)
    if rest:
        raise Refused(f"That change would split {row.label} in two.")
    return piece


def _edit(row: Declaration, user: User, fields: dict[str, Any]) -> None:
    node = sound_node_of(row)
    if any(getattr(node, name) != value for name, value in fields.items()):
        _rewrite(row, _printed(row, fields), user)


def _rewrite(row: Declaration, piece: Piece, user: User) -> None:
    before = row.text
    if piece.text != before:
        rows.rewrite(row, piece, user)
        rows.record(row.ruleset, user, Action.CHANGED, row.label, before=before, after=row.text)
