"""Finding the version to start, and giving an execution its name."""

from django.db import IntegrityError, transaction

from composer.models import Flow, Version
from composer.services.errors import Refused
from tracking.flows.models import LONGEST_NAME, Execution


def live_version(reference: str) -> Version:
    """Of the flow with this address or, failing that, this name."""
    flows = Flow.objects.select_related("live")
    flow = reference.isprintable() and (
        flows.filter(slug=reference).first() or flows.filter(name=reference).first()
    )
    if not flow:
        raise Refused(f"There is no flow {reference}.")
    return version_to_start(flow)


def version_to_start(flow: Flow, number: int | None = None) -> Version:
    if flow.archived:
        raise Refused(f"“{flow}” is archived, so it cannot be started.")
    if not (version := flow.live if number is None else flow.versions.filter(number=number).first()):
        raise Refused(
            f"“{flow}” is not published yet." if number is None else f"“{flow}” has no version {number}."
        )
    return version


def enrol(execution: Execution) -> Execution:
    """Stores the execution, or gives the running one that has its name. Call it within a transaction."""
    execution.name = name = execution.name or execution.uid.hex
    if len(name) > LONGEST_NAME or not name.isprintable():
        raise Refused(f"An execution's name is one line of at most {LONGEST_NAME} characters.")
    try:
        with transaction.atomic():
            execution.save()
    except IntegrityError:
        # Locked, so that it cannot end before the caller has begun to watch it.
        namesake = Execution.objects.select_for_update(no_key=True).get(flow=execution.flow_id, name=name)
        if not namesake.running:
            raise Refused(f"An execution named {name} has already finished. Choose another name.") from None
        return namesake
    return execution
