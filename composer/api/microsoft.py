"""Importing and exporting Microsoft's BRL."""

from collections.abc import Mapping
from typing import IO, Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.parsers import BaseParser
from rest_framework.request import Request
from rest_framework.response import Response

from composer.access import Can
from composer.api.base import ApiView, RulesetApiView, one
from composer.api.fields import Form, VersionChoice
from composer.api.rulesets import RulesetWithDraft
from composer.api.schema import shape
from composer.microsoft import services
from composer.microsoft.models import Import
from engine.brl.exporting import Exported
from engine.brl.report import Report

TAG = ["Microsoft's BRL"]


class AsSent(BaseParser):
    media_type = "application/xml"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        return stream.read()


class ImportShape(serializers.ModelSerializer[Import]):
    slug = serializers.CharField(source="ruleset.slug")
    name = serializers.CharField(source="ruleset.name")
    is_vocabulary = serializers.BooleanField(source="ruleset.is_vocabulary")
    report = serializers.SerializerMethodField()

    class Meta:
        model = Import
        fields = ["id", "slug", "name", "is_vocabulary", "version", "at", "by", "file_name", "report"]

    @extend_schema_field(shape(Report))
    def get_report(self, record: Import) -> Report:
        return record.report


class ImportWithText(ImportShape):
    text = serializers.CharField(help_text="The rule text that it gave.")

    class Meta(ImportShape.Meta):
        fields = [*ImportShape.Meta.fields, "text"]


class NestingChoice(Form):
    holder = serializers.CharField(help_text="The type to nest the others in.")


class NestingOffer(NestingChoice):
    warning = serializers.CharField()
    types = serializers.ListField(child=serializers.CharField())
    rules = serializers.ListField(child=serializers.CharField())
    headings = serializers.ListField(
        child=serializers.CharField(), help_text="As the types would then start."
    )


class Stored(Form):
    imported = ImportShape(many=True)


class WhichText(Form):
    version = VersionChoice(help_text="A number, or by default the `draft`.")


class Imports(ApiView):
    writes = Can.CREATE
    parser_classes = [AsSent]

    @extend_schema(
        summary="Import a BRL file",
        request={"application/xml": OpenApiTypes.STR},
        responses={201: Stored},
        tags=TAG,
    )
    def post(self, request: Request) -> Response:
        """The body is the file. Rulesets become drafts, and vocabularies are published if you may publish."""
        body = request.data if isinstance(request.data, bytes) else b""
        return Response(Stored({"imported": services.import_files([("", body)], self.user)}).data, 201)


class Reports(RulesetApiView):
    @extend_schema(
        summary="List the reports of a ruleset's imports", responses=ImportShape(many=True), tags=TAG
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.page(self.ruleset.imports.defer("text", "xml"), ImportShape)


class OneReport(RulesetApiView):
    @extend_schema(summary="Read an import", responses=ImportWithText, tags=TAG)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return Response(ImportWithText(one(self.ruleset.imports.filter(pk=pk), f"import {pk}")).data)


class Nesting(RulesetApiView):
    @extend_schema(summary="List types that could be nested", responses=NestingOffer(many=True), tags=TAG)
    def get(self, request: Request, slug: str) -> Response:
        """Until they are, rules combine their facts whether they are related or not."""
        return self.page(services.nesting_offers(self.ruleset), NestingOffer)

    @extend_schema(summary="Nest types", request=NestingChoice, responses=RulesetWithDraft, tags=TAG)
    def post(self, request: Request, slug: str) -> Response:
        services.nest(self.ruleset, self.valid(NestingChoice)["holder"], self.user)
        return Response(RulesetWithDraft(self.ruleset).data)


class Export(RulesetApiView):
    @extend_schema(summary="Export as BRL", parameters=[WhichText], responses=shape(Exported), tags=TAG)
    def get(self, request: Request, slug: str) -> Response:
        """`left_out` names each rule that BRL cannot express."""
        choice, version = self.query(WhichText).get("version", "draft"), None
        if choice != "draft":
            version = one(self.ruleset.versions.filter(number=int(choice)), f"version {choice} of {slug}")
        return Response(services.exported(self.ruleset, version))
