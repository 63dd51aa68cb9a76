from django import template
from django.template.defaultfilters import truncatechars
from django.utils.html import format_html, format_html_join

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


@register.filter
def readable(value: object) -> str:
    """For someone who does not read JSON."""
    if len(dump_json(value)) > LONGEST_SHOWN:
        return format_html('<pre class="code">{}</pre>', as_json(value))
    return _laid_out(value)


def _laid_out(value: object) -> str:
    if value and isinstance(value, dict):
        rows = format_html_join(
            "", "<dt>{}</dt><dd>{}</dd>", zip(value, map(_laid_out, value.values()), strict=True)
        )
        return format_html('<dl class="properties">{}</dl>', rows)
    if value and isinstance(value, list):
        return format_html("<ul>{}</ul>", format_html_join("", "<li>{}</li>", zip(map(_laid_out, value))))
    return value if isinstance(value, str) else dump_json(value)
