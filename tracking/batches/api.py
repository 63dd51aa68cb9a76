"""Uploaded batches. Each is seen by the account that started it alone."""

from functools import cached_property

from django.http import HttpResponse
from django.urls import path, reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from composer.access import Can
from composer.api.base import RulesetApiView, one
from composer.api.fields import Form, Upload
from composer.services.errors import Refused
from tracking.api.live import VersionToRun, version_to_run
from tracking.batches import downloads, running
from tracking.batches.models import UploadedBatch

TAG = ["Batches from files"]


class BadRow(Form):
    row = serializers.IntegerField()
    message = serializers.CharField()


class UploadSummary(serializers.ModelSerializer[UploadedBatch]):
    version = serializers.IntegerField(allow_null=True, help_text="Null for the draft.")
    failure = serializers.CharField(help_text="Why it stopped early.")

    class Meta:
        model = UploadedBatch
        fields = [
            *("id", "file_name", "format", "version", "started_at"),
            *("state", "percent", "rows", "bad_rows", "failure"),
        ]


class UploadDetail(UploadSummary):
    notes = serializers.ListField(child=serializers.CharField(), help_text="On how the file was read.")
    first_bad_rows = BadRow(many=True)

    class Meta(UploadSummary.Meta):
        fields = [*UploadSummary.Meta.fields, "notes", "first_bad_rows"]


class NewUpload(Form):
    file = Upload()
    version = VersionToRun()
    format = serializers.ChoiceField(
        ["csv", "xlsx"], required=False, help_text="Of the results. By default, that of the file."
    )


class Partial(Form):
    partial = serializers.BooleanField(default=False, help_text="Whether a batch that stopped early will do.")  # type: ignore[assignment]


class _BatchView(RulesetApiView):
    reads = writes = Can.RUN

    @cached_property
    def batch(self) -> UploadedBatch:
        pk = self.kwargs["pk"]
        return one(running.started_by(self.user, self.ruleset).filter(pk=pk), f"batch {pk} of yours")


class Batches(_BatchView):
    parser_classes = [MultiPartParser]

    @extend_schema(summary="List your batches", responses=UploadSummary(many=True), tags=TAG)
    def get(self, request: Request, slug: str) -> Response:
        return self.page(
            running.started_by(self.user, self.ruleset).defer("preview", "errors"), UploadSummary
        )

    @extend_schema(
        summary="Run each row of a file", request=NewUpload, responses={202: UploadDetail}, tags=TAG
    )
    def post(self, request: Request, slug: str) -> Response:
        """It runs in the background. No ACTION is performed, and the rows are not recorded as runs."""
        given = self.valid(NewUpload)
        file, version = given["file"], version_to_run(slug, given.get("version"))
        batch = running.start(self.ruleset, version, self.user, file.name, file.read(), given.get("format"))
        address = reverse("api:batch", args=[slug, batch.pk])
        return Response(UploadDetail(batch).data, 202, headers={"Location": address})


class OneBatch(_BatchView):
    @extend_schema(summary="Read a batch's progress", responses=UploadDetail, tags=TAG)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return Response(UploadDetail(self.batch).data)

    @extend_schema(summary="Cancel or delete a batch", responses={204: None}, tags=TAG)
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        self.batch.delete()
        return Response(status=204)


class Results(_BatchView):
    @extend_schema(
        summary="Download a batch's results",
        parameters=[Partial],
        responses={(200, media): OpenApiTypes.BINARY for media in downloads.MEDIA_TYPES.values()},
        tags=TAG,
    )
    def get(self, request: Request, slug: str, pk: int) -> HttpResponse:
        """The answer is 409 unless its `state` is done, or it is stopped and `partial` is asked for."""
        batch, partial = self.batch, self.query(Partial)["partial"]
        if not batch.is_over:
            raise Refused(f"The batch is at {batch.percent}%. Ask again when its state is done.")
        if batch.failure and not partial:
            raise Refused(f"{batch.failure} With ?partial=true you get the rows that were run until then.")
        return downloads.results(batch)


class BlankSheet(_BatchView):
    reads = Can.VIEW

    @extend_schema(
        summary="Download a sheet with the draft's columns",
        responses={(200, downloads.MEDIA_TYPES["xlsx"]): OpenApiTypes.BINARY},
        tags=TAG,
    )
    def get(self, request: Request, slug: str) -> HttpResponse:
        return downloads.blank_sheet(self.ruleset)


urlpatterns = [
    path("", Batches.as_view(), name="batches"),
    path("blank/", BlankSheet.as_view(), name="blank-batch"),
    path("<int:pk>/", OneBatch.as_view(), name="batch"),
    path("<int:pk>/results/", Results.as_view(), name="batch-results"),
]
