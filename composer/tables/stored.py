"""Finds a draft's tables, which are among its rules, and its reference data."""

from django.db.models import QuerySet

from composer.models import Declaration, OtherDeclaration, Rule, Ruleset
from engine.language import model as m

type GridKind = type[m.Table] | type[m.Data]


def stored(ruleset: Ruleset, kind: GridKind) -> QuerySet[Rule] | QuerySet[OtherDeclaration]:
    if kind is m.Data:
        return ruleset.others.filter(keyword="DATA")
    return ruleset.rules.filter(text__iregex=Rule.TABLE_HEADING).order_by(*Rule.FIRING_ORDER)


def route_of(row: Declaration) -> str:
    return "table" if isinstance(row, Rule) else "data"
