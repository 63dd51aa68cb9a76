from django import template
from django.template.defaultfilters import truncatechars

from engine.facts.files import dump_json
from engine.flows.position import Status

LONGEST_SHOWN = 20_000

register = template.Library()

_TONES: dict[str, str] = {Status.RUNNING: "accent", Status.SUCCEEDED: "good", Status.STOPPED: "warn"}


@register.filter
def tone(status: str) -> str:
    return _TONES.get(status, "bad")


@register.filter
def as_json(value: object) -> str:
    text = dump_json(value, indent=2)
    if len(text) > LONGEST_SHOWN:
        return f"{text[:LONGEST_SHOWN]}\n… and {len(text) - LONGEST_SHOWN:,} more characters"
    return text


@register.filter
def brief(value: object) -> str:
    return truncatechars(dump_json(value)[:200], 160)
