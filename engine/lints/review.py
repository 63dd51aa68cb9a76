"""Runs every check over a ruleset."""

from collections.abc import Sequence
from itertools import islice

from msgspec import Struct

from engine.errors import Problem
from engine.language import model as m
from engine.language.checker import examine
from engine.language.program import Program
from engine.lints.checks import (
    broad_update,
    duplicates,
    early_test,
    endless_loop,
    fires_per_fact,
    fires_twice,
    missing_update,
    never_holds,
    never_missing,
    overwritten,
    percent_added,
    self_comparison,
    table_gaps,
    unjoined,
    unused,
)
from engine.lints.findings import Finding
from engine.lints.study.survey import Survey

# For each check. Past this many, more of the same tell the author nothing.
MOST_FINDINGS = 200

CHECKS = (
    *(endless_loop, missing_update, overwritten, fires_twice, broad_update, early_test, fires_per_fact),
    *(self_comparison, percent_added, never_holds, never_missing, duplicates, unjoined, table_gaps, unused),
)


class Review(Struct, frozen=True):
    """`problems` has a list for each declaration. Those with a problem get no findings."""

    program: Program
    problems: list[list[Problem]]
    findings: list[Finding]


def review(declarations: Sequence[m.Declaration]) -> Review:
    program, problems = examine(declarations)
    survey = Survey(declarations, program, problems)
    findings = [each for check in CHECKS for each in islice(filter(None, check.find(survey)), MOST_FINDINGS)]
    return Review(program, problems, sorted(findings, key=lambda finding: finding.line))
