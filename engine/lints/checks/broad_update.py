"""An Update of a whole fact, where publishing what the rule assigned would do."""

from collections.abc import Iterator
from functools import partial

from engine.language.types import Kind
from engine.lints.checks.endless_loop import refreshed_by_itself
from engine.lints.checks.fires_twice import fired_again
from engine.lints.findings import Finding
from engine.lints.fixes import narrowed_update
from engine.lints.study.survey import Survey
from engine.regions.space import intersection


def find(survey: Survey) -> Iterator[Finding | None]:
    for rule in survey.rules:
        for fact, reasserts in rule.refreshes.items():
            members = rule.assigned_on(fact)
            # A method, or an object's property, may change members that the rule does not name.
            if reasserts or not members or rule.calls_methods or fact.type.kind is Kind.CLASS:
                continue
            if refreshed_by_itself(rule) and intersection(survey.aftermath.region(rule), rule.region):
                continue
            channels = [(fact.type, member) for member in members]
            # A refresh also lifts a group's lock, which may be what it is for.
            if any(each.rule.group is not None for key in channels for each in survey.testers[key][:8]):
                continue
            again = list(fired_again(survey, rule, fact))
            if any(survey.touches(each.used, channels) for each in again):
                continue
            message = (
                f"Update({fact.name}) refreshes every rule that tests {fact.name}, "
                f"but only {', '.join(members)} changed."
            )
            if again:
                message += f" That makes {again[0].name} fire again."
            fix = partial(
                narrowed_update, rule, fact.name, members if survey.program.explicit_chaining else []
            )
            yield survey.finding(
                "broad-update",
                rule,
                message,
                others=again[:1],
                members=channels,
                fix=fix,
                severity="warning" if again else "hint",
            )
