"""What to hide from whom."""

from functools import lru_cache

from django.contrib.auth.models import User

from composer.access import Can
from composer.models import Ruleset, Source
from composer.services import compiled, drafts
from engine.facts.keys import folded_key
from engine.facts.xml_names import names_in
from engine.language import model
from engine.language.program import Program
from engine.language.types import FactType, Kind, Member
from engine.tracing.mask import Mask, Place
from engine.tracing.overlaps import json_keys, xml_name


def mask_for(user: User, ruleset: Ruleset, program: Program) -> Mask:
    """Marking a member SENSITIVE in the draft or the live version hides it in earlier runs too."""
    if user.has_perm(Can.SEE_SENSITIVE):
        return Mask()
    return _mask(program, _marked(ruleset))


def sensitive_names(ruleset: Ruleset, source: Source | None) -> set[str]:
    """The folded keys, elements and attributes that its runs would mask, for data that has no types."""
    marked = _marked(ruleset)
    secrets = _mask(compiled.ruleset_of(source).program, marked).secrets() if source else ()
    return {folded_key(name) for _, name in marked}.union(*(_names_of(*secret) for secret in secrets))


def _names_of(owner: FactType, member: Member) -> set[str]:
    if owner.kind is not Kind.XML:
        return json_keys(member)
    last = xml_name(member)
    return set(map(folded_key, (member.name, *([last] if last else names_in([member])))))


def _marked(ruleset: Ruleset) -> frozenset[Place]:
    return frozenset(_marked_in_draft(ruleset) | _marked_in_live(ruleset))


def _marked_in_live(ruleset: Ruleset) -> set[Place]:
    if not ruleset.live:
        return set()
    live = compiled.ruleset_of(ruleset.live.source).program
    kinds = (live.values, *live.types.values())
    return {(kind.name, each.name) for kind in kinds for each in kind.members.values() if each.sensitive}


@lru_cache(maxsize=16)
def _mask(program: Program, also: frozenset[Place]) -> Mask:
    return Mask(program, also)


def _marked_in_draft(ruleset: Ruleset) -> set[Place]:
    places: set[Place] = set()
    for rows in (ruleset.facts, ruleset.others):
        for node in map(drafts.node_of, rows.filter(text__icontains="sensitive")):
            if isinstance(node, model.Value) and node.sensitive:
                places.add(("", node.name))
            elif isinstance(node, model.Fact):
                members = (each for each in node.members if isinstance(each, model.Member))
                places.update((node.name, member.name) for member in members if member.sensitive)
    return places
