"""What the monitor knows of one ruleset: how it is recorded, and the figures of its runs."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from composer.api.base import RulesetApiView
from composer.api.fields import Form
from engine.tracing.events import Level
from tracking.figures import figures
from tracking.measuring import cacheable_members, measure
from tracking.models import Policy
from tracking.models.policy import LEVELS
from tracking.policies import CHANGE_POLICY, save_policy

TAG = ["Monitoring"]


class Recording(Form):
    level = serializers.ChoiceField([Level(value).name.lower() for value, _ in LEVELS], required=False)
    keep_days = serializers.IntegerField(
        min_value=1,
        max_value=36_500,
        allow_null=True,
        required=False,
        help_text="Older runs are deleted for good. Null keeps every run.",
    )


class Period(Form):
    days = serializers.IntegerField(
        min_value=1, max_value=366, default=7, help_text="1 is today, by the hour."
    )
    drafts = serializers.BooleanField(default=False, help_text="Whether runs of the draft count.")


class Slot(Form):
    start = serializers.DateTimeField()
    runs = serializers.IntegerField()
    errors = serializers.IntegerField()  # type: ignore[assignment]
    p50_microseconds = serializers.IntegerField(source="median", allow_null=True)
    p95_microseconds = serializers.IntegerField(source="slowest", allow_null=True)


class RuleFigures(Form):
    name = serializers.CharField()
    runs = serializers.IntegerField()
    firings = serializers.IntegerField()
    refirings = serializers.IntegerField()


class Figures(Form):
    total = Slot()
    slots = Slot(many=True)
    rules = RuleFigures(many=True)


class Measured(Form):
    name = serializers.CharField()
    instances = serializers.IntegerField()
    selectivity = serializers.FloatField(allow_null=True, help_text="A percentage.")


class CacheableMember(Form):
    fact_id = serializers.IntegerField()
    fact = serializers.CharField(source="fact.name")
    name = serializers.CharField()


class RecordingPolicy(RulesetApiView):
    writes = CHANGE_POLICY

    @extend_schema(summary="Read how runs are recorded", responses=Recording, tags=TAG)
    def get(self, request: Request, slug: str) -> Response:
        return _shown(Policy.of(self.ruleset))

    @extend_schema(summary="Set how runs are recorded", request=Recording, responses=Recording, tags=TAG)
    def patch(self, request: Request, slug: str) -> Response:
        policy, given = Policy.of(self.ruleset), self.valid(Recording)
        if "level" in given:
            policy.level = Level[given["level"].upper()].value
        policy.keep_days = given.get("keep_days", policy.keep_days)
        save_policy(policy, self.user)
        return _shown(policy)


def _shown(policy: Policy) -> Response:
    return Response({"level": Level(policy.level).name.lower(), "keep_days": policy.keep_days})


class Dashboard(RulesetApiView):
    @extend_schema(summary="Count runs, errors and firings", parameters=[Period], responses=Figures, tags=TAG)
    def get(self, request: Request, slug: str) -> Response:
        period = self.query(Period)
        return Response(Figures(figures(self.ruleset, period["days"], period["drafts"])).data)


class Tuning(RulesetApiView):
    @extend_schema(summary="Measure Instances and Selectivity", responses=Measured(many=True), tags=TAG)
    def get(self, request: Request, slug: str) -> Response:
        """For each fact type, over the latest runs."""
        measures = [
            {
                "name": name,
                "instances": each.instances,
                "selectivity": each.selectivity and 100 * each.selectivity,
            }
            for name, each in measure(self.ruleset, self.user).measures().items()
        ]
        return self.page(measures, Measured)


class Cacheable(RulesetApiView):
    @extend_schema(
        summary="List members that could be CACHED", responses=CacheableMember(many=True), tags=TAG
    )
    def get(self, request: Request, slug: str) -> Response:
        """No rule of the draft changes them unseen. A Python object may still change by itself."""
        return self.page([member for member, _ in cacheable_members(self.ruleset)], CacheableMember)
