"""Tags that every template has without loading them."""

from django import template
from django.template.context import RequestContext
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html

from composer.models import Ruleset

register = template.Library()


@register.simple_tag
def icon(name: str) -> str:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name
    )


@register.simple_tag
def own_url(ruleset: Ruleset, page: str, *arguments: object) -> str:
    """For the pages that rulesets and flows both have."""
    return ruleset.url(page, *arguments)


@register.simple_tag(takes_context=True)
def nav_link(context: RequestContext, label: str, view: str, *args: object, current: str = "") -> str:
    """A link that is marked when it is the page shown, or when `current` is its label in lower case."""
    url = reverse(view, args=args)
    here = current == label.lower() if current else context.request.path == url
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if here else "false", label)


@register.simple_tag(takes_context=True)
def section_link(context: RequestContext, label: str, view: str, noun: str) -> str:
    """A link to a list, also marked on the pages of each thing in it."""
    if getattr(context.get("ruleset"), "noun", None) == noun:
        return format_html('<a href="{}" aria-current="true">{}</a>', reverse(view), label)
    return nav_link(context, label, view)
