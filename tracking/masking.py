"""What to hide from whom."""

import re
from functools import lru_cache

from django.contrib.auth.models import User

from composer.access import Can
from composer.models import Ruleset
from composer.services import compiled, drafts
from engine.language import model
from engine.language.program import Program
from engine.language.types import Member
from engine.tracing.mask import Mask, Place


def mask_for(user: User, ruleset: Ruleset, program: Program) -> Mask:
    """Marking a member SENSITIVE in the draft or the live version hides it in earlier runs too."""
    if user.has_perm(Can.SEE_SENSITIVE):
        return Mask()
    places = _marked_in_draft(ruleset) | {(kind, member.name) for kind, member in _marked_in_live(ruleset)}
    return _mask(program, frozenset(places))


def sensitive_names(ruleset: Ruleset) -> set[str]:
    """The keys, elements and attributes that hold its sensitive values, for data that has no types."""
    names = {member for _, member in _marked_in_draft(ruleset)}
    for _, member in _marked_in_live(ruleset):
        names |= {member.name, *re.findall(r"[\w-]+", member.path or "")[-1:]}
    return names


def _marked_in_live(ruleset: Ruleset) -> list[tuple[str, Member]]:
    if not ruleset.live:
        return []
    live = compiled.ruleset_of(ruleset.live.source).program
    kinds = (live.values, *live.types.values())
    return [(kind.name, member) for kind in kinds for member in kind.members.values() if member.sensitive]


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
