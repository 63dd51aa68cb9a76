from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.html import format_html

from composer.admin.rulesets import RulesetAdmin
from composer.models import Flow, Ruleset
from composer.services import drafts


@admin.register(Flow)
class FlowAdmin(RulesetAdmin):
    def get_fields(self, request: HttpRequest, obj: Ruleset | None = None) -> list[Any]:
        return [name.replace("all_rules", "draft") for name in super().get_fields(request, obj)]

    def get_readonly_fields(self, request: HttpRequest, obj: Ruleset | None = None) -> list[str]:
        return [name.replace("all_rules", "draft") for name in super().get_readonly_fields(request, obj)]

    def get_inlines(self, request: HttpRequest, obj: Ruleset | None) -> list[Any]:
        return []

    def save_model(self, request: HttpRequest, obj: Ruleset, form: Any, change: bool) -> None:
        form.cleaned_data["is_flow"] = True
        super().save_model(request, obj, form, change)

    def draft(self, flow: Flow) -> str:
        link = format_html('<a href="{}">Edit it beside its drawing</a>', flow.get_absolute_url())
        return format_html('{}<pre class="rule-text">{}</pre>', link, drafts.text_of(flow))
