"""Which members may read the same data, judged by the names in their paths. In doubt, they may."""

import re

from engine.facts.keys import folded_key
from engine.language.types import FactType, Kind, Member, holders

_PREDICATE = re.compile(r"""\[(?:[^\[\]'"]|'[^']*'|"[^"]*")*\]""")
_BY_LOCAL_NAME = re.compile(r"\*\[local-name\(\) ?= ?'([^']*)'")
_PLAIN_PATH = re.compile(r"(?:[\w.:@*-]*/)*@?(?:[\w.-]+:)?([^\W\d][\w.-]*)")


def json_keys(member: Member) -> set[str]:
    """The keys under which its value can stand, folded."""
    path = folded_key(member.path or member.name)
    named = [step for step in re.split(r"[.\[\]]", path) if step and not step.isdigit()]
    return {folded_key(member.name), path, *named[-1:]}


def xml_name(member: Member) -> str | None:
    """The folded name of its element or attribute; None where its path does not end in a name."""
    path = _BY_LOCAL_NAME.sub(r"\1[", (member.path or member.name).strip().removesuffix("/text()"))
    found = _PLAIN_PATH.fullmatch(_PREDICATE.sub("", path))
    return folded_key(found[1]) if found else None


def overlaps(owner: FactType, member: Member, secret_owner: FactType, secret: Member) -> bool:
    if owner.kind is not secret_owner.kind:
        return False
    related = not set(holders(owner)).isdisjoint(holders(secret_owner))
    if owner.kind is not Kind.XML:
        return related and not json_keys(member).isdisjoint(json_keys(secret))
    name = xml_name(secret)
    sources = {name} if name else _words(secret.path)
    if sources & _way_to(owner, member) or (related and not sources):
        return True
    if member.path is None:
        return False
    # A member with a path may read an element whole, with all that is inside it.
    name = xml_name(member)
    open_ended = not related and any("//" in (each.path or "") for each in holders(secret_owner))
    return name is None or name in _way_to(secret_owner, secret) or open_ended


def _words(path: str | None) -> set[str]:
    return set(re.findall(r"[^\W\d][\w.-]*", (path or "").casefold()))


def _way_to(owner: FactType, member: Member) -> set[str]:
    """The names on the way from the document to the member."""
    return _words(" ".join(each.path or each.name for each in holders(owner))) | _words(
        member.path or member.name
    )
