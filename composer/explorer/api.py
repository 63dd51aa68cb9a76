"""What the facts explorer does beyond editing: finding uses, renaming, and declaring from a sample."""

from django.http import Http404
from django.urls import path
from drf_spectacular.utils import extend_schema
from msgspec.structs import replace
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from composer.api.base import RulesetApiView
from composer.api.declarations import Seen
from composer.api.fields import Form, RuleText
from composer.api.rulesets import RulesetWithDraft
from composer.api.schema import shape
from composer.explorer import changes
from composer.explorer.draft import Draft, Entry
from composer.explorer.fields import name_fault
from composer.explorer.samples.forms import ReviewForm
from composer.explorer.samples.proposal import Proposal, propose
from composer.explorer.samples.reading import read_samples
from composer.services.errors import Refused
from engine.errors import did_you_mean
from engine.facts.files import read_pasted
from engine.language import model as m

TAG = ["Fact types"]


class UserOfName(Form):
    id = serializers.IntegerField(source="pk")
    name = serializers.CharField()
    label = serializers.CharField(help_text="Such as: rule “Free shipping”.")  # type: ignore[assignment]


class Renaming(Seen):
    name = serializers.CharField(max_length=200, help_text="The new one.")
    keep_place = serializers.BooleanField(
        default=True, help_text="Whether a member, or a nested or XML type, keeps its old name in the data."
    )


class Sample(Form):
    text = RuleText(help_text="JSON, XML or XSD. Several, one after another, show what is optional.")
    type_name = serializers.CharField(
        default="", max_length=200, help_text="For JSON that is one fact, or a list of them."
    )
    add = serializers.BooleanField(default=False, help_text="Whether to add it all to the draft.")


class _NameView(RulesetApiView):
    def entry(self, draft: Draft, title: str) -> Entry:
        known = {each.title: each for entry in draft.entries() for each in (entry, *entry.members)}
        if title not in known:
            raise Http404(f"The draft does not declare {title}.{did_you_mean(title, known)}")
        return known[title]


class Uses(_NameView):
    @extend_schema(summary="List where a name is used", responses=UserOfName(many=True), tags=TAG)
    def get(self, request: Request, slug: str, name: str) -> Response:
        """The name is a type's, a `Type.Member`, a VALUE's, a constant's, a function's or an action's."""
        return self.page(changes.users_of(self.ruleset, self.entry(Draft(self.ruleset), name)), UserOfName)


class Rename(_NameView):
    @extend_schema(summary="Rename everywhere", request=Renaming, responses=RulesetWithDraft, tags=TAG)
    def post(self, request: Request, slug: str, name: str) -> Response:
        """`revision` is the declaration's."""
        draft, given = Draft(self.ruleset), self.valid(Renaming)
        entry = self.entry(draft, name)
        assert entry.row is not None
        if isinstance(entry.node, m.Namespace):
            raise Refused("Paths use a prefix, so it stays.")
        _check_name("name", given["name"], member=entry.owner is not None)
        node = replace(entry.node, name=given["name"])
        if given["keep_place"] and node.name != entry.node.name and (place := draft.implied_path(entry)):
            node = replace(node, path=m.Text(place))
        changes.save(self.ruleset, entry, node, self.user, given.get("revision", entry.row.revision))
        return Response(RulesetWithDraft(self.ruleset).data)


class FromSample(RulesetApiView):
    @extend_schema(summary="Propose types from a sample", request=Sample, responses=shape(Proposal), tags=TAG)
    def post(self, request: Request, slug: str) -> Response:
        """It proposes only what is not declared yet. A type with an empty name holds VALUEs."""
        draft, given = Draft(self.ruleset), self.valid(Sample)
        if given["type_name"]:
            _check_name("type_name", given["type_name"])
        samples = read_samples(read_pasted(given["text"], lists=True), given["type_name"])
        proposal = propose(samples, draft.vocabulary)
        if given["add"] and proposal.types:
            ReviewForm.accepting(proposal).save(draft, self.user)
        return Response(proposal)


def _check_name(field: str, name: str, *, member: bool = False) -> None:
    if fault := name_fault(name, member=member):
        raise ValidationError({field: fault})


urlpatterns = [
    path("facts/from-sample/", FromSample.as_view(), name="facts-from-sample"),
    path("names/<str:name>/uses/", Uses.as_view(), name="uses"),
    path("names/<str:name>/rename/", Rename.as_view(), name="rename"),
]
