from django import template

from composer.vocabularies.services import usages_in

register = template.Library()
register.filter(usages_in)
