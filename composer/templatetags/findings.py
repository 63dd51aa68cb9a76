from typing import Any

from django import template

from composer.findings.views import listing
from composer.models import Ruleset

register = template.Library()


@register.inclusion_tag("composer/findings/parts.html#before_publishing", takes_context=True)
def findings_before_publishing(context: template.RequestContext, ruleset: Ruleset) -> dict[str, Any]:
    return listing(context["request"], ruleset)
