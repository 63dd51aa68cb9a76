"""What the admin shows and never changes."""

from django.contrib import admin
from django.utils.html import format_html

from composer.admin.base import ServiceAdmin
from composer.models import AuditEntry, Version


@admin.register(Version)
class VersionAdmin(ServiceAdmin):
    list_display = ["__str__", "ruleset", "note", "published_at", "published_by", "approved_by"]
    list_filter = ["ruleset", "published_at"]
    list_select_related = ["ruleset"]
    search_fields = ["ruleset__name", "note", "published_by"]
    fields = ["ruleset", "number", "note", "published_at", "published_by", "approved_by", "text"]

    def text(self, version: Version) -> str:
        return format_html('<pre class="rule-text">{}</pre>', version.source.text)


@admin.register(AuditEntry)
class AuditEntryAdmin(ServiceAdmin):
    list_display = ["at", "ruleset", "actor", "action", "subject"]
    list_filter = ["action", "ruleset", "at"]
    list_select_related = ["ruleset"]
    search_fields = ["actor", "subject", "note"]
    exclude = ["position"]
