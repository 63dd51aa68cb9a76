"""Django's admin. It writes through composer.services, as the pages do."""

from composer.admin import history, rules, rulesets

__all__ = ["history", "rules", "rulesets"]
