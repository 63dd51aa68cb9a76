"""The draft one declaration at a time: rules, fact types with their members, and the rest."""

from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from composer.api.base import RulesetApiView, one
from composer.api.fields import Form, Revision, RuleText
from composer.models import Declaration, FactBinding, MemberBinding, OtherDeclaration, Rule
from composer.services import drafts
from composer.services.errors import Refused
from engine.language.words import LARGEST_SETTING

COMMON = ["id", "name", "text", "revision", "updated_at", "updated_by"]


class RuleShape(serializers.ModelSerializer[Rule]):
    class Meta:
        model = Rule
        ref_name = "Rule"
        fields = [*COMMON, "priority", "enabled", "group"]


class MemberShape(serializers.ModelSerializer[MemberBinding]):
    side_effects = serializers.BooleanField(allow_null=True)

    class Meta:
        model = MemberBinding
        ref_name = "Member"
        fields = ["name", "type", "path", "side_effects"]


class FactShape(serializers.ModelSerializer[FactBinding]):
    members = MemberShape(many=True)

    class Meta:
        model = FactBinding
        ref_name = "FactType"
        fields = [*COMMON, "kind", "instances", "selectivity", "members"]


class OtherShape(serializers.ModelSerializer[OtherDeclaration]):
    class Meta:
        model = OtherDeclaration
        ref_name = "Declaration"
        fields = [*COMMON, "keyword"]


class NewDeclaration(Form):
    text = RuleText(help_text="The declaration in the rule language. It may have errors.")


class Seen(Form):
    revision = Revision()


class DeclarationChange(Seen):
    text = RuleText(required=False)


class RuleChange(DeclarationChange):
    priority = serializers.IntegerField(required=False, min_value=-LARGEST_SETTING, max_value=LARGEST_SETTING)
    enabled = serializers.BooleanField(required=False)


class FactTypeChange(DeclarationChange):
    instances = serializers.IntegerField(
        required=False, allow_null=True, min_value=1, max_value=LARGEST_SETTING
    )
    selectivity = serializers.DecimalField(
        9, 6, required=False, allow_null=True, min_value=0, max_value=100, help_text="A percentage."
    )

    def validate_selectivity(self, percent: Decimal | None) -> str | None:
        return None if percent is None else f"{abs(percent).normalize():f}"


class MemberSetting(Seen):
    side_effects = serializers.BooleanField(
        allow_null=True, help_text="True for SIDE EFFECTS, false for CACHED, null for its kind's default."
    )


class Move(Form):
    neighbour = serializers.IntegerField(min_value=1, help_text="The id of the rule to stand next to.")
    before = serializers.BooleanField(default=False)


class Table(RulesetApiView):
    table: type[Any]
    shown_as: type[serializers.ModelSerializer[Any]]
    noun: str

    def rows(self) -> QuerySet[Any]:
        rows: QuerySet[Any] = self.table._default_manager.filter(ruleset=self.ruleset)
        if self.table is Rule:
            return rows.order_by(*Rule.FIRING_ORDER)
        return rows.prefetch_related("members") if self.table is FactBinding else rows

    def row(self, pk: int) -> Any:
        return one(self.rows().filter(pk=pk), f"{self.noun} with the id {pk} in this ruleset")

    def show(self, pk: int, status: int = 200) -> Response:
        return Response(self.shown_as(self.row(pk)).data, status)


class Rows(Table):
    def get(self, request: Request, slug: str) -> Response:
        return self.page(self.rows(), self.shown_as)

    def post(self, request: Request, slug: str) -> Response:
        ruleset, text = self.ruleset, self.valid(NewDeclaration)["text"]
        with transaction.atomic():
            row = drafts.add(ruleset, text, self.user)
            if not isinstance(row, self.table):
                raise Refused(f"This text declares {row.label}, which does not belong at this address.")
        return self.show(row.pk, 201)


class OneRow(Table):
    changed_by: type[Form]

    def get(self, request: Request, slug: str, pk: int) -> Response:
        return self.show(pk)

    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """The text is set first, and then the other fields in it."""
        row, given = self.row(pk), self.valid(self.changed_by)
        revision = given.pop("revision", None)
        with transaction.atomic():
            if "text" in given:
                drafts.save(row, given.pop("text"), self.user, revision)
                revision = None
            if given:
                drafts.edit(row, self.user, revision, **given)
        return self.show(pk)

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """The history can restore it."""
        drafts.delete(self.row(pk), self.user, self.query(Seen).get("revision"))
        return Response(status=204)


def _views(
    table: type[Declaration], shape: type[serializers.ModelSerializer[Any]], change: type[Form], noun: str
) -> tuple[Any, Any]:
    """The view of the list and the view of one row."""

    def described(summary: str, **more: Any) -> Any:
        return extend_schema(summary=summary, tags=[f"{noun.capitalize()}s"], **more)

    about = {"table": table, "shown_as": shape, "noun": noun}
    rows = extend_schema_view(
        get=described(f"List the draft's {noun}s", responses=shape(many=True)),
        post=described(f"Add a {noun}", request=NewDeclaration, responses={201: shape}),
    )(type("Rows", (Rows,), about))
    one_row = extend_schema_view(
        get=described(f"Read a {noun}", responses=shape),
        patch=described(f"Change a {noun}", request=change, responses=shape),
        delete=described(f"Delete a {noun}", parameters=[Seen], responses={204: None}),
    )(type("OneRow", (OneRow,), about | {"changed_by": change}))
    return rows, one_row


Rules, OneRule = _views(Rule, RuleShape, RuleChange, "rule")
Facts, OneFact = _views(FactBinding, FactShape, FactTypeChange, "fact type")
Others, OneOther = _views(OtherDeclaration, OtherShape, DeclarationChange, "declaration")


class Duplicate(Table):
    table, shown_as, noun = Rule, RuleShape, "rule"

    @extend_schema(summary="Duplicate a rule", request=None, responses={201: RuleShape}, tags=["Rules"])
    def post(self, request: Request, slug: str, pk: int) -> Response:
        return self.show(drafts.duplicate(self.row(pk), self.user).pk, 201)


class Reorder(Table):
    table, shown_as, noun = Rule, RuleShape, "rule"

    @extend_schema(summary="Move a rule", request=Move, responses=RuleShape, tags=["Rules"])
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Puts it next to another in firing order, for which it takes that rule's priority."""
        rule, given = self.row(pk), self.valid(Move)
        drafts.move(rule, self.row(given["neighbour"]), self.user, before=given["before"])
        return self.show(pk)


class OneMember(Table):
    table, shown_as, noun = FactBinding, FactShape, "fact type"

    @extend_schema(
        summary="Set a member's SideEffects", request=MemberSetting, responses=FactShape, tags=["Fact types"]
    )
    def patch(self, request: Request, slug: str, pk: int, name: str) -> Response:
        member = one(self.row(pk).members.filter(name=name), f"member {name}")
        drafts.edit_member(member, self.user, **self.valid(MemberSetting))
        return self.show(pk)
