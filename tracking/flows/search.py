"""Lists of executions."""

from django.db.models import QuerySet

from tracking.flows.models import Execution


def find_executions(
    flow: str = "", status: str = "", name: str = "", parent: int | None = None
) -> QuerySet[Execution]:
    """Newest first. A distributed Map's items are left out unless `parent` or `name` asks for them."""
    wanted = {"flow__slug": flow, "status": status, "name": name, "parent": parent}
    found = Execution.objects.filter(**{column: value for column, value in wanted.items() if value})
    if not (parent or name):
        found = found.filter(map_state=None)
    return found.select_related("flow", "version").defer("input", "output")
