from django import template

from composer.highlighting import highlighted
from composer.sentences import sentence
from composer.services.comparing import Change, compare
from composer.services.errors import Refused

register = template.Library()
register.filter(highlighted)
register.filter(sentence)


@register.filter
def changed_to(before: str, after: str) -> list[Change]:
    try:
        return compare(before, after)
    except Refused:
        return []
