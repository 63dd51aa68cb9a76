"""Saved tests, masked as on the pages."""

from functools import cached_property
from typing import Literal, cast

import msgspec
from django.urls import path
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from composer.access import Can
from composer.api.base import RulesetApiView, one
from composer.api.fields import Form, RuleText
from composer.api.schema import shape
from engine.errors import InputError, RulesError
from engine.testing.coverage import Coverage
from engine.testing.model import LONGEST_NAME, SavedTest
from tracking.models import Run
from tracking.testing import services
from tracking.testing.models import StoredTest
from tracking.testing.results import results_of
from tracking.testing.sight import Sight, sights

TAG = ["Saved tests"]

type State = Literal["passed", "failed", "skipped", "not run"]


class TestVerdict(Struct):
    id: int
    name: str
    state: State
    failures: list[str]


class TestDetail(TestVerdict):
    revision: int
    masked: bool
    test: SavedTest


class TestResults(Struct):
    """`error` says why the tests could not run on the draft."""

    passed: bool
    error: str
    coverage: Coverage | None
    tests: list[TestVerdict]


class TestEdit(Struct, forbid_unknown_fields=True):
    """With the `revision` that you read, the answer is 409 if someone has changed the test since."""

    test: SavedTest
    revision: int | None = None


class TestOfRun(Form):
    run = serializers.IntegerField(min_value=1, max_value=2**63 - 1)
    name = serializers.CharField(default="", max_length=LONGEST_NAME)


class RunOfTest(Form):
    run = serializers.IntegerField()


class TestsFile(Form):
    text = RuleText(help_text="The YAML of a .tests.yaml file.")


_EDIT = {"application/json": shape(TestEdit)}


class _TestsView(RulesetApiView):
    @cached_property
    def row(self) -> StoredTest:
        return one(self.ruleset.saved_tests.filter(pk=self.kwargs["pk"]), f"test {self.kwargs['pk']}")

    def edit(self) -> TestEdit:
        try:
            return msgspec.convert(self.request.data, TestEdit)
        except msgspec.ValidationError as error:
            raise InputError(f"The body does not fit: {error}.") from None

    def detail(self, row: StoredTest, status: int = 200) -> Response:
        sight = services.look_at(row, self.user)
        own = {"revision": row.revision, "masked": bool(sight.veil), "test": sight.test}
        return Response(msgspec.structs.asdict(_verdict(sight)) | own, status)


class Tests(_TestsView):
    @extend_schema(summary="Run the saved tests on the draft", responses=shape(TestResults), tags=TAG)
    def get(self, request: Request, slug: str) -> Response:
        stored = services.every_test(self.ruleset)
        results = results_of(self.ruleset, stored)
        error = str(RulesError(results.problems[:1])) or results.failure
        tests = list(map(_verdict, sights(self.user, self.ruleset, stored, results)))
        return Response(TestResults(not (error or results.failing), error, results.coverage, tests))

    @extend_schema(summary="Save a test", request=_EDIT, responses={201: shape(TestDetail)}, tags=TAG)
    def post(self, request: Request, slug: str) -> Response:
        return self.detail(services.add(self.ruleset, self.edit().test, self.user), 201)


class FromRun(_TestsView):
    @extend_schema(
        summary="Save a recorded run as a test",
        request=TestOfRun,
        responses={201: shape(TestDetail)},
        tags=TAG,
    )
    def post(self, request: Request, slug: str) -> Response:
        given = self.valid(TestOfRun)
        run = one(Run.objects.filter(ruleset=self.ruleset, pk=given["run"]), f"run {given['run']} of {slug}")
        return self.detail(services.add_from_run(run, self.user, given["name"]), 201)


class File(_TestsView):
    @extend_schema(summary="Export the tests", responses=TestsFile, tags=TAG)
    def get(self, request: Request, slug: str) -> Response:
        return Response({"text": services.exported(self.ruleset, self.user)})

    @extend_schema(summary="Import tests", request=TestsFile, responses={204: None}, tags=TAG)
    def post(self, request: Request, slug: str) -> Response:
        """Adds them, or replaces those of the same names."""
        try:
            services.take_in(self.ruleset, self.valid(TestsFile)["text"], self.user)
        except RulesError as error:
            raise InputError(str(error)) from None
        return Response(status=204)


class OneTest(_TestsView):
    @extend_schema(summary="Read a test and its verdict", responses=shape(TestDetail), tags=TAG)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return self.detail(self.row)

    @extend_schema(summary="Change a test", request=_EDIT, responses=shape(TestDetail), tags=TAG)
    def put(self, request: Request, slug: str, pk: int) -> Response:
        row, edit = self.row, self.edit()
        return self.detail(services.change(row, edit.test, self.user, edit.revision))

    @extend_schema(summary="Delete a test", responses={204: None}, tags=TAG)
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        services.delete(self.row, self.user)
        return Response(status=204)


class Accept(_TestsView):
    @extend_schema(summary="Expect what the draft gives", request=None, responses=shape(TestDetail), tags=TAG)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        services.accept(self.ruleset, [self.row], self.user)
        self.row.refresh_from_db()
        return self.detail(self.row)


class RunTest(_TestsView):
    writes = Can.RUN

    @extend_schema(
        summary="Make a recorded run of a test", request=None, responses={201: RunOfTest}, tags=TAG
    )
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Ask that run why."""
        return Response({"run": services.recorded_run(self.row, self.user).pk}, 201)


def _verdict(sight: Sight) -> TestVerdict:
    return TestVerdict(sight.row.pk, sight.row.name, cast(State, sight.state), sight.failures)


urlpatterns = [
    path("", Tests.as_view(), name="tests"),
    path("from-run/", FromRun.as_view(), name="test-from-run"),
    path("file/", File.as_view(), name="tests-file"),
    path("<int:pk>/", OneTest.as_view(), name="test"),
    path("<int:pk>/accept/", Accept.as_view(), name="accept-test"),
    path("<int:pk>/run/", RunTest.as_view(), name="run-test"),
]
