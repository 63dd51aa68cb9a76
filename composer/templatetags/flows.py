from django import template

from composer.flows.drawing import Fared, Link, Trail
from engine.flows.definition import State

register = template.Library()


@register.filter
def px(length: float) -> int:
    return round(length)


@register.filter
def fared(state: State, trail: Trail | None) -> Fared | None:
    return trail.states.get(state.number) if trail else None


@register.filter
def taken(link: Link, trail: Trail | None) -> bool:
    if not trail:
        return False
    if not link.source:
        return bool(link.target and link.target.number in trail.states)
    return (link.source.number, link.target.name if link.target else "", link.caught) in trail.ways
