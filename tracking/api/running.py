"""Running a ruleset: once, or on a batch of inputs."""

from datetime import datetime
from functools import cached_property
from time import monotonic
from typing import Annotated, Any, cast

from django.conf import settings
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, extend_schema
from msgspec import UNSET, Meta, Raw, Struct, UnsetType
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from composer.access import Can
from composer.api.base import RulesetApiView
from composer.api.errors import ApiError, Error, Failure, api_error
from composer.api.fields import Form, Moment
from composer.api.schema import shape
from composer.models import Version
from composer.services import compiled
from composer.services.errors import TooLarge
from composer.sql import Query
from composer.tokens.models import Holder
from engine.errors import RulewrightError
from engine.facts.files import Input, dump_json
from engine.facts.xml import Expendable, document_text
from tracking.api.bodies import inputs_in, inputs_of
from tracking.api.live import VersionToRun, live_state, version_in, version_to_run
from tracking.execution import Execution, execute
from tracking.host import acts_outside
from tracking.idempotency.once import Interrupted, KeyReused, digest_of, once
from tracking.models.runs import LONGEST_CORRELATION_ID
from tracking.storage import WhileStoring

TAG = ["Running"]
LONGEST_KEY = 255

type FactsByType = dict[str, list[dict[str, Any]]]


class Answer(Struct):
    """A run's result."""

    id: Annotated[int, Meta(description="Of the recorded run.")]
    version: Annotated[int | None, Meta(description="Null for the draft.")]
    values: Annotated[dict[str, Any], Meta(description="Each `VALUE` as it ended.")]
    facts: Annotated[FactsByType, Meta(description="The JSON facts left in working memory, by type.")]
    retracted: Annotated[FactsByType, Meta(description="The input facts that rules took out, as they ended.")]
    documents: Annotated[list[str], Meta(description="Each XML document as it ended, the given ones first.")]
    calls: Annotated[list[dict[str, Any]], Meta(description="Each `ACTION` called, with its arguments.")]
    fired: Annotated[list[str], Meta(description="The rules that fired, in order.")]
    halted: Annotated[bool, Meta(description="Whether a rule ended the run with `Halt`.")]


class BatchItem(Struct):
    """What a request for this input alone would have got."""

    status: int
    result: Answer | UnsetType = UNSET
    error: Failure | UnsetType = UNSET


class BatchAnswer(Struct):
    succeeded: int
    failed: int
    results: list[BatchItem]


class RunOptions(Form):
    version = VersionToRun()
    correlation_id = serializers.CharField(
        max_length=LONGEST_CORRELATION_ID, required=False, help_text="Your own id, by which to find the run."
    )
    now = Moment(help_text="What Today() and Now() give. By default, the server's clock.")


class Batch(Form):
    inputs = serializers.ListField(help_text="For each run, what its JSON body would be.")


_FACTS = {"type": "object", "additionalProperties": True}
_XML = {"type": "string", "contentMediaType": "application/xml"}
_KEY = OpenApiParameter(
    "Idempotency-Key",
    {"type": "string", "maxLength": LONGEST_KEY},
    OpenApiParameter.HEADER,
    description="A retry with the same key gets the first answer, and performs no ACTION again.",
)


class Running(RulesetApiView):
    writes = Can.RUN

    def asked_with_token(self) -> Query:
        return live_state(self.kwargs["slug"])

    @cached_property
    def chosen(self) -> dict[str, Any]:
        # Making a serializer takes as long as a small run does.
        return self.query(RunOptions) if self.request.META.get("QUERY_STRING") else {}

    @cached_property
    def target(self) -> Version | None:
        """Chosen once, so that a batch stays on one version. None is the draft."""
        slug, choice, user = self.kwargs["slug"], self.chosen.get("version"), self.user
        if choice is None and isinstance(user, Holder):
            return version_in(user.also_found, slug)
        return version_to_run(slug, choice)

    def answer(self, inputs: list[Input], position: int | None = None) -> tuple[bytes | ApiError, bool]:
        """The second part says whether it is that of an earlier request."""
        version, user = self.target, self.user
        now: datetime | None = self.chosen.get("now")

        def start(while_storing: WhileStoring | None = None) -> Execution:
            return execute(
                version.ruleset if version else self.ruleset,
                [each if isinstance(each, dict) else Expendable(each) for each in inputs],
                caller=user.get_username(),
                version=version,
                correlation_id=self.chosen.get("correlation_id", ""),
                now=now,
                perform_actions=version is not None,
                while_storing=while_storing,
            )

        if not (key := self.request.META.get("HTTP_IDEMPOTENCY_KEY")):
            return _answer(start()), False
        if len(key) > LONGEST_KEY:
            raise ApiError(400, "invalid", f"An Idempotency-Key has at most {LONGEST_KEY} characters.")
        texts = [dump_json(each) if isinstance(each, dict) else document_text(each) for each in inputs]
        try:
            execution, earlier = once(
                digest_of(user.pk, self.kwargs["slug"], key, position),
                digest_of(texts, self.chosen.get("version"), now),
                start,
                acts_outside=version is not None
                and acts_outside(compiled.ruleset_of(version.source).program),
            )
        except KeyReused as refusal:
            raise ApiError(422, "key_reused", str(refusal)) from None
        except Interrupted as refusal:
            raise ApiError(409, "interrupted", str(refusal)) from None
        return _answer(execution), earlier


class RunRuleset(Running):
    @extend_schema(
        summary="Run a ruleset",
        parameters=[RunOptions, _KEY],
        request={
            "application/json": {"anyOf": [_FACTS, {"type": "array", "items": {"anyOf": [_FACTS, _XML]}}]},
            "application/xml": _XML,
            "multipart/form-data": {"type": "object", "additionalProperties": {"type": "string"}},
        },
        responses={200: shape(Answer), 422: shape(Error)},
        examples=[OpenApiExample("The discounts example", {"Total": 250}, request_only=True)],
        tags=TAG,
    )
    def post(self, request: Request, slug: str) -> HttpResponse:
        """The body is JSON facts, XML documents, or both: as a JSON list, as the parts of a form, or one
        after another. The run is recorded before it is answered, and so is one that fails."""
        answer, earlier = self.answer(inputs_in(request._request))
        headers = {"Idempotent-Replayed": "true"} if earlier else None
        if isinstance(answer, ApiError):
            answer.headers = headers
            raise answer
        # It points back at this view, which would keep the body and the answer until a garbage collection.
        request.parser_context = {}
        return HttpResponse(answer, "application/json", headers=headers)


class RunBatch(Running):
    @extend_schema(
        summary="Run a ruleset on many inputs",
        parameters=[RunOptions, _KEY],
        request=Batch,
        responses=shape(BatchAnswer),
        tags=TAG,
    )
    def post(self, request: Request, slug: str) -> Response:
        """Each input is a run of its own, on the same version. One that fails does not stop the others."""
        limits, inputs = settings.LIMITS, self.valid(Batch)["inputs"]
        if len(inputs) > limits.batch_inputs:
            raise TooLarge(f"inputs: a batch takes at most {limits.batch_inputs:,} inputs")
        if not self.target:
            compiled.ruleset_of(compiled.snapshot(self.ruleset))
        deadline = monotonic() + limits.batch_seconds
        items = [self._item(given, position, deadline) for position, given in enumerate(inputs)]
        succeeded = sum(item.status == 200 for item in items)
        return Response(BatchAnswer(succeeded, len(items) - succeeded, items))

    def _item(self, given: object, position: int, deadline: float) -> BatchItem:
        try:
            if monotonic() > deadline:
                raise ApiError(429, "not_run", "The batch reached its time limit before this input's turn.")
            answer, _ = self.answer(inputs_of(given), position)
        except (ApiError, RulewrightError) as refusal:
            answer = api_error(refusal)
        if isinstance(answer, ApiError):
            return BatchItem(answer.status, error=answer.failure)
        return BatchItem(200, cast(Answer, Raw(answer)))


def _answer(execution: Execution) -> bytes | ApiError:
    """The JSON of an Answer. The result is not written out a second time."""
    run = execution.run
    if execution.result:
        return f'{{"id":{run.pk},"version":{run.version or "null"},'.encode() + execution.result_json[1:]
    error = api_error(execution.error or RulewrightError())
    error.failure.run = run.pk
    return error
