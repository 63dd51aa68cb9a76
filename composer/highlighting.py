from html import escape

from django.utils.safestring import SafeString

from composer.models import Ruleset
from composer.services.formats import RULES, format_of


def highlighted(text: str, owner: Ruleset | None = None) -> SafeString:
    """Rule text, or the text of a flow that owns it, as coloured HTML."""
    parts = (
        f'<span class="tok-{style}">{escape(part)}</span>' if style else escape(part)
        for style, part in (format_of(owner) if owner else RULES).scan(text)
    )
    return SafeString("".join(parts))
