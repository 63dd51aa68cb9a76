"""The shared vocabularies that a draft uses."""

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from composer.api.base import RulesetApiView, one
from composer.api.fields import LARGEST_NUMBER, Form
from composer.services import shared
from composer.vocabularies import services

TAG = ["Vocabularies"]


class Breakage(Form):
    declaration = serializers.CharField()
    message = serializers.CharField()


class Usage(Form):
    vocabulary = serializers.CharField(source="row.name")
    version = serializers.IntegerField(source="version.number", allow_null=True)
    newest = serializers.IntegerField(source="vocabulary.live.number", allow_null=True)
    would_break = Breakage(source="breakages", many=True, help_text="On moving to the newest.")


class UsageByRuleset(Usage):
    ruleset = serializers.CharField(source="row.ruleset.slug")


class Wish(Form):
    vocabulary = serializers.CharField(help_text="Its name.")
    version = serializers.IntegerField(
        required=False, min_value=1, max_value=LARGEST_NUMBER, help_text="By default the newest."
    )


class Moved(Form):
    version = serializers.IntegerField()
    broken = Breakage(many=True)


class Used(RulesetApiView):
    @extend_schema(summary="List the vocabularies that a draft uses", responses=Usage(many=True), tags=TAG)
    def get(self, request: Request, slug: str) -> Response:
        return self.page(services.usages_in(self.ruleset), Usage)

    @extend_schema(summary="Use a vocabulary, or another version", request=Wish, responses=Moved, tags=TAG)
    def post(self, request: Request, slug: str) -> Response:
        """Only the draft changes."""
        wish = self.valid(Wish)
        vocabulary = shared.named(wish["vocabulary"])
        if vocabulary is None or vocabulary.live is None:
            raise Http404(f"There is no published vocabulary {wish['vocabulary']}.")
        number = wish.get("version", vocabulary.live.number)
        version = one(vocabulary.versions.filter(number=number), f"version {number} of {vocabulary}")
        return Response(
            Moved({"version": number, "broken": services.use(self.ruleset, version, self.user)}).data
        )


class UsedBy(RulesetApiView):
    @extend_schema(summary="List who uses a vocabulary", responses=UsageByRuleset(many=True), tags=TAG)
    def get(self, request: Request, slug: str) -> Response:
        if not self.ruleset.is_vocabulary:
            raise Http404(f"{slug} is no vocabulary.")
        usages, reached = services.usages_of(self.ruleset), self.slugs
        return self.page(
            [each for each in usages if not reached or each.row.ruleset.slug in reached], UsageByRuleset
        )
