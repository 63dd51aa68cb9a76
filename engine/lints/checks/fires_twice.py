"""A rule fires, a later one updates the same fact, and the first fires again."""

from collections.abc import Iterator
from functools import partial

from engine.language import program as p
from engine.lints.checks.endless_loop import refreshed_by_itself
from engine.lints.findings import Finding, Fix
from engine.lints.fixes import reordering
from engine.lints.study.rules import Studied
from engine.lints.study.survey import Survey
from engine.regions.space import intersection


def find(survey: Survey) -> Iterator[Finding | None]:
    for updater in survey.rules:
        for fact in updater.refreshes:
            for early in fired_again(survey, updater, fact):
                if not early.repeatable:
                    message = (
                        f"{early.name} fires before {updater.name}, which then refreshes {fact.name}, so it "
                        "fires a second time and repeats its actions."
                    )
                    fix = partial(_cure, survey, updater, early)
                    members = [(fact.type, "")]
                    yield survey.finding(
                        "fires-twice", early, message, others=[updater], members=members, fix=fix
                    )


def fired_again(survey: Survey, updater: Studied, fact: p.Variable) -> Iterator[Studied]:
    """The rules that can hold both before and after a refresh, and have had their turn by then."""
    after = survey.aftermath.region(updater)
    # A rule that loops on purpose is meant to take the others round with it.
    if updater.ends_its_match or (refreshed_by_itself(updater) and intersection(after, updater.region)):
        return
    kin = survey.kinship.overlapping[fact.type]
    for early in survey.binders.index((fact.type, "")).meeting(after, stop=updater.rank):
        held = early.rule.bindings if updater.refreshes[fact] else early.rule.named
        left = survey.aftermath.region(early)
        if (
            any(each.type in kin for each in held)
            and not early.ends_its_match
            and (early.rule.group is None or early.rule.group != updater.rule.group)
            and intersection(left, updater.region)
            and intersection(left, early.region)
            and survey.timing.is_before(early, updater)
        ):
            yield early


def _cure(survey: Survey, updater: Studied, early: Studied) -> Fix | None:
    return None if survey.timing.leads_to(early, updater) else reordering(updater, early)
