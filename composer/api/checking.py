"""Checking a text without saving it."""

from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework.request import Request
from rest_framework.response import Response

from composer.access import Can
from composer.api.base import RulesetApiView
from composer.api.errors import MOST_PROBLEMS, Problem, of_rule_text
from composer.api.fields import Form, RuleText
from composer.api.schema import shape
from composer.findings.services import findings_in
from composer.flows.findings import findings_of
from composer.services.formats import format_of
from engine.flows.checker import check_flow
from engine.language.splitting import normalize


class TextToCheck(Form):
    source = RuleText(allow_blank=True, help_text="A whole text, as the draft would have it.")  # type: ignore[assignment]


class Checked(Struct):
    """`problems` would keep it from being published. `warnings` are looked for only if there are none."""

    problems: list[Problem]
    warnings: list[Problem]


class Check(RulesetApiView):
    writes = Can.VIEW

    @extend_schema(
        summary="Check a text for this ruleset",
        request=TextToCheck,
        responses=shape(Checked),
        tags=["Checker"],
    )
    def post(self, request: Request, slug: str) -> Response:
        """Nothing is saved."""
        format, text = format_of(self.ruleset), normalize(self.valid(TextToCheck)["source"])
        format.stored(text)
        problems = list(map(of_rule_text, format.problems_in(text)[:MOST_PROBLEMS]))
        return Response(Checked(problems, [] if problems else self._warnings(text)[:MOST_PROBLEMS]))

    def _warnings(self, text: str) -> list[Problem]:
        if not self.ruleset.is_flow:
            found = (each for each in findings_in(text) if each.severity == "warning")
            return [Problem(each.message, "source", each.line) for each in found]
        flow = check_flow(text)
        # The others would tell a limited token which rulesets there are.
        return list(map(of_rule_text, flow.findings if self.slugs else findings_of(flow)))
