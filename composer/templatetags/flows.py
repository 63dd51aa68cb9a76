from django import template

from composer.flows.compiled import examined
from composer.flows.drawing import Fared, Link, Trail
from composer.flows.findings import findings_of
from composer.models import Flow
from composer.services import drafts
from engine.errors import Problem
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


@register.filter
def draft_findings(stored: Flow) -> list[Problem]:
    flow, _ = examined(drafts.text_of(stored))
    return findings_of(flow) if flow else []
