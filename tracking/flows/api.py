"""Executions in the API, and the addresses of flows."""

from datetime import datetime
from typing import Any

from django.http import Http404
from django.urls import include, path
from drf_spectacular.utils import extend_schema
from msgspec import Struct, structs
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from composer.access import Can
from composer.api.base import LARGEST_PAGE, ApiView, RulesetApiView, one
from composer.api.fields import LARGEST_NUMBER, Form, Note
from composer.api.rulesets import OneRuleset, RulesetList
from composer.api.schema import shape
from composer.api.urls import of_any_text
from composer.models import Flow
from engine.flows.failure import LONGEST_CODE, Error
from engine.flows.position import Outcome, Status
from tracking.flows import control
from tracking.flows.inspection import Callback, HistoryEvent, Inspection
from tracking.flows.models import LONGEST_NAME, Execution
from tracking.flows.search import find_executions
from tracking.flows.veil import Veil

TAG = ["Executions of flows"]
LONGEST_WAIT = 60
EVENTS_PER_PAGE = 100


class AnyJson(serializers.JSONField):
    """It has come through the exact parser already."""

    def to_internal_value(self, data: Any) -> Any:
        return data


class Number(serializers.IntegerField):
    def __init__(self, least: int = 1, **options: Any) -> None:
        super().__init__(required=False, min_value=least, max_value=LARGEST_NUMBER, **options)


class ExecutionSummary(serializers.ModelSerializer[Execution]):
    flow = serializers.CharField(source="flow.slug")
    version = serializers.IntegerField(source="version.number")

    class Meta:
        model = Execution
        fields = ["id", "flow", "version", "name", "status", "started_at", "started_by", "ended_at", "parent"]


class ExecutionDetail(Struct):
    id: int
    flow: str
    version: int
    name: str
    status: Status
    started_at: datetime
    started_by: str
    ended_at: datetime | None
    parent: int | None
    input: Any
    output: Any
    error: dict[str, str] | None
    globals: dict[str, Any]
    callbacks: list[Callback]


class HistoryPage(Struct):
    """Ask again with `after`, for the rest or for what has happened since."""

    after: int
    more: bool
    results: list[HistoryEvent]


class NewExecution(Form):
    input = AnyJson(default=dict, allow_null=True)
    name = serializers.CharField(
        default="", allow_blank=True, max_length=LONGEST_NAME, help_text="By default, a new unique one."
    )
    version = Number(help_text="By default, the live one.")
    wait = serializers.FloatField(
        default=0, min_value=0, max_value=LONGEST_WAIT, help_text="How many seconds to wait for its end."
    )


class ExecutionSearch(Form):
    flow = serializers.SlugField(required=False)
    status = serializers.ChoiceField([status.value for status in Status], required=False)
    name = serializers.CharField(required=False)
    waiting = serializers.BooleanField(default=False, help_text="Only those that wait for a callback.")
    parent = Number(help_text="Lists the executions that this one started.")  # type: ignore[assignment]


class HistoryRange(Form):
    after = Number(least=0, help_text="The number of the last event that you have.")
    page_size = serializers.IntegerField(default=EVENTS_PER_PAGE, min_value=1, max_value=LARGEST_PAGE)


class Stopping(Form):
    reason = Note()


class TaskSuccess(Form):
    token = serializers.CharField()
    output = AnyJson(default=dict, allow_null=True, help_text="The task's raw output.")


class TaskFailure(Form):
    token = serializers.CharField()
    code = serializers.CharField(max_length=LONGEST_CODE, help_text="What Retry and Catch match.")
    detail = Note()


DETAIL = shape(ExecutionDetail)


def _described(inspection: Inspection) -> ExecutionDetail:
    return ExecutionDetail(
        **ExecutionSummary(inspection.execution).data,
        input=inspection.input,
        output=inspection.output,
        error=inspection.error,
        globals=inspection.globals(),
        callbacks=inspection.callbacks(),
    )


class Start(RulesetApiView):
    writes = Can.RUN
    model = Flow

    @extend_schema(
        summary="Start an execution", request=NewExecution, responses={201: DETAIL, 200: DETAIL}, tags=TAG
    )
    def post(self, request: Request, slug: str) -> Response:
        """Under the name of a running execution, the answer is 200 and that one. Under the name of a finished
        one, it is 409. If `wait` runs out, the execution goes on and its status is Running."""
        flow, given = self.ruleset, self.valid(NewExecution)
        assert isinstance(flow, Flow)
        execution, new = control.start(
            flow, given["input"], self.user.get_username(), given["name"], given.get("version")
        )
        if given["wait"] and execution.running:
            control.wait_for(execution, given["wait"])
        # As with a run, the caller who gave the input gets the answer whole.
        described = _described(Inspection(execution, self.user, Veil() if new else None))
        address = reverse("api:execution", args=[execution.pk])
        return Response(described, 201 if new else 200, headers={"Location": address})


class ExecutionList(ApiView):
    scoped = True

    @extend_schema(
        summary="List executions",
        parameters=[ExecutionSearch],
        responses=ExecutionSummary(many=True),
        tags=TAG,
    )
    def get(self, request: Request) -> Response:
        found = find_executions(**self.query(ExecutionSearch))
        return self.page(
            found if self.slugs is None else found.filter(flow__slug__in=self.slugs), ExecutionSummary
        )


class ExecutionView(ApiView):
    writes = Can.RUN
    scoped = True

    def execution(self, pk: int) -> Execution:
        execution = one(Execution.objects.select_related("flow", "version").filter(pk=pk), f"execution {pk}")
        self.require_ruleset(execution.flow.slug)
        return execution

    def answer(self, token: str, outcome: Outcome) -> Response:
        if not (execution := control.awaiting(token)):
            raise Http404("No task waits under this token. It works once, and only while its task waits.")
        self.require_ruleset(execution.flow.slug)
        control.answer(execution, token, structs.replace(outcome, by=self.user.get_username()))
        return Response(ExecutionSummary(execution).data)


class OneExecution(ExecutionView):
    @extend_schema(summary="Describe an execution", responses=DETAIL, tags=TAG)
    def get(self, request: Request, pk: int) -> Response:
        return Response(_described(Inspection(self.execution(pk), self.user)))


class History(ExecutionView):
    @extend_schema(
        summary="Read its history", parameters=[HistoryRange], responses=shape(HistoryPage), tags=TAG
    )
    def get(self, request: Request, pk: int) -> Response:
        execution, wanted = self.execution(pk), self.query(HistoryRange)
        after = wanted.get("after", 0)
        events = Inspection(execution, self.user).events(
            execution.events.filter(number__gt=after)[: wanted["page_size"]]
        )
        last = events[-1].number if events else after
        return Response(HistoryPage(last, last < execution.event_count, events))


class Stop(ExecutionView):
    @extend_schema(summary="Stop an execution", request=Stopping, responses=ExecutionSummary, tags=TAG)
    def post(self, request: Request, pk: int) -> Response:
        execution = self.execution(pk)
        control.stop(execution, self.user.get_username(), self.valid(Stopping)["reason"])
        return Response(ExecutionSummary(execution).data)


class ReportSuccess(ExecutionView):
    @extend_schema(
        summary="Report that a task succeeded", request=TaskSuccess, responses=ExecutionSummary, tags=TAG
    )
    def post(self, request: Request) -> Response:
        given = self.valid(TaskSuccess)
        return self.answer(given["token"], control.success(given["output"]))


class ReportFailure(ExecutionView):
    @extend_schema(
        summary="Report that a task failed", request=TaskFailure, responses=ExecutionSummary, tags=TAG
    )
    def post(self, request: Request) -> Response:
        given = self.valid(TaskFailure)
        return self.answer(given["token"], Outcome(error=Error.of(given["code"], given["detail"])))


of_one_flow = [
    path("", OneRuleset.as_view(model=Flow), name="flow"),
    path("executions/", Start.as_view(), name="start-execution"),
    *(path(route, view.as_view(model=Flow), name=f"flow-{name}") for route, view, name in of_any_text),
]

urlpatterns = [
    path("flows/", RulesetList.as_view(model=Flow), name="flows"),
    path("flows/<slug:slug>/", include(of_one_flow)),
    path("executions/", ExecutionList.as_view(), name="executions"),
    path("executions/<int:pk>/", OneExecution.as_view(), name="execution"),
    path("executions/<int:pk>/history/", History.as_view(), name="execution-history"),
    path("executions/<int:pk>/stop/", Stop.as_view(), name="stop-execution"),
    path("callbacks/success/", ReportSuccess.as_view(), name="report-success"),
    path("callbacks/failure/", ReportFailure.as_view(), name="report-failure"),
]
