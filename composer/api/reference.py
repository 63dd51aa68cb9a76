"""The OpenAPI schema: as JSON for programs, and as a page for people."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request as ApiRequest
from rest_framework.response import Response

from composer import access
from composer.api.base import ApiView

type Schema = dict[str, Any]

FIRST_SECTIONS = ("Running", "Recorded runs", "Rulesets", "Versions", "Rules", "Fact types", "Declarations")


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    required: bool
    description: str
    inner: list[Field]


def openapi() -> Schema:
    generator: Any = SchemaGenerator
    schema: Schema = generator().get_schema(public=True)
    return schema


class OpenApi(ApiView):
    scoped = True

    @extend_schema(exclude=True)
    def get(self, request: ApiRequest) -> Response:
        return Response(openapi())


def page(request: access.Request) -> HttpResponse:
    access.require(request.user, access.Can.VIEW)
    schema = openapi()
    reader = _Reader(schema["components"]["schemas"])
    sections = defaultdict[str, list[Schema]](list, {title: [] for title in FIRST_SECTIONS})
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            sections[operation["tags"][0]].append(
                operation | {"path": path, "method": method, **reader.parts(operation)}
            )
    context = {"sections": dict(sections), "error": reader.fields({"$ref": "/Error"})}
    return render(request, "api/docs.html", context)


class _Reader:
    def __init__(self, components: dict[str, Schema]) -> None:
        self._components = components

    def parts(self, operation: Schema) -> dict[str, Any]:
        parameters = [
            Field(
                each["name"],
                f"{self._type(each['schema'])}, in the {each['in']}",
                each.get("required", False),
                each.get("description", ""),
                [],
            )
            for each in operation.get("parameters", ())
            if each["in"] != "path"
        ]
        answers = {status: answer for status, answer in operation["responses"].items() if status < "400"}
        bodies = [("Body", operation["requestBody"])] if "requestBody" in operation else []
        bodies += [(f"Answer {status}", answer) for status, answer in answers.items()]
        return {"inputs": parameters, "bodies": [(title, *self._body(body)) for title, body in bodies]}

    def _body(self, body: Schema) -> tuple[str, list[Field]]:
        content = body.get("content", {})
        first: Schema = next(iter(content.values()), {})
        return ", ".join(content) or "no content", self.fields(first.get("schema", {}))

    def fields(self, schema: Schema, above: tuple[Schema, ...] = ()) -> list[Field]:
        """`above` ends a shape that holds its own kind."""
        return [
            Field(
                name,
                self._type(inner),
                name in each.get("required", ()),
                inner.get("description", ""),
                self.fields(inner, (*above, each)),
            )
            for each in self._objects(schema)
            if each not in above
            for name, inner in each.get("properties", {}).items()
        ]

    def _objects(self, schema: Schema) -> Iterator[Schema]:
        for each in self._choices(schema):
            yield from self._objects(each["items"]) if each.get("items") else [each]

    def _choices(self, schema: Schema) -> Iterator[Schema]:
        if "$ref" in schema:
            yield from self._choices(self._components[schema["$ref"].rpartition("/")[2]])
        elif options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
            for option in options:
                yield from self._choices(option)
        else:
            yield schema

    def _type(self, schema: Schema) -> str:
        names: list[str] = []
        for each in self._choices(schema):
            kinds = each.get("type", "any")
            if "enum" in each:
                names += map(str, each["enum"])
            elif each.get("format") == "binary":
                names.append("file")
            elif each.get("items"):
                names.append(f"list of {self._type(each['items'])}")
            else:
                names += kinds if isinstance(kinds, list) else [kinds]
        return " | ".join(dict.fromkeys(names))
