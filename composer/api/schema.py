"""What drf-spectacular needs to describe this API."""

from typing import Any

import msgspec
from drf_spectacular import openapi
from drf_spectacular.authentication import SessionScheme
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiParameter

from composer.api.errors import Error

_shapes: dict[str, type] = {}
_REFERENCE = "#/components/schemas/{name}"


def shape(struct: type) -> dict[str, Any]:
    """Stands for a msgspec Struct where `extend_schema` takes a serializer."""
    _shapes[key := f"{struct.__module__}.{struct.__qualname__}"] = struct
    return {"$ref": key}


def add_shapes(result: dict[str, Any], **others: Any) -> dict[str, Any]:
    """msgspec names the shapes only now, since it lengthens the names that two of them share."""
    references, components = msgspec.json.schema_components(
        _shapes.values(), schema_hook=_anything, ref_template=_REFERENCE
    )
    # A serializer may have the name too.
    names = {name: f"{name}Shape" if name in result["components"]["schemas"] else name for name in components}
    moved = {_REFERENCE.format(name=old): {"$ref": _REFERENCE.format(name=new)} for old, new in names.items()}
    references, components = _rewritten([list(references), components], moved)
    result |= _rewritten(result, dict(zip(_shapes, references, strict=True)))
    result["components"]["schemas"] |= {names[name]: each for name, each in components.items()}
    return result


def _rewritten(part: Any, references: dict[str, dict[str, Any]]) -> Any:
    """With those references replaced, and with decimals as the numbers that they are sent as."""
    if isinstance(part, list):
        return [_rewritten(each, references) for each in part]
    if isinstance(part, dict):
        inner = {key: _rewritten(each, references) for key, each in part.items()}
        if part.get("format") == "decimal":
            inner["type"] = "number"
        return inner | references.get(part.get("$ref", ""), {})
    return part


def _anything(kind: type) -> dict[str, Any]:
    if kind is not object:
        raise NotImplementedError
    return {"description": "Any JSON value."}


_ERROR = {"description": "An error.", "content": {"application/json": {"schema": shape(Error)}}}


class AutoSchema(openapi.AutoSchema):
    def get_operation(self, *arguments: Any, **options: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*arguments, **options)
        if operation:
            operation["responses"]["4XX"] = _ERROR
            if self.path.startswith("/api/flows/") and "executions" not in self.path:
                # These are the views of rulesets over again.
                operation |= {"tags": ["Flows"], "summary": operation["summary"].replace("ruleset", "flow")}
        return operation

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        """A lone `shape` would be read as a table of statuses."""
        given = self.get_response_serializers()
        if isinstance(given, dict) and "$ref" in given:
            return {"200": {"description": "", "content": {"application/json": {"schema": given}}}}
        return super()._get_response_bodies(direction)

    def get_description(self) -> str:  # type: ignore[override]
        """The method's docstring alone: a view's is written for those who read the code."""
        return " ".join((getattr(self.view, self.method.lower()).__doc__ or "").split())

    def get_operation_id(self) -> str:
        words = [part.strip("{}") for part in self.path.split("/")[2:] if part]
        return "_".join([self.method.lower(), *words]).replace("-", "_").replace(".", "_")

    def get_override_parameters(self) -> list[Any]:
        slug = OpenApiParameter("slug", str, OpenApiParameter.PATH, pattern="^[-a-zA-Z0-9_]+$")
        return [slug] if "{slug}" in self.path else []


class SignedInScheme(SessionScheme):  # type: ignore[no-untyped-call]
    target_class = "composer.api.authentication.SignedIn"


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "composer.api.authentication.BearerAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: openapi.AutoSchema) -> dict[str, Any]:
        return {"type": "http", "scheme": "bearer"}
