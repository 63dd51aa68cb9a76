"""Django's admin. It writes through composer.services, as the pages do."""

from composer.admin import flows, history, rules, rulesets

__all__ = ["flows", "history", "rules", "rulesets"]
