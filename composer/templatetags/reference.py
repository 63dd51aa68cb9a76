import re

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

register = template.Library()


@register.filter
def code_spans(description: str) -> SafeString:
    """The one piece of Markdown that the schema's descriptions use."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(description)))
