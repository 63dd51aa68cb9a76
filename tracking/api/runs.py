"""Recorded runs, their traces and their explanations, masked as on the pages."""

from datetime import datetime
from functools import cached_property
from typing import Any

from django.http import Http404, HttpResponse
from drf_spectacular.utils import extend_schema
from msgspec import UNSET, Struct, UnsetType
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from composer.api.base import LARGEST_PAGE, PAGE_SIZE, ApiView, one
from composer.api.errors import ApiError
from composer.api.fields import Form, Moment, VersionChoice
from composer.api.schema import shape
from composer.models import Ruleset
from engine.analysis.history import History
from engine.analysis.reasons import WhyNot
from engine.analysis.stepper import FactChange, agenda_after, memory_after, overall_changes
from engine.analysis.table_rows import subjects
from engine.analysis.why import Why, why
from engine.analysis.why_not import why_not
from engine.errors import did_you_mean
from engine.facts.xml import document_text
from engine.tracing.events import VALUES, Level
from tracking.inspection import Inspection
from tracking.models import Outcome, Run
from tracking.search import ANY_ERROR, Criteria, cursor_after, find_runs, position_of
from tracking.views.export import as_classic_text, exported

TAG = ["Recorded runs"]
LEVELS = {level.name.lower(): level for level in Level if level}


class RunSummary(Struct):
    """`version` is null for a run of the draft."""

    id: int
    ruleset: str
    version: int | None
    outcome: str
    started_at: datetime
    caller: str
    correlation_id: str
    microseconds: int
    firings: int


class RunDetail(RunSummary):
    """A run that ended well has its result's keys, and any other its `error`."""

    masked: bool
    clock: datetime
    inputs: list[dict[str, Any] | str]
    error: str | UnsetType = UNSET
    values: dict[str, Any] | UnsetType = UNSET
    facts: dict[str, Any] | UnsetType = UNSET
    retracted: dict[str, Any] | UnsetType = UNSET
    documents: list[str] | UnsetType = UNSET
    calls: list[dict[str, Any]] | UnsetType = UNSET
    fired: list[str] | UnsetType = UNSET
    halted: bool | UnsetType = UNSET


class RunPage(Struct):
    next: str | None
    results: list[RunSummary]


class Step(Struct):
    """Working memory and the agenda after a firing. A match is a rule's name and its facts' numbers."""

    step: int
    steps: int
    rule: str | None
    fact_count: int
    facts: list[FactChange]
    waiting: list[tuple[str, tuple[int, ...]]]
    removed: list[tuple[str, tuple[int, ...]]]


class RunChanges(Struct):
    fact_count: int
    facts: list[FactChange]


class RunSearch(Form):
    ruleset = serializers.SlugField(required=False)
    version = VersionChoice(help_text="A number or `draft`. It needs `ruleset`.")
    outcome = serializers.ChoiceField([*Outcome.values, ANY_ERROR], required=False)
    rule = serializers.CharField(required=False, help_text="The name of a rule that fired.")
    correlation_id = serializers.CharField(required=False)
    since = Moment()
    until = Moment()
    page_size = serializers.IntegerField(min_value=1, max_value=LARGEST_PAGE, default=PAGE_SIZE)
    cursor = serializers.RegexField(r"^[0-9]{1,17}\.[0-9]{1,18}$", required=False, help_text="As in `next`.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "version" in attrs and "ruleset" not in attrs:
            raise serializers.ValidationError({"version": "Name the ruleset too."})
        return attrs


class Detail(Form):
    level = serializers.ChoiceField(
        list(LEVELS), required=False, help_text="What was not recorded is replayed."
    )


class Window(Form):
    offset = serializers.IntegerField(
        min_value=0, default=0, help_text=f"At most {LARGEST_PAGE} facts follow."
    )


class Subject(Form):
    fact = serializers.IntegerField(default=VALUES, help_text="A fact's number. Leave it out for a VALUE.")
    member = serializers.CharField(
        default="", help_text="A member or VALUE. Leave it out for the fact itself."
    )
    step = serializers.IntegerField(
        min_value=0, required=False, help_text="As it was after this many firings."
    )


class Unfired(Form):
    rule = serializers.CharField(trim_whitespace=False)
    fact = serializers.IntegerField(default=VALUES, help_text="A fact's number, to ask about that one alone.")


def _summary(run: Run) -> tuple[Any, ...]:
    about = run.outcome, run.started_at, run.caller, run.correlation_id, run.microseconds, run.firings
    return run.pk, run.ruleset.slug, run.version, *about


class RunList(ApiView):
    scoped = True

    @extend_schema(
        summary="List runs, newest first", parameters=[RunSearch], responses=shape(RunPage), tags=TAG
    )
    def get(self, request: Request) -> Response:
        wanted = self.query(RunSearch)
        size, cursor = wanted.pop("page_size"), wanted.pop("cursor", None)
        if slug := wanted.get("ruleset"):
            self.require_ruleset(slug)
            wanted["ruleset"] = one(Ruleset.objects.filter(slug=slug), f"ruleset {slug}")
        after = position_of(*map(int, cursor.split("."))) if cursor else None
        runs = find_runs(Criteria(**wanted, slugs=self.slugs), size + 1, after)
        following = None
        if len(runs) > size:
            cursor = "{}.{}".format(*cursor_after(runs[size - 1]))
            following = replace_query_param(request.build_absolute_uri(), "cursor", cursor)
        return Response(RunPage(following, [RunSummary(*_summary(run)) for run in runs[:size]]))


class RunApiView(ApiView):
    scoped = True

    @cached_property
    def inspection(self) -> Inspection:
        runs = Run.objects.select_related("ruleset__live", "source", "record").filter(pk=self.kwargs["pk"])
        run = one(runs, f"run {self.kwargs['pk']}")
        self.require_ruleset(run.ruleset.slug)
        return Inspection(run, self.user)

    def history(self, level: Level) -> Any:
        history = self.inspection.history(level)
        if history.level == Level.OUTCOME:
            raise ApiError(409, "not_replayable", self.inspection.replay_error)
        return history

    def window(self) -> slice:
        offset = self.query(Window)["offset"]
        return slice(offset, offset + LARGEST_PAGE)


class OneRun(RunApiView):
    @extend_schema(summary="Read a run", responses=shape(RunDetail), tags=TAG)
    def get(self, request: Request, pk: int) -> Response:
        """SENSITIVE values are masked for a caller who may not see them, here and in all that follows."""
        seen = self.inspection
        inputs = [given if isinstance(given, dict) else document_text(given) for given in seen.inputs]
        ending = seen.result or {"error": seen.error}
        return Response(RunDetail(*_summary(seen.run), bool(seen.mask), seen.clock, inputs, **ending))  # type: ignore[call-arg]


class Trace(RunApiView):
    @extend_schema(summary="Export a run with its events", parameters=[Detail], responses=dict, tags=TAG)
    def get(self, request: Request, pk: int) -> Response:
        return Response(exported(self.inspection, LEVELS.get(self.query(Detail).get("level", ""))))


class TraceText(RunApiView):
    @extend_schema(summary="Export the trace as text", responses={(200, "text/plain"): str}, tags=TAG)
    def get(self, request: Request, pk: int) -> HttpResponse:
        return HttpResponse(as_classic_text(self.inspection), "text/plain; charset=utf-8")


class Changes(RunApiView):
    @extend_schema(
        summary="List what a run changed", parameters=[Window], responses=shape(RunChanges), tags=TAG
    )
    def get(self, request: Request, pk: int) -> Response:
        """Each fact with its number, and its members before and after."""
        facts = overall_changes(self.history(Level.FIRINGS))
        return Response(RunChanges(len(facts), facts[self.window()]))


class OneStep(RunApiView):
    @extend_schema(
        summary="Read the state after a firing", parameters=[Window], responses=shape(Step), tags=TAG
    )
    def get(self, request: Request, pk: int, step: int) -> Response:
        """Step 0 is before the first firing."""
        history = self.history(Level.AGENDA)
        if step > history.steps:
            raise Http404(f"The last step of this run is {history.steps}.")
        facts, agenda = memory_after(history, step), agenda_after(history, step)
        rule = history.firings[step - 1].rule if step else None
        matches = agenda.waiting[:LARGEST_PAGE], agenda.removed[:LARGEST_PAGE]
        return Response(Step(step, history.steps, rule, len(facts), facts[self.window()], *matches))


def _require_fact(history: History, fact: int) -> None:
    if fact not in history.lives:
        raise Http404(f"This run has no fact {fact}.")


class ExplainWhy(RunApiView):
    @extend_schema(summary="Explain a value or a fact", parameters=[Subject], responses=shape(Why), tags=TAG)
    def get(self, request: Request, pk: int) -> Response:
        history, subject = self.history(Level.FIRINGS), self.query(Subject)
        fact, member = subject["fact"], subject["member"]
        _require_fact(history, fact)
        members = history.lives[fact].type.members
        if (member or fact == VALUES) and member not in members:
            raise Http404(f"There is no such member or VALUE.{did_you_mean(member, members)}")
        step = min(subject.get("step", history.steps), history.steps)
        return Response(why(history, self.inspection.probe, fact, member, step))


class ExplainWhyNot(RunApiView):
    @extend_schema(
        summary="Explain why a rule did not fire", parameters=[Unfired], responses=shape(WhyNot), tags=TAG
    )
    def get(self, request: Request, pk: int) -> Response:
        seen, asked = self.inspection, self.query(Unfired)
        name, fact = asked["rule"], asked["fact"]
        history = self.history(Level.AGENDA)
        if name not in (known := subjects(history.program)):
            raise Http404(f"This run had no such rule.{did_you_mean(name, known)}")
        _require_fact(history, fact)
        return Response(why_not(history, seen.probe, name, seen.run.failed, fact))
