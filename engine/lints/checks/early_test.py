"""A test, a negation or an aggregate that can fire before a rule that feeds it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

from engine.language import program as p
from engine.language.footprints import Channel, channel_of, channels_in, label
from engine.lints.findings import Finding
from engine.lints.fixes import reordering
from engine.lints.study.rules import Studied
from engine.lints.study.survey import Survey
from engine.lints.study.timing import strict_reads
from engine.regions import values as v
from engine.regions.space import Dimension, intersection


def find(survey: Survey) -> Iterator[Finding | None]:
    timing = survey.timing

    @cache
    def last_writer(channel: Channel) -> Studied | None:
        return max(survey.writers[channel], key=lambda each: timing.turns.get(each, -1), default=None)

    # What a group's earlier rules test. A later one that fires before they are fed shuts them out.
    awaited: defaultdict[str | None, dict[Channel, None]] = defaultdict(dict)
    for rule in survey.rules:
        for channel in rule.tested | rule.used | awaited[rule.rule.group]:
            last = last_writer(channel)
            # A rule that changes what it reads is a guard, or a step of its own.
            if not last or not timing.is_before(rule, last) or survey.touches([channel], rule.changes):
                continue
            nearby = survey.writers.index(channel).near(_lasting(survey, rule, channel), rule.rank + 1)
            feeders = [
                each
                for each in dict.fromkeys([*nearby, last])
                if _comes_too_late(survey, rule, channel, each)
            ]
            if feeders:
                yield _finding(survey, rule, channel, max(feeders, key=lambda each: each.rank))
        if rule.rule.group is not None:
            awaited[rule.rule.group] |= rule.tested


def _finding(survey: Survey, rule: Studied, channel: Channel, feeder: Studied) -> Finding | None:
    change = f"{feeder.name} {'sets' if channel[1] else 'asserts'}"
    if channel in rule.tested | rule.used:
        message = f"{rule.name} depends on {label(channel)}, but can fire before {change} it."
        message += " What it did then is not undone."
    else:
        message = f"{rule.name} can fire before {change} {label(channel)}."
        message += " Those ahead of it, which wait for that, are then shut out."
    fix = partial(reordering, feeder, rule) if feeder.rank > rule.rank else lambda: None
    return survey.finding("early-test", rule, message, others=[feeder], members=[channel], fix=fix)


def _lasting(survey: Survey, rule: Studied, channel: Channel) -> list[dict[Dimension, v.Values]]:
    """What holds once the rule has fired, whatever becomes of the channel."""
    reads = survey.aftermath.channels
    return [
        {each: values for each, values in box.items() if not survey.touches([channel], reads(each))}
        for box in survey.aftermath.region(rule)
    ]


def _comes_too_late(survey: Survey, rule: Studied, channel: Channel, feeder: Studied) -> bool:
    timing = survey.timing
    same_group = rule.rule.group is not None and rule.rule.group == feeder.rule.group
    if feeder.node is rule.node or same_group or not timing.is_before(rule, feeder):
        return False
    if not intersection(survey.aftermath.region(rule), feeder.region) or timing.leads_to(rule, feeder):
        return False
    # A step from one state to the next, or a tidying up, is meant to come after those who read the old one.
    if channel in feeder.tested or not (channel[1] or feeder.creates):
        return False
    # It is worked out again.
    if rule.repeatable and any(
        survey.touches([(fact.type, "")], [(each.type, "") for each in rule.rule.named])
        for fact in feeder.refreshes
    ):
        return False
    if channel not in rule.tested | rule.used:
        return True
    return _spoils_actions(survey, rule, channel) or _spoils_condition(survey, rule, channel, feeder)


def _spoils_actions(survey: Survey, rule: Studied, channel: Channel) -> bool:
    if channel not in rule.used:
        return False
    ranges = [each for each in p.walk(*rule.computed) if isinstance(each, p.Range)]
    # A member that comes with the input may well be read before it is changed.
    return channel in channels_in(ranges) or survey.timing.start(channel) != v.EVERYTHING


def _spoils_condition(survey: Survey, rule: Studied, channel: Channel, feeder: Studied) -> bool:
    after = survey.aftermath.region(feeder)
    for box in rule.region:
        for dimension, wanted in box.items():
            if channel not in survey.aftermath.channels(dimension):
                continue
            if isinstance(dimension.node, p.Range) and _only_helps(dimension, wanted, channel, survey):
                continue
            plain = isinstance(dimension.node, p.Read) and channel_of(dimension.node) == channel
            # `Premium = Premium * 2` gives no value to a Premium that has none.
            if plain and wanted == v.NULL and _only_adjusts(feeder, channel):
                continue
            if not (plain and all(each.get(dimension, v.EVERYTHING).within(wanted) for each in after)):
                return True
    return False


def _only_adjusts(feeder: Studied, channel: Channel) -> bool:
    writes = [each for each in feeder.writes if channel_of(each.target) == channel]
    return all(channel in map(channel_of, strict_reads(each.value)) for each in writes) and bool(writes)


def _only_helps(dimension: Dimension, wanted: v.Values, channel: Channel, survey: Survey) -> bool:
    """More facts, or a member that gets its first value, cannot make "there is one" false."""
    assert isinstance(dimension.node, p.Range)
    rises = dimension.node.function in ("EXISTS", "COUNT") and not wanted.below and len(wanted.cuts) == 1
    return rises and not dimension.other and (not channel[1] or survey.timing.start(channel) != v.EVERYTHING)
