"""The compiled network, rule by rule."""

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from composer.api.base import RulesetApiView
from composer.api.fields import Form
from composer.api.rulesets import Which, chosen_program
from composer.api.schema import shape
from engine.analysis.outline import Node, outline_of


class RuleInNetwork(Form):
    name = serializers.CharField()
    join_order = serializers.ListField(child=serializers.CharField(), help_text="Its bindings.")
    feeds = serializers.DictField(
        child=serializers.CharField(), help_text="The rules that it can make fire, each with through what."
    )
    nodes = serializers.SerializerMethodField(help_text="Its types, tests and joins, and itself.")
    links = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="From and to, as places in `nodes`.",
    )

    @extend_schema_field({"type": "array", "items": shape(Node)})
    def get_nodes(self, rule: dict[str, object]) -> object:
        return rule["nodes"]


class Network(RulesetApiView):
    @extend_schema(
        summary="Describe the network",
        parameters=[Which],
        responses=RuleInNetwork(many=True),
        tags=["Monitoring"],
    )
    def get(self, request: Request, slug: str) -> Response:
        """The enabled rules, in firing order."""
        outline, rules = outline_of(chosen_program(self)), []
        for rule in self.paginate_queryset(outline.rules) or ():
            graph = outline.network([rule])
            places = {node: place for place, node in enumerate(graph.nodes)}
            rules.append(
                {
                    "name": rule.name,
                    "join_order": outline.join_order(rule),
                    "feeds": outline.fed_by(rule),
                    "nodes": graph.nodes,
                    "links": [(places[source], places[target]) for source, target in graph.links],
                }
            )
        return self.get_paginated_response(RuleInNetwork(rules, many=True).data)
