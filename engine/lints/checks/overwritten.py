"""A higher priority fires first, so what it writes is lost when a lower one writes the same member."""

from collections.abc import Iterator
from functools import partial

from engine.language import model as m
from engine.language import program as p
from engine.language.footprints import Channel, channel_of, label
from engine.language.printer import quote
from engine.lints.findings import Finding, Fix
from engine.lints.fixes import changed
from engine.lints.study.rules import Studied
from engine.lints.study.survey import Survey
from engine.regions.space import implies


def find(survey: Survey) -> Iterator[Finding | None]:
    # The rank at which each priority ends.
    ends = {rule.rule.priority: rule.rank + 1 for rule in survey.rules}
    for high in survey.rules:
        start = ends[high.rule.priority]
        for write in high.writes:
            channel = channel_of(write.target)
            if isinstance(write, p.Append) or high.ends_its_match or survey.writers[channel][-1].rank < start:
                continue
            later = survey.writers.index(channel).meeting(survey.aftermath.region(high), start)
            if low := next((each for each in later if _undoes(survey, high, write, each)), None):
                message = (
                    f"{high.name} (priority {high.rule.priority}) sets {label(channel)}, and then {low.name} "
                    f"(priority {low.rule.priority}) can set it again. The lowest priority has the last word."
                )
                fix = partial(_group, survey, high, low, channel)
                yield survey.finding("overwritten", high, message, others=[low], members=[channel], fix=fix)


def _undoes(survey: Survey, high: Studied, write: p.Assign, low: Studied) -> bool:
    channel = channel_of(write.target)
    if high.rule.group is not None and high.rule.group == low.rule.group:
        return False
    target, value = high.identity(write.target), high.identity(write.value)
    rewrites = [
        each for each in low.writes if isinstance(each, p.Assign) and low.identity(each.target) == target
    ]
    if not rewrites or low.identity(rewrites[-1].value) == value:
        return False
    # One that builds on the first rule's work comes second on purpose.
    if survey.touches(low.tested | low.used, high.changes) or survey.timing.leads_to(high, low):
        return False
    if _is_default(high, write, low) or not survey.timing.is_before(high, low):
        return False
    readers = survey.readers.index(channel).near(high.region, high.rank + 1, low.rank)
    return next(readers, None) is None


def _is_default(high: Studied, write: p.Assign, low: Studied) -> bool:
    """A starting value, which a narrower rule is meant to replace."""
    value = write.value
    neutral = isinstance(value, p.Constant) and (
        not value.value or value.value == write.target.member.default
    )
    unconditional = not all(high.region)
    return (
        (neutral or unconditional)
        and implies(low.region, high.region)
        and not implies(high.region, low.region)
    )


def _group(survey: Survey, high: Studied, low: Studied, channel: Channel) -> Fix | None:
    """Only where the loser does nothing else, since a group keeps it from firing at all."""
    types = [sorted(each.type.name for each in rule.rule.bindings) for rule in (high, low)]
    nodes = [rule.node for rule in (high, low) if isinstance(rule.node, m.Rule)]
    groups = {rule.rule.group for rule in (high, low)} - {None}
    only_that = all(isinstance(each, p.Assign | p.Update) for each in low.rule.actions)
    if (
        len(nodes) < 2
        or len(groups) > 1
        or types[0] != types[1]
        or not (only_that and low.changes.keys() <= high.changes.keys())
    ):
        return None
    name = next(iter(groups), None) or label(channel)
    namesake = next((each for each in survey.program.rules if each.group == name), None)
    if namesake and sorted(each.type.name for each in namesake.bindings) != types[0]:
        return None
    edits = tuple([changed(node, group=name) for node in nodes if node.group is None])
    return Fix(f"Let the higher priority win: put both in GROUP {quote(name)}", edits)
