"""A member compared with itself."""

from collections.abc import Iterator

from engine.language import program as p
from engine.language.footprints import channel_of
from engine.lints.findings import Finding
from engine.lints.study.survey import Survey


def find(survey: Survey) -> Iterator[Finding | None]:
    for rule in survey.rules:
        for test in p.walk(*rule.rule.tests, *rule.computed):
            if isinstance(test, p.Compare) and isinstance(read := test.left, p.Read) and read == test.right:
                message = f"{test.text} compares a member with itself."
                if kind := read.variable.type.name:
                    message += f" To compare two facts of one type, name them: FOR a: {kind}, b: {kind}."
                yield survey.finding("self-comparison", rule, message, members=[channel_of(read)])
