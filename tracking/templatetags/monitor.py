from django import template
from django.urls import reverse
from django.utils.http import urlencode

from tracking.models import Run

register = template.Library()


@register.filter
def duration(microseconds: float | None) -> str:
    if microseconds is None:
        return "–"  # noqa: RUF001
    if microseconds >= 999_500:
        return f"{microseconds / 1e6:,.1f} s"
    return f"{microseconds / 1000:.3g} ms" if microseconds >= 999.5 else f"{microseconds:.0f} µs"


@register.filter
def compact(number: float) -> str:
    """For the axis of a chart."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:g}{suffix}"
    return f"{number:g}"


@register.simple_tag
def run_url(page: str, run: Run, **query: str | int | None) -> str:
    given = {name: value for name, value in query.items() if value is not None and value != ""}
    return reverse(f"tracking:{page}", args=[run.pk]) + (f"?{urlencode(given)}" if given else "")
