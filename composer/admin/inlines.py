from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from composer.access import can_edit
from composer.admin.base import ReadOnly
from composer.admin.forms import FactForm, MemberForm, RuleForm
from composer.models import FactBinding, MemberBinding, Rule, Ruleset


class LabelledFormSet(forms.BaseInlineFormSet[Any, Ruleset, Any]):
    deletion_widget = forms.CheckboxInput({"aria-label": "Delete"})  # type: ignore[assignment]


class DraftInline(ReadOnly, admin.TabularInline[Any, Ruleset]):
    formset = LabelledFormSet
    extra = 0

    def has_change_permission(self, request: HttpRequest, obj: Ruleset | None = None) -> bool:
        return can_edit(request, obj)

    has_add_permission = has_delete_permission = has_change_permission


class RuleInline(DraftInline):
    model = Rule
    form = RuleForm
    ordering = Rule.FIRING_ORDER


class FactInline(DraftInline):
    model = FactBinding
    form = FactForm


class MemberInline(DraftInline):
    """Members come and go with the text of their fact type."""

    model = MemberBinding
    form = MemberForm
    readonly_fields = ["type", "path"]
    has_add_permission = has_delete_permission = ReadOnly.has_add_permission

    def get_queryset(self, request: HttpRequest) -> QuerySet[MemberBinding]:
        return super().get_queryset(request).select_related("fact")
