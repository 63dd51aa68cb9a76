"""A rule that, once it fires, fires for ever: alone, or in turns with another."""

from collections.abc import Iterator
from functools import partial

from engine.language import program as p
from engine.language.footprints import channel_of
from engine.lints.findings import Finding
from engine.lints.fixes import narrowed_update
from engine.lints.study.aftermath import values_of
from engine.lints.study.rules import Studied
from engine.lints.study.survey import Survey
from engine.regions import values as v
from engine.regions.space import Region, implies, intersection

CODE = "endless-loop"
_OUTCOME = "so it fires until the loop guard stops the run"


def find(survey: Survey) -> Iterator[Finding | None]:
    for rule in survey.rules:
        if _is_predictable(rule):
            yield _refreshes_itself(survey, rule) or _breeds(survey, rule) or _takes_turns(survey, rule)


def _is_predictable(rule: Studied) -> bool:
    if rule.ends_its_match or not rule.region:
        return False
    calls_out = rule.calls_methods or any(isinstance(each, p.Perform) for each in rule.rule.actions)
    return not any(
        isinstance(each, p.HostCall)
        or (isinstance(each, p.Read) and (each.member.side_effects or rule.calls_methods) and calls_out)
        for each in p.walk(*rule.rule.tests)
    )


def refreshed_by_itself(rule: Studied) -> list[p.Variable]:
    return [each for each, every_match in rule.refreshes.items() if every_match or each in rule.rule.named]


def _can_be_stopped(survey: Survey, rule: Studied, after: Region, partner: Studied | None = None) -> bool:
    """By a rule that fires ahead of it, and changes what it depends on or ends the run."""
    watched = [*rule.tested, *((each.type, "") for each in rule.rule.bindings)]
    rivals = [each for key in watched for each in survey.writers.index(key).meeting(after, stop=rule.rank)]
    rivals += [
        each
        for key in rule.changes
        for each in survey.testers.index(key).meeting(after, stop=rule.rank)
        if each.stops
    ]
    return any(each is not partner for each in rivals)


def _refreshes_itself(survey: Survey, rule: Studied) -> Finding | None:
    if not (refreshed := refreshed_by_itself(rule)):
        return None
    after, fact = survey.aftermath.region(rule), refreshed[0]
    if not implies(after, rule.region) or _can_be_stopped(survey, rule, after):
        return None
    verb = "Assert" if rule.refreshes[fact] else "Update"
    message = (
        f"{verb}({fact.name}) puts {rule.name} back on the agenda, and nothing that it does makes its "
        f"condition false, {_OUTCOME}."
    )
    members = rule.assigned_on(fact) if survey.program.explicit_chaining else []
    fix = partial(narrowed_update, rule, fact.name, members)
    return survey.finding(CODE, rule, message, members=[(fact.type, "")], fix=fix)


def _breeds(survey: Survey, rule: Studied) -> Finding | None:
    for created in rule.creates:
        for fact in rule.rule.bindings:
            if fact.type in created.type.lineage and not fact.type.parent:
                after = _with_new_fact(survey, rule, fact, created)
                if implies(after, rule.region) and not _can_be_stopped(survey, rule, after):
                    message = (
                        f"Each {created.type} that {rule.name} asserts matches the rule again, {_OUTCOME}."
                    )
                    return survey.finding(CODE, rule, message, members=[(created.type, "")])
    return None


def _with_new_fact(survey: Survey, rule: Studied, fact: p.Variable, created: p.Create) -> Region:
    """What holds with the new fact in the place of the one that was matched."""
    given = {member.name: value for member, value in created.members}
    after = survey.aftermath.region(rule)
    survey.space.enter(rule.rule.bindings)
    boxes = []
    for before in after:
        box = {
            dimension: values
            for dimension, values in before.items()
            if fact not in p.walk(*filter(None, (dimension.node, dimension.other)))
        }
        for member in fact.type.members.values():
            read = p.Read(fact, member)
            dimension = survey.space.dimension(read)
            value = given.get(member.name) or p.Constant(
                created.type.members[member.name].default, member.type
            )
            if isinstance(value, p.Constant):
                box[dimension] = values_of(value.value, member.type)
            elif value == read:
                box[dimension] = before.get(dimension, v.EVERYTHING)
        boxes.append(box)
    return boxes


def _takes_turns(survey: Survey, rule: Studied) -> Finding | None:
    shared = [channel for each in rule.writes if (channel := channel_of(each.target)) in rule.tested]
    if not shared or rule.rule.group is not None:
        return None
    after = survey.aftermath.region(rule)
    if intersection(after, rule.region):
        return None
    for other in survey.writers.index(shared[0]).meeting(after, rule.rank + 1):
        alike = [each.type for each in other.rule.bindings] == [each.type for each in rule.rule.bindings]
        if not (
            alike and other.rule.group is None and _is_predictable(other) and implies(after, other.region)
        ):
            continue
        back = survey.aftermath.region(other)
        undone = implies(back, rule.region) and not intersection(back, other.region)
        if undone and not (
            _can_be_stopped(survey, rule, back, other) or _can_be_stopped(survey, other, after, rule)
        ):
            message = (
                f"{rule.name} and {other.name} each undo the other, "
                "so they take turns until the loop guard stops the run."
            )
            return survey.finding(CODE, rule, message, others=[other], members=shared[:1])
    return None
