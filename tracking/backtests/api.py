"""Backtests, masked as on the pages."""

from datetime import datetime
from functools import cached_property
from typing import Any

from django.http import Http404
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from msgspec import Struct
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from composer.access import Can
from composer.api.base import RulesetApiView, one
from composer.api.fields import Form, RuleText, Upload
from composer.api.schema import shape
from engine.wording import counted
from tracking.backtests import running
from tracking.backtests.closeup import Account, Closeup
from tracking.backtests.models import Backtest, ChangedCase
from tracking.backtests.report import OutputChange, Report, RuleChange, SideBySide

TAG = ["Backtests"]


class BacktestReport(Struct):
    """Until `state` is done, it tells of the cases so far. `skipped` counts cases by the reason."""

    id: int
    state: str
    percent: int
    failure: str
    started_at: datetime
    live_version: int
    draft_digest: str
    compared: int
    changed: int
    newly_failing: int
    always_failing: int
    skipped: dict[str, int]
    outputs: list[OutputChange]
    rules: list[RuleChange]


class NewBacktest(Form):
    runs = serializers.IntegerField(default=running.USUAL_RUNS, min_value=1, max_value=running.MOST_RUNS)
    with_trials = serializers.BooleanField(default=True, help_text="Whether runs of drafts count too.")
    rows = RuleText(required=False, help_text="CSV or JSON Lines, to use in place of recorded runs.")
    file_name = serializers.CharField(
        default="rows.csv", max_length=255, help_text="Tells the format of the rows."
    )


class BacktestSummary(serializers.ModelSerializer[Backtest]):
    class Meta:
        model = Backtest
        fields = ["id", "runs", "file_name", "percent", "started_at"]


class CaseQuery(Form):
    only = serializers.CharField(default="", help_text="The key of an output or a rule.")


class CaseSummary(serializers.ModelSerializer[ChangedCase]):
    differences = serializers.SerializerMethodField(help_text="The first four of `how_many`.")

    class Meta:
        model = ChangedCase
        fields = ["id", "run", "number", "how_many", "differences"]

    @extend_schema_field({"type": "array", "items": shape(SideBySide)})
    def get_differences(self, case: ChangedCase) -> Any:
        return self.context["report"].first_differences(case)


class BacktestUpload(Form):
    file = Upload()


class CaseQuestion(Form):
    why = serializers.IntegerField(default=0, min_value=0, help_text="The place of a difference, from 0.")


class CaseDetail(Struct):
    """`live` and `draft` explain the difference that was asked about, unless that is an error."""

    id: int
    run: int | None
    inputs: list[str]
    differences: list[SideBySide]
    live: Account | None = None
    draft: Account | None = None


class _BacktestView(RulesetApiView):
    writes = Can.RUN

    @cached_property
    def backtest(self) -> Backtest:
        pk = self.kwargs["pk"]
        return one(Backtest.objects.filter(ruleset=self.ruleset, pk=pk), f"backtest {pk}")

    def own(self) -> Backtest:
        if not running.may_end(self.backtest, self.user):
            raise PermissionDenied("Only the one who started it, or a publisher, may do this.")
        return self.backtest

    def report(self, backtest: Backtest, status: int = 200) -> Response:
        report, tally = Report(backtest, self.user), backtest.tally
        told = BacktestReport(
            id=backtest.pk,
            state=str(backtest.state),
            percent=backtest.percent,
            failure=backtest.failure,
            started_at=backtest.started_at,
            live_version=backtest.live.number,
            draft_digest=backtest.draft.digest,
            compared=tally.compared,
            changed=tally.changed,
            newly_failing=tally.newly_failing,
            always_failing=tally.always_failing,
            skipped=tally.skipped,
            outputs=report.outputs,
            rules=report.rules,
        )
        return Response(told, status)


class Backtests(_BacktestView):
    @extend_schema(summary="List backtests", responses=BacktestSummary(many=True), tags=TAG)
    def get(self, request: Request, slug: str) -> Response:
        return self.page(Backtest.objects.filter(ruleset=self.ruleset).defer("counts"), BacktestSummary)

    @extend_schema(
        summary="Start a backtest", request=NewBacktest, responses={202: shape(BacktestReport)}, tags=TAG
    )
    def post(self, request: Request, slug: str) -> Response:
        given = self.valid(NewBacktest)
        if "rows" in given:
            started = running.start_on_file(
                self.ruleset, self.user, given["file_name"], given["rows"].encode()
            )
        else:
            started = running.start_on_runs(self.ruleset, self.user, given["runs"], given["with_trials"])
        return self.report(started, 202)


class FromFile(_BacktestView):
    parser_classes = [MultiPartParser]

    @extend_schema(
        summary="Start a backtest on a file",
        request=BacktestUpload,
        responses={202: shape(BacktestReport)},
        tags=TAG,
    )
    def post(self, request: Request, slug: str) -> Response:
        file = self.valid(BacktestUpload)["file"]
        return self.report(running.start_on_file(self.ruleset, self.user, file.name, file.read()), 202)


class OneBacktest(_BacktestView):
    @extend_schema(summary="Read a backtest", responses=shape(BacktestReport), tags=TAG)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return self.report(self.backtest)

    @extend_schema(summary="Delete a backtest", responses={204: None}, tags=TAG)
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        self.own().delete()
        return Response(status=204)


class Cancel(_BacktestView):
    @extend_schema(summary="Cancel a backtest", request=None, responses=shape(BacktestReport), tags=TAG)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        running.cancel(self.own())
        return self.report(self.backtest)


class Cases(_BacktestView):
    @extend_schema(
        summary="List the changed cases", parameters=[CaseQuery], responses=CaseSummary(many=True), tags=TAG
    )
    def get(self, request: Request, slug: str, pk: int) -> Response:
        report = Report(self.backtest, self.user)
        page = self.paginate_queryset(report.cases(self.query(CaseQuery)["only"]))
        return self.get_paginated_response(CaseSummary(page, many=True, context={"report": report}).data)


class OneCase(_BacktestView):
    @extend_schema(
        summary="Explain a changed case", parameters=[CaseQuestion], responses=shape(CaseDetail), tags=TAG
    )
    def get(self, request: Request, slug: str, pk: int, case: int) -> Response:
        report, asked = Report(self.backtest, self.user), self.query(CaseQuestion)["why"]
        changed = one(self.backtest.cases.filter(pk=case), f"case {case} in this backtest")
        closeup = Closeup(report, changed)
        differences = closeup.differences
        if asked and asked >= len(differences):
            raise Http404(f"This case has {counted(len(differences), 'difference')}, counted from 0.")
        accounts = closeup.accounts(differences[asked]) if differences else []
        worded = list(map(report.worded, differences))
        return Response(CaseDetail(changed.pk, changed.run_id, closeup.inputs, worded, *accounts))


urlpatterns = [
    path("from-file/", FromFile.as_view(), name="backtest-from-file"),
    path("", Backtests.as_view(), name="backtests"),
    path("<int:pk>/", OneBacktest.as_view(), name="backtest"),
    path("<int:pk>/cancel/", Cancel.as_view(), name="cancel-backtest"),
    path("<int:pk>/cases/", Cases.as_view(), name="backtest-cases"),
    path("<int:pk>/cases/<int:case>/", OneCase.as_view(), name="backtest-case"),
]
