"""A condition that no facts can pass."""

from collections.abc import Iterator
from itertools import combinations

from engine.language import model as m
from engine.language import program as p
from engine.language.footprints import channels_in
from engine.lints.findings import Finding
from engine.lints.study.survey import Survey

_MOST_TESTS_PAIRED = 30


def find(survey: Survey) -> Iterator[Finding | None]:
    for rule in survey.rules:
        # A table's rows are checked with their table, and IF false is a way of switching a rule off.
        if isinstance(rule.node, m.Table) or isinstance(rule.node.condition, m.Boolean) or rule.region:
            continue
        tests = rule.rule.tests[:_MOST_TESTS_PAIRED]
        survey.space.enter(rule.rule.bindings)
        suspects = (*combinations(tests, 1), *combinations(tests, 2))
        clash: tuple[p.Expression, ...] = next(
            (each for each in suspects if not survey.space.region(each)), ()
        )
        texts = [getattr(each, "text", "") for each in clash]
        cause = "its tests contradict each other"
        if texts and all(texts):
            cause = (
                f"{texts[0]} is never true"
                if len(texts) == 1
                else f"{' and '.join(texts)} are never both true"
            )
        message = f"{rule.name} can never fire: {cause}."
        yield survey.finding("never-holds", rule, message, members=channels_in(clash or tests))
