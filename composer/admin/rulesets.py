from collections.abc import Callable
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils.html import format_html

from composer.access import Can, can_edit
from composer.admin.base import ServiceAdmin, user_of
from composer.admin.inlines import FactInline, MemberInline, RuleInline
from composer.forms import ChangesOnlyForm, RulesFileField
from composer.microsoft import services as importing
from composer.models import Ruleset
from composer.services import drafts, rulesets, versions
from composer.services.errors import Refused
from composer.views.common import attachment

# Past this, a form with every row would be too slow to use.
MOST_INLINE_ROWS = 200


class RulesetForm(ChangesOnlyForm):
    description = forms.CharField(required=False, widget=forms.Textarea({"rows": 2}))


class NewRulesetForm(RulesetForm):
    name = forms.CharField(
        required=False, max_length=Ruleset.LONGEST_NAME, help_text="The text or the file can give it."
    )
    slug = forms.SlugField(
        required=False, max_length=80, help_text="Part of its address. By default made from the name."
    )
    text = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 14, "class": "rule-text"}),
        help_text="The draft, as in a file.",
    )
    file = RulesFileField(
        required=False, help_text="Or the file itself. Microsoft's XML is imported, with its vocabularies."
    )


@admin.register(Ruleset)
class RulesetAdmin(ServiceAdmin):
    list_display = ["name", "slug", "live", "published", "requires_approval", "updated_at", "updated_by"]
    list_filter = [
        "archived",
        "is_vocabulary",
        "requires_approval",
        ("live", admin.EmptyFieldListFilter),
        "updated_at",
    ]
    list_select_related = ["live"]
    search_fields = ["name", "slug", "description"]
    actions = ["publish", "roll_back", "export", "archive", "bring_back"]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm(Can.CREATE)

    def has_change_permission(self, request: HttpRequest, obj: Ruleset | None = None) -> bool:
        return can_edit(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm(Can.DELETE)

    def has_publish_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(Can.PUBLISH)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """A ruleset's parts go with it, though none can be deleted alone. Its runs protect it."""
        listed, counts, _, protected = super().get_deleted_objects(objs, request)
        # A USE names a version by its number, so another vocabulary must never take that name.
        published = [f"The versions of {each}" for each in objs if each.is_vocabulary and each.live_id]
        return listed, counts, set(), [*protected, *published]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        return super().get_form(
            request, obj, change, **options | {"form": RulesetForm if obj else NewRulesetForm}
        )

    def get_fields(self, request: HttpRequest, obj: Ruleset | None = None) -> list[Any]:
        settings = ["name", "slug", "description", "requires_approval"]
        return [*settings, "live", "archived", "all_rules"] if obj else [*settings, "text", "file"]

    def get_readonly_fields(self, request: HttpRequest, obj: Ruleset | None = None) -> list[str]:
        return ["slug", "live", "archived", "all_rules"] if obj else []

    def get_inlines(self, request: HttpRequest, obj: Ruleset | None) -> list[Any]:
        if obj is None:
            return []
        inlines: list[Any] = [RuleInline, FactInline, MemberInline]
        return [
            each for each in inlines if each.model.objects.filter(ruleset=obj).count() <= MOST_INLINE_ROWS
        ]

    def save_model(self, request: HttpRequest, obj: Ruleset, form: Any, change: bool) -> None:
        if change:
            rulesets.configure(obj, user_of(request), **form.changes)
        else:
            given, file_name = dict(form.cleaned_data), str(request.FILES.get("file", ""))
            given["text"] = given.pop("file") or given["text"]
            made = importing.create(user=user_of(request), file_name=file_name, **given)
            obj.pk = made.pk
            if made.imports.exists():
                link = format_html('<a href="{}">Read the import report</a>.', made.url("import-report"))
                self.message_user(request, link, messages.WARNING if drafts.problems(made) else messages.INFO)

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        # Saving without a commit only lists the changes, for the admin's own log.
        formset.save(commit=False)
        for row_form in formset:
            if row_form not in formset.deleted_forms:
                if row_form.has_changed():
                    row_form.store(form.instance, user_of(request))
            elif row_form.instance.pk:
                drafts.delete(row_form.instance, user_of(request), row_form.cleaned_data["seen"])

    @admin.display(boolean=True, description="draft is live")
    def published(self, ruleset: Ruleset) -> bool:
        return not ruleset.has_unpublished_changes

    @admin.display(description="rules")
    def all_rules(self, ruleset: Ruleset) -> str:
        url = reverse("admin:composer_rule_changelist", query={"ruleset__id__exact": ruleset.pk})
        return format_html('<a href="{}">List and search all {}</a>', url, ruleset.rules.count())

    @admin.action(description="Publish the drafts", permissions=["publish"])
    def publish(self, request: HttpRequest, chosen: QuerySet[Ruleset]) -> None:
        self._each(request, chosen, lambda each: versions.news_of(versions.publish(each, user_of(request))))

    @admin.action(description="Roll back to the version before", permissions=["publish"])
    def roll_back(self, request: HttpRequest, chosen: QuerySet[Ruleset]) -> None:
        self._each(
            request, chosen, lambda ruleset: f"{versions.roll_back(ruleset, user_of(request))} is live."
        )

    @admin.action(description="Export the drafts as files", permissions=["view"])
    def export(self, request: HttpRequest, chosen: QuerySet[Ruleset]) -> HttpResponseBase:
        if len(chosen) == 1:
            return attachment(chosen[0].slug + chosen[0].suffix, drafts.text_of(chosen[0]))
        packed = BytesIO()
        with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
            for ruleset in chosen:
                archive.writestr(ruleset.slug + ruleset.suffix, drafts.text_of(ruleset))
        packed.seek(0)
        return FileResponse(packed, as_attachment=True, filename="rulesets.zip")

    @admin.action(description="Archive", permissions=["publish"])
    def archive(self, request: HttpRequest, chosen: QuerySet[Ruleset]) -> None:
        self._set_archived(request, chosen, True, "Archived.")

    @admin.action(description="Bring back from the archive", permissions=["publish"])
    def bring_back(self, request: HttpRequest, chosen: QuerySet[Ruleset]) -> None:
        self._set_archived(request, chosen, False, "Back in use.")

    def _set_archived(
        self, request: HttpRequest, chosen: QuerySet[Ruleset], archived: bool, news: str
    ) -> None:
        for ruleset in chosen:
            rulesets.set_archived(ruleset, user_of(request), archived)
            self.message_user(request, f"{ruleset}: {news}", messages.SUCCESS)

    def _each(self, request: HttpRequest, chosen: QuerySet[Ruleset], act: Callable[[Ruleset], str]) -> None:
        for ruleset in chosen:
            try:
                self.message_user(request, f"{ruleset}: {act(ruleset)}", messages.SUCCESS)
            except Refused as refusal:
                self.message_user(request, f"{ruleset}: {refusal}", messages.ERROR)
