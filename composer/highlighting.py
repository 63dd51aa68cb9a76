from html import escape

from django.utils.safestring import SafeString

from engine.language.highlighting import scan


def highlighted(text: str) -> SafeString:
    """Rule text as coloured HTML."""
    parts = (
        f'<span class="tok-{style}">{escape(part)}</span>' if style else escape(part)
        for style, part in scan(text)
    )
    return SafeString("".join(parts))
