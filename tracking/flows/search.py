"""Lists of executions."""

from django.db.models import Exists, OuterRef, QuerySet

from engine.flows.position import Status
from tracking.flows.models import Execution, Strand


def find_executions(
    flow: str = "", status: str = "", name: str = "", parent: int | None = None, waiting: bool = False
) -> QuerySet[Execution]:
    """Newest first. A distributed Map's items are left out unless `parent`, `name` or `waiting` is given."""
    wanted = {"flow__slug": flow, "status": status, "name": name, "parent": parent}
    found = Execution.objects.filter(**{column: value for column, value in wanted.items() if value})
    found = found.annotate(
        waiting=Exists(Strand.objects.filter(execution=OuterRef("pk"), awaits_callback=True))
    )
    if waiting:
        found = found.filter(status=Status.RUNNING, waiting=True)
    elif not (parent or name):
        found = found.filter(map_state=None)
    return found.select_related("flow", "version").defer("input", "output")
