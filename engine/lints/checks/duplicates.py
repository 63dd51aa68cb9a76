"""A rule that adds nothing to another: the same again, a special case of it, or shut out by it in a group."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import partial

from engine.language import model as m
from engine.language import program as p
from engine.language.printer import quote
from engine.lints.findings import Finding
from engine.lints.fixes import deletion
from engine.lints.study.index import RuleIndex
from engine.lints.study.rules import Studied
from engine.lints.study.survey import Survey
from engine.regions.space import implies


def find(survey: Survey) -> Iterator[Finding | None]:
    rivals: defaultdict[Hashable, list[Studied]] = defaultdict(list)
    for rule in survey.rules:
        if isinstance(rule.node, m.Rule) and rule.region:
            rivals[_kind(rule)].append(rule)
    for rules in filter(lambda each: len(each) > 1, rivals.values()):
        index = RuleIndex(rules)
        for rule in rules:
            others = (each for each in index.near(rule.region) if each is not rule)
            wider = (each for each in others if implies(rule.region, each.region))
            yield next(filter(None, (_finding(survey, rule, each) for each in wider)), None)


def _kind(rule: Studied) -> Hashable:
    """Equal for rules of which one could make the other needless."""
    types = tuple(sorted(each.type.name for each in rule.rule.bindings))
    if rule.rule.group is not None:
        return types, rule.rule.group
    # Rules that add up, as points do, are needless only when they are the same.
    condition = None if rule.repeatable else frozenset(frozenset(box.items()) for box in rule.region)
    return types, condition, *[_deed(rule, each) for each in rule.rule.actions]


def _deed(rule: Studied, action: p.Action) -> Hashable:
    """Equal for actions that do the same."""
    facts = [getattr(action, name, None) for name in ("target", "variable", "parent")]
    detail = [getattr(action, name, None) for name in ("signature", "type")]
    members = [each[0] if isinstance(each, tuple) else each for each in getattr(action, "members", ())]
    parts = map(rule.identity, (*filter(None, facts), *p.computed_by(action)))
    return type(action), *detail, *members, *parts


def _finding(survey: Survey, rule: Studied, wider: Studied) -> Finding | None:
    code, earlier = "subsumed", wider.rank < rule.rank
    if rule.rule.group is not None:
        if not earlier or _gets_one_turn(survey, wider):
            return None
        message = (
            f"{rule.name} never fires: whenever it holds, so does {wider.name}, which comes first in "
            f"GROUP {quote(rule.rule.group)}. Put the narrower rule first."
        )
        return survey.finding(code, rule, message, others=[wider], members=rule.tested)
    if _is_restoring(survey, rule, wider):
        return None
    if implies(wider.region, rule.region):
        code, message = "duplicate-rule", f"{rule.name} has the same condition and actions as {wider.name}."
        if not earlier:
            return None
    else:
        message = f"{rule.name} adds nothing: whenever it holds, so does {wider.name}, which does the same."
    fix = partial(deletion, f"Delete {rule.name}", rule.node)
    return survey.finding(code, rule, message, others=[wider], members=rule.changes, fix=fix)


def _gets_one_turn(survey: Survey, wider: Studied) -> bool:
    """An Update lifts a group's lock, but gives a new turn only to the rules that name the fact."""
    return any(each.type in survey.refreshed for each in wider.rule.bindings if each not in wider.rule.named)


def _is_restoring(survey: Survey, rule: Studied, wider: Studied) -> bool:
    """Whether a rule between the two reads or changes what they set, so that each firing counts."""
    first, last = sorted((rule.rank, wider.rank))
    deeds = [_deed(rule, each) for each in rule.rule.actions]
    return any(
        [_deed(other, each) for each in other.rule.actions] != deeds
        for channel in rule.changes
        for listing in (survey.writers, survey.readers)
        for other in listing.index(channel).near(rule.region, first + 1, last)
    )
