"""The input of a ruleset as a JSON Schema."""

from typing import Any

from engine.analysis.needs import Needs
from engine.facts.convert import plain
from engine.language.program import Program
from engine.language.types import FactType, Kind, ListOf, Member, Scalar

type Schema = dict[str, Any]

_SCALARS: dict[Scalar, Schema] = {
    Scalar.INTEGER: {"type": "integer"},
    Scalar.DECIMAL: {"type": "number"},
    Scalar.TEXT: {"type": "string"},
    Scalar.BOOLEAN: {"type": "boolean"},
    Scalar.DATE: {"type": "string", "format": "date"},
    Scalar.DATETIME: {"type": "string", "format": "date-time"},
}


def input_schema(program: Program) -> Schema:
    """Of the plain spelling. A run also takes keys in another letter case, and numbers sent as text."""
    needs = Needs(program)
    top = needs.inside(None)
    facts: Schema = _object_of(needs.values, needs) | {"additionalProperties": False}
    facts["properties"] |= {each.name: _one_or_many(each) for each in top if each.kind is not Kind.XML}
    if roots := [each.path or f"/{each.name}" for each in top if each.kind is Kind.XML]:
        about = f"An XML document with {' or '.join(roots)}."
        document = {"type": "string", "contentMediaType": "application/xml", "description": about}
        facts = {"anyOf": [facts, {"type": "array", "items": {"anyOf": [document, facts]}}]}
    heading = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": program.title or "Facts"}
    types = {name: _object_of(each, needs) for name, each in needs.types.items() if each.kind is not Kind.XML}
    return heading | facts | ({"$defs": types} if types else {})


def _one_or_many(fact_type: FactType) -> Schema:
    one = {"$ref": f"#/$defs/{fact_type.name}"}
    return {"anyOf": [one, {"type": "array", "items": one}]}


def _object_of(owner: FactType, needs: Needs) -> Schema:
    schema: Schema = {"type": "object", "properties": {}}
    for member in owner.members.values():
        required = needs.is_required(owner, member)
        _place(schema, _key(owner, member), _of_member(member, required), required)
    for nested in needs.inside(owner):
        _place(schema, _key(owner, nested), _one_or_many(nested), required=False)
    return schema


def _key(owner: FactType, declared: Member | FactType) -> str:
    return declared.path if declared.path and owner.kind is Kind.JSON else declared.name


def _of_member(member: Member, required: bool) -> Schema:
    if isinstance(member.type, ListOf):
        schema: Schema = {"type": "array", "items": _SCALARS[member.type.item]}
    else:
        schema = dict(_SCALARS[member.type])
    if not required:
        schema["type"] = [schema["type"], "null"]
    if (choices := member.choices) and not choices.is_range:
        schema["examples"] = [plain(value) for value in choices.values]
    return schema if member.default is None else schema | {"default": plain(member.default)}


def _place(schema: Schema, path: str, inner: Schema, required: bool) -> None:
    key, dotted, rest = path.partition(".")
    if required and key not in schema.setdefault("required", []):
        schema["required"].append(key)
    placed = schema.setdefault("properties", {}).setdefault(key, {"type": "object"} if dotted else inner)
    if dotted:
        _place(placed, rest, inner, required)
