from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from composer.access import can_edit
from composer.admin.base import ServiceAdmin, user_of
from composer.admin.forms import RuleForm
from composer.models import Rule


@admin.register(Rule)
class RuleAdmin(ServiceAdmin):
    """For searching across rulesets, and for those with too many rules to edit inline."""

    form = RuleForm
    list_display = ["name", "ruleset", "priority", "enabled", "group", "updated_at", "updated_by"]
    list_filter = ["ruleset", "enabled"]
    list_select_related = ["ruleset"]
    search_fields = ["text"]
    ordering = ["ruleset", *Rule.FIRING_ORDER]
    readonly_fields = ["ruleset"]

    def has_change_permission(self, request: HttpRequest, obj: Rule | None = None) -> bool:
        return can_edit(request, obj.ruleset if obj else None)

    def save_model(self, request: HttpRequest, obj: Rule, form: Any, change: bool) -> None:
        form.store(obj.ruleset, user_of(request))
