from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from composer.access import Can
from composer.admin.base import ServiceAdmin, user_of
from composer.services.errors import Refused
from engine.flows.position import Status
from tracking.flows import control
from tracking.flows.models import Execution


@admin.register(Execution)
class ExecutionAdmin(ServiceAdmin):
    """It leaves an execution's data to its page, which hides what is sensitive."""

    list_display = ["name", "flow", "version", "status", "started_at", "ended_at", "started_by"]
    list_filter = ["status", "flow", "started_at"]
    list_select_related = ["flow", "version"]
    search_fields = ["name", "flow__name", "started_by"]
    fields = [
        "name",
        "flow",
        "version",
        "status",
        "started_at",
        "ended_at",
        "started_by",
        "parent",
        "steps",
        "page",
    ]
    actions = ["stop"]

    def has_run_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(Can.RUN)

    def has_delete_permission(self, request: HttpRequest, obj: Execution | None = None) -> bool:
        return request.user.has_perm(Can.DELETE) and not (obj and obj.running)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every event. One that runs, or that another still awaits, must stay."""
        chosen = Execution.objects.filter(pk__in=[each.pk for each in objs])
        needed = chosen.filter(status=Status.RUNNING.value) | chosen.filter(watchers__isnull=False)
        return list(map(str, objs)), {"executions": len(objs)}, set(), list(map(str, needed.distinct()))

    @admin.display(description="steps and globals")
    def page(self, execution: Execution) -> str:
        return format_html('<a href="{}">Open its page</a>', execution.get_absolute_url())

    @admin.action(description="Stop", permissions=["run"])
    def stop(self, request: HttpRequest, chosen: QuerySet[Execution]) -> None:
        for execution in chosen:
            try:
                control.stop(execution, user_of(request).get_username())
                self.message_user(request, f"{execution}: Stopped.", messages.SUCCESS)
            except Refused as refusal:
                self.message_user(request, f"{execution}: {refusal}", messages.ERROR)
