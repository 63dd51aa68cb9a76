"""The checker's findings on the draft."""

import msgspec
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from composer.api.base import RulesetApiView
from composer.api.fields import Form
from composer.api.schema import shape
from composer.findings.services import findings_of, settle
from engine.lints.findings import Finding


class DraftFindings(msgspec.Struct):
    digest: str
    findings: list[Finding]


class Settlement(Form):
    digest = serializers.CharField(
        help_text="From the list of findings. If the draft has changed, the answer is 409."
    )
    index = serializers.IntegerField(min_value=0, help_text="The finding's place in that list, from 0.")
    allow = serializers.BooleanField(default=False, help_text="Silence the finding instead of fixing it.")


class Findings(RulesetApiView):
    @extend_schema(summary="List the checker's findings", responses=shape(DraftFindings), tags=["Checker"])
    def get(self, request: Request, slug: str) -> Response:
        return Response(msgspec.to_builtins(DraftFindings(self.ruleset.digest, findings_of(self.ruleset))))

    @extend_schema(
        summary="Fix or silence a finding",
        request=Settlement,
        responses=shape(DraftFindings),
        tags=["Checker"],
    )
    def post(self, request: Request, slug: str) -> Response:
        """Answers with the findings that are left."""
        settle(self.ruleset, user=self.user, **self.valid(Settlement))
        return self.get(request, slug)


urlpatterns = [path("rulesets/<slug:slug>/findings/", Findings.as_view(), name="findings")]
