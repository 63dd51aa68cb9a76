"""Rulesets, their draft's whole text, and their audit log."""

from django.db import transaction
from django.db.models import Q
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from composer.access import Can
from composer.api.base import ApiView, RulesetApiView, one
from composer.api.errors import MOST_PROBLEMS, Problem, of_rule_text
from composer.api.fields import Form, Revision, RuleText, VersionChoice
from composer.api.input_schema import input_schema
from composer.api.schema import shape
from composer.microsoft import services as importing
from composer.models import AuditEntry, Flow, Ruleset, Source
from composer.services import compiled, drafts, rulesets
from engine.language.program import Program

TAG = ["Rulesets"]
PROBLEMS = {"type": "array", "items": shape(Problem)}


class RulesetSummary(serializers.ModelSerializer[Ruleset]):
    live_version = serializers.IntegerField(source="live.number", allow_null=True)

    class Meta:
        model = Ruleset
        fields = [
            *("slug", "name", "description", "requires_approval", "archived", "live_version"),
            *("has_unpublished_changes", "revision", "digest", "updated_at", "updated_by"),
            "is_vocabulary",
        ]


class RulesetWithDraft(RulesetSummary):
    source = serializers.SerializerMethodField(help_text="The draft's text.")  # type: ignore[assignment]
    problems = serializers.SerializerMethodField(help_text="What keeps the draft from being published.")

    class Meta(RulesetSummary.Meta):
        fields = [*RulesetSummary.Meta.fields, "source", "problems"]

    def get_source(self, ruleset: Ruleset) -> str:
        return drafts.text_of(ruleset)

    @extend_schema_field(PROBLEMS)
    def get_problems(self, ruleset: Ruleset) -> list[Problem]:
        return [of_rule_text(problem) for problem in drafts.problems(ruleset)[:MOST_PROBLEMS]]


class Settings(Form):
    name = serializers.CharField(max_length=Ruleset.LONGEST_NAME, required=False)
    description = serializers.CharField(required=False, allow_blank=True)
    requires_approval = serializers.BooleanField(required=False)
    source = RuleText(  # type: ignore[assignment]
        required=False, allow_blank=True, help_text="The draft's whole text, which may have errors, or BRL."
    )


class NewRuleset(Settings):
    slug = serializers.SlugField(max_length=80, required=False, help_text="By default, made from the name.")


class RulesetChange(Settings):
    archived = serializers.BooleanField(required=False)
    revision = Revision()


class RulesetSearch(Form):
    search = serializers.CharField(default="", allow_blank=True, help_text="Part of a name or description.")
    archived = serializers.BooleanField(default=False)
    is_vocabulary = serializers.BooleanField(default=False)


class Which(Form):
    version = VersionChoice(help_text="A number or `draft`. By default the live version, if there is one.")


class RulesetList(ApiView):
    writes = Can.CREATE
    scoped = True
    model: type[Ruleset] = Ruleset

    @extend_schema(
        summary="List rulesets", parameters=[RulesetSearch], responses=RulesetSummary(many=True), tags=TAG
    )
    def get(self, request: Request) -> Response:
        wanted = self.query(RulesetSearch)
        found = self.model.objects.select_related("live").filter(
            Q(name__icontains=wanted["search"]) | Q(description__icontains=wanted["search"]),
            archived=wanted["archived"],
            is_vocabulary=wanted["is_vocabulary"],
        )
        return self.page(found if self.slugs is None else found.filter(slug__in=self.slugs), RulesetSummary)

    @extend_schema(
        summary="Create a ruleset", request=NewRuleset, responses={201: RulesetWithDraft}, tags=TAG
    )
    def post(self, request: Request) -> Response:
        """The text becomes its draft. Nothing is live until it is published."""
        given = self.valid(NewRuleset)
        self.require_ruleset(given.get("slug"))
        if given.get("requires_approval"):
            self.require(Can.PUBLISH)
        text, is_flow = given.pop("source", ""), self.model is Flow
        name, alone = given.pop("name", ""), self.slugs is not None
        ruleset = importing.create(name, text, self.user, alone=alone, is_flow=is_flow, **given)
        address = reverse("api:flow" if is_flow else "api:ruleset", args=[ruleset.slug])
        return Response(RulesetWithDraft(ruleset).data, 201, headers={"Location": address})


class OneRuleset(RulesetApiView):
    @extend_schema(summary="Read a ruleset and its draft", responses=RulesetWithDraft, tags=TAG)
    def get(self, request: Request, slug: str) -> Response:
        return Response(RulesetWithDraft(self.ruleset).data)

    @extend_schema(summary="Change a ruleset", request=RulesetChange, responses=RulesetWithDraft, tags=TAG)
    def patch(self, request: Request, slug: str) -> Response:
        """Sets the fields that are given, all or none. Archiving takes a publisher."""
        ruleset, given = self.ruleset, self.valid(RulesetChange)
        text, revision = given.pop("source", None), given.pop("revision", None)
        if (archived := given.pop("archived", None)) is not None:
            self.require(Can.PUBLISH)
        with transaction.atomic():
            if archived is False:
                rulesets.set_archived(ruleset, self.user, False)
            if given:
                rulesets.configure(ruleset, self.user, **given)
            if text is not None:
                if importing.is_brl(text) and not ruleset.is_flow:
                    text = importing.converted(("", text), ruleset).text
                drafts.replace(ruleset, text, self.user, revision)
            if archived:
                rulesets.set_archived(ruleset, self.user, True)
        return Response(RulesetWithDraft(ruleset).data)


class InputSchema(RulesetApiView):
    @extend_schema(summary="Describe a ruleset's input", parameters=[Which], responses=dict, tags=TAG)
    def get(self, request: Request, slug: str) -> Response:
        """As a JSON Schema."""
        return Response(input_schema(chosen_program(self)))


def chosen_program(view: RulesetApiView) -> Program:
    """As the query's `Which` says."""
    ruleset = view.ruleset
    choice = view.query(Which).get("version") or (str(ruleset.live.number) if ruleset.live else "draft")
    return compiled.ruleset_of(_source(ruleset, choice)).program


def _source(ruleset: Ruleset, choice: str) -> Source:
    if choice == "draft":
        return compiled.snapshot(ruleset)
    return one(ruleset.versions.filter(number=int(choice)), f"version {choice} of {ruleset.slug}").source


class Entry(serializers.ModelSerializer[AuditEntry]):
    class Meta:
        model = AuditEntry
        ref_name = "AuditEntry"
        fields = ["id", "at", "actor", "action", "subject", "note", "restorable"]


class EntryWithTexts(Entry):
    class Meta(Entry.Meta):
        ref_name = "AuditEntryWithTexts"
        fields = [*Entry.Meta.fields, "before", "after"]


class History(RulesetApiView):
    @extend_schema(summary="List who changed what", responses=Entry(many=True), tags=TAG)
    def get(self, request: Request, slug: str) -> Response:
        return self.page(self.ruleset.audit.defer("after"), Entry)


class OneEntry(RulesetApiView):
    @extend_schema(summary="Read one change", responses=EntryWithTexts, tags=TAG)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return Response(EntryWithTexts(_entry(self.ruleset, pk)).data)


class Restore(RulesetApiView):
    @extend_schema(summary="Undo a deletion", request=None, responses=RulesetWithDraft, tags=TAG)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Puts back what a `restorable` entry took out of the draft."""
        drafts.put_back(_entry(self.ruleset, pk), self.user)
        return Response(RulesetWithDraft(self.ruleset).data)


def _entry(ruleset: Ruleset, pk: int) -> AuditEntry:
    return one(ruleset.audit.filter(pk=pk), f"entry {pk} in the history")
