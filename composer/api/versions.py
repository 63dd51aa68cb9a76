"""Publishing, approval, rollback and comparing."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from composer.access import Can
from composer.api.base import RulesetApiView, one
from composer.api.declarations import Seen
from composer.api.fields import Form, Note
from composer.api.rulesets import RulesetWithDraft
from composer.models import PublishRequest, Ruleset, Version
from composer.services import drafts, versions
from composer.services.errors import Refused
from composer.services.formats import format_of
from engine.errors import RulesError

TAG = ["Versions"]


class VersionShape(serializers.ModelSerializer[Version]):
    version = serializers.IntegerField(source="number")
    live = serializers.SerializerMethodField()

    class Meta:
        model = Version
        ref_name = "Version"
        fields = ["version", "live", "digest", "note", "published_at", "published_by", "approved_by"]

    def get_live(self, version: Version) -> bool:
        return version.ruleset.live_id == version.pk


class VersionWithText(VersionShape):
    source = serializers.CharField(source="source.text")  # type: ignore[assignment]

    class Meta(VersionShape.Meta):
        ref_name = "VersionWithText"
        fields = [*VersionShape.Meta.fields, "source"]


class WaitingRequest(serializers.ModelSerializer[PublishRequest]):
    requested_by = serializers.CharField()
    digest = serializers.CharField(source="source.digest")

    class Meta:
        model = PublishRequest
        fields = ["id", "note", "digest", "requested_at", "requested_by"]


class Publication(Form):
    note = Note()
    digest = serializers.CharField(
        required=False,
        help_text="The digest of the draft that you reviewed. If it has changed, the answer is 409.",
    )


class Declining(Form):
    reason = Note()


class Pair(Form):
    old = serializers.CharField(help_text="A version's number, `draft`, `request` or `nothing`.")
    new = serializers.CharField(default="draft", help_text="Likewise.")


class Difference(Form):
    declaration = serializers.CharField(source="label")
    kind = serializers.CharField(help_text="added, removed, changed or moved")
    before = serializers.CharField()
    after = serializers.CharField()


class Publish(RulesetApiView):
    @extend_schema(
        summary="Publish the draft",
        request=Publication,
        responses={200: VersionShape, 202: WaitingRequest},
        tags=TAG,
    )
    def post(self, request: Request, slug: str) -> Response:
        """Freezes it as the next version and makes that live. A draft that is live already is left so.
        Where the ruleset requires approval, an author may call this too, and the answer is 202."""
        ruleset = self.ruleset
        if not ruleset.requires_approval:
            self.require(Can.PUBLISH)
        given = self.valid(Publication)
        if not ruleset.has_unpublished_changes and given.get("digest") in (None, ruleset.digest):
            return Response(VersionShape(ruleset.live).data)
        if problems := drafts.problems(ruleset):
            raise RulesError(problems)
        outcome = versions.publish(ruleset, self.user, **given)
        if isinstance(outcome, Version):
            return Response(VersionShape(outcome).data)
        return Response(WaitingRequest(outcome).data, 202)


class Requests(RulesetApiView):
    @extend_schema(summary="List what waits for approval", responses=WaitingRequest(many=True), tags=TAG)
    def get(self, request: Request, slug: str) -> Response:
        return self.page(PublishRequest.objects.filter(ruleset=self.ruleset).order_by("pk"), WaitingRequest)


class Approve(RulesetApiView):
    writes = Can.PUBLISH

    @extend_schema(summary="Approve and publish", request=None, responses=VersionShape, tags=TAG)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        return Response(VersionShape(versions.approve(_waiting(self.ruleset, pk), self.user)).data)


class Decline(RulesetApiView):
    @extend_schema(
        summary="Decline or withdraw a request", request=Declining, responses={204: None}, tags=TAG
    )
    def post(self, request: Request, slug: str, pk: int) -> Response:
        waiting = _waiting(self.ruleset, pk)
        if waiting.requested_by != self.user:
            self.require(Can.PUBLISH)
        versions.decline(waiting, self.user, self.valid(Declining)["reason"])
        return Response(status=204)


class Versions(RulesetApiView):
    @extend_schema(summary="List versions", responses=VersionShape(many=True), tags=TAG)
    def get(self, request: Request, slug: str) -> Response:
        return self.page(self.ruleset.versions.all(), VersionShape)


class OneVersion(RulesetApiView):
    @extend_schema(summary="Read a version", responses=VersionWithText, tags=TAG)
    def get(self, request: Request, slug: str, number: int) -> Response:
        return Response(VersionWithText(version_of(self.ruleset, number)).data)


class MakeLive(RulesetApiView):
    writes = Can.PUBLISH

    @extend_schema(summary="Make a version live", request=None, responses=VersionShape, tags=TAG)
    def post(self, request: Request, slug: str, number: int) -> Response:
        version = version_of(self.ruleset, number)
        versions.make_live(version, self.user)
        return Response(VersionShape(version).data)


class RollBack(RulesetApiView):
    writes = Can.PUBLISH

    @extend_schema(summary="Roll back", request=None, responses=VersionShape, tags=TAG)
    def post(self, request: Request, slug: str) -> Response:
        """Makes the version before the live one live. The draft stays as it is."""
        self.valid(Form)
        return Response(VersionShape(versions.roll_back(self.ruleset, self.user)).data)


class CopyToDraft(RulesetApiView):
    @extend_schema(summary="Copy a version to the draft", request=Seen, responses=RulesetWithDraft, tags=TAG)
    def post(self, request: Request, slug: str, number: int) -> Response:
        versions.copy_to_draft(version_of(self.ruleset, number), self.user, **self.valid(Seen))
        return Response(RulesetWithDraft(self.ruleset).data)


class Compare(RulesetApiView):
    @extend_schema(summary="Compare two texts", parameters=[Pair], responses=Difference(many=True), tags=TAG)
    def get(self, request: Request, slug: str) -> Response:
        pair = self.query(Pair)
        return self.page(
            format_of(self.ruleset).compare(
                *(versions.text_named(self.ruleset, pair[side]) for side in ("old", "new"))
            ),
            Difference,
        )


def version_of(ruleset: Ruleset, number: int) -> Version:
    return one(ruleset.versions.filter(number=number), f"version {number} of {ruleset.slug}")


def _waiting(ruleset: Ruleset, pk: int) -> PublishRequest:
    if waiting := PublishRequest.objects.filter(ruleset=ruleset, pk=pk).first():
        return waiting
    raise Refused(versions.ALREADY_ANSWERED)
