"""Under explicit chaining, a member is assigned and another rule tests it, with no Update between."""

from collections.abc import Iterator
from functools import partial

from engine.language import model as m
from engine.language import program as p
from engine.language.footprints import Channel, channel_of, label
from engine.lints.findings import Finding, Fix
from engine.lints.fixes import changed
from engine.lints.study.rules import Studied
from engine.lints.study.survey import Listing, Survey


def find(survey: Survey) -> Iterator[Finding | None]:
    if not survey.program.explicit_chaining:
        return
    publishers = Listing(survey, _published)
    for rule in survey.rules:
        for target in dict.fromkeys(each.target for each in rule.writes):
            if not target.variable.number or rule.publishes(target) or _is_done_with(rule, target):
                continue
            channel, after = channel_of(target), survey.aftermath.region(rule, as_published=False)
            index = survey.testers.index(channel)
            # Both a rule that should now hold, and one that should no longer, go on seeing the old value.
            testers = (*index.meeting(after), *index.meeting(rule.region, rule.rank))
            tester = next((each for each in testers if each.node is not rule.node), None)
            if tester and not any(
                other.rank < tester.rank or channel not in other.changes
                for key in (channel, (channel[0], ""))
                for other in publishers.index(key).meeting(rule.region, rule.rank + 1)
            ):
                message = (
                    f"{rule.name} assigns {label(channel)} and {tester.name} tests it, but under explicit "
                    "chaining a test sees the new value only after an Update."
                )
                fix = partial(_publish, rule, target)
                yield survey.finding(
                    "missing-update", rule, message, others=[tester], members=[channel], fix=fix
                )


def _is_done_with(rule: Studied, target: p.Read) -> bool:
    """A member with side effects is read afresh by any test that the rule sets off in another way."""
    sets_off_tests = target.member.side_effects and (rule.creates or rule.refreshes)
    return rule.stops or target.variable in rule.retracted or bool(sets_off_tests)


def _published(rule: Studied) -> Iterator[Channel]:
    yield from ((each.type, "") for each in rule.refreshes)
    for action in rule.rule.actions:
        if isinstance(action, p.Update):
            yield from ((action.variable.type, member.name) for member in action.members)


def _publish(rule: Studied, target: p.Read) -> Fix:
    assert isinstance(rule.node, m.Rule)
    update = m.Control("Update", (m.Access(target.variable.name, target.member.name),))
    title = f"Add Update({target.variable.name}.{target.member.name})"
    return Fix(title, (changed(rule.node, actions=(*rule.node.actions, update)),))
