"""A rule provides for a missing value, but an input without it is refused before any rule runs."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from engine.analysis.needs import Needs
from engine.language import model as m
from engine.language import program as p
from engine.language.footprints import Channel, channel_of, label
from engine.language.types import Kind
from engine.lints.findings import Finding, Fix
from engine.lints.fixes import changed
from engine.lints.study.survey import Survey


def find(survey: Survey) -> Iterator[Finding | None]:
    provisions = [
        (rule, read)
        for rule in survey.rules
        for node in p.walk(*rule.rule.tests, *rule.computed)
        for read in _expected_to_be_null(node)
        if isinstance(read, p.Read)
    ]
    if not provisions:
        return
    needs = Needs(survey.program)
    for rule, read in provisions:
        owner, channel = read.variable.type, channel_of(read)
        # Nothing refuses an object's None, or a fact that a rule makes.
        if owner.kind is Kind.CLASS or needs.is_created(owner) or not needs.is_required(owner, read.member):
            continue
        message = f"{rule.name} allows for a missing {label(channel)}, but an input without it is refused."
        fix = partial(_make_optional, survey, channel)
        yield survey.finding("never-missing", rule, message, members=[channel], fix=fix)


def _expected_to_be_null(node: p.Expression) -> tuple[p.Expression, ...]:
    if isinstance(node, p.Compare) and node.operator is p.Operator.IS_NULL:
        return (node.left,)
    return node.options[:-1] if isinstance(node, p.Coalesce) else ()


def _make_optional(survey: Survey, channel: Channel) -> Fix | None:
    owner, name = channel
    title = f"Make {label(channel)} optional"
    for node in survey.sound:
        if isinstance(node, m.Value) and (node.name, survey.program.values) == (name, owner):
            return Fix(title, (changed(node, optional=True),))
        if isinstance(node, m.Fact) and node.name == owner.name:
            members = tuple(
                replace(each, optional=True) if isinstance(each, m.Member) and each.name == name else each
                for each in node.members
            )
            # An inherited member may be required for its other types' sake.
            return Fix(title, (changed(node, members=members),)) if members != node.members else None
    return None
