from django import template

from composer.editor.completion import language
from composer.editor.cures import Cure

register = template.Library()


@register.inclusion_tag("composer/editor/assets.html")
def rules_editor() -> dict[str, object]:
    """In a page's head: makes each `textarea[data-rules-editor]` an editor of rule text."""
    return {"language": language()}


@register.filter
def cured(text: str, cure: Cure) -> str:
    return text[: cure.start] + cure.text + text[cure.end :]
