"""Finds the rules that get a single turn, because all that can bring them a match happens before it.

Such a rule is joined once, when its turn comes, and keeps no record of what it fired.
"""

from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cache

from engine.language import program as p
from engine.language.types import FactType
from engine.translator.effects import Effects
from engine.translator.plans import RulePlan

Event = Enum("Event", "COMES GOES REFRESHED")
# What happens to facts of a type: an event, or the publication of the member in that slot.
type Change = tuple[Event | int, FactType]


def settle(plans: Sequence[RulePlan], effects: Effects) -> None:
    """Sets `settled` and `uninterrupted` on the plans, which are in firing order."""
    types = [effects.program.values, *effects.program.types.values()]
    alike = cache(lambda owner: [each for each in types if effects.overlaps(each, [owner])])
    caused = [
        {(what, each) for what, owner in _caused_by(plan.rule, effects) for each in alike(owner)}
        for plan in plans
    ]
    last_cause = {change: at for at, changes in enumerate(caused) for change in changes}
    clear_ahead = not effects.hosted and not any(plan.eager for plan in plans)
    for at, plan in enumerate(plans):
        if not (effects.hosted or plan.eager or plan.lock_lifts):
            plan.settled = all(last_cause.get(change, -1) < at for change in _awaited_by(plan, effects))
        if plan.settled:
            plan.doubts = False
        else:
            # It can fire at any time.
            last_cause |= dict.fromkeys(caused[at], len(plans))
            clear_ahead = False
        halts = any(isinstance(action, p.Halt) for action in plan.rule.actions)
        plan.uninterrupted = clear_ahead and not halts


def _caused_by(rule: p.Rule, effects: Effects) -> Iterator[Change]:
    for action in rule.actions:
        match action:
            case p.Assign(target) | p.Append(target) if effects.publishes_on_assignment(target.variable.type):
                yield effects.slot(target.variable.type, target.member), target.variable.type
            case p.Create():
                yield Event.COMES, action.type
            case p.Update(variable, ()):
                yield Event.REFRESHED, variable.type
            case p.Update(variable, members):
                yield from [(effects.slot(variable.type, member), variable.type) for member in members]
            case p.Reassert(variable):
                for owner in effects.with_nested({variable.type}):
                    yield from [(Event.COMES, owner), (Event.REFRESHED, owner)]
            case p.Retract(variable):
                yield from [(Event.GOES, owner) for owner in effects.with_nested({variable.type})]
            case p.RetractAll(target):
                retracted = effects.with_nested({target} if target else set(effects.retractable))
                yield from [(Event.GOES, owner) for owner in retracted]


def _awaited_by(plan: RulePlan, effects: Effects) -> Iterator[Change]:
    for variable in plan.rule.bindings:
        yield from [(Event.COMES, variable.type), (Event.REFRESHED, variable.type)]
    for test in plan.tests:
        if test.can_rise:
            yield from [(effects.slot(r.variable.type, r.member), r.variable.type) for r in test.reads]
            yield from [(event, inner.variable.type) for inner in test.ranges for event in Event]
