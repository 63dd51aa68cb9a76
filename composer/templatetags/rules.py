from django import template

from composer.highlighting import highlighted
from composer.models import Ruleset
from composer.sentences import sentence
from composer.services.comparing import Change
from composer.services.errors import Refused
from composer.services.formats import format_of

register = template.Library()
register.filter(highlighted)
register.filter(sentence)


@register.simple_tag
def changes_between(ruleset: Ruleset, before: str, after: str) -> list[Change]:
    try:
        return format_of(ruleset).compare(before, after)
    except Refused:
        return []
