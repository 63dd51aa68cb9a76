"""A draft is rows of declarations; a version is a frozen text. Change them through composer.services."""

from composer.models.declarations import Declaration, FactBinding, MemberBinding, OtherDeclaration, Rule
from composer.models.history import AuditEntry, PublishRequest, Source, Version
from composer.models.ruleset import Flow, Ruleset

__all__ = [
    "AuditEntry",
    "Declaration",
    "FactBinding",
    "Flow",
    "MemberBinding",
    "OtherDeclaration",
    "PublishRequest",
    "Rule",
    "Ruleset",
    "Source",
    "Version",
]
