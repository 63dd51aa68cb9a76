"""The input of a ruleset as a JSON Schema."""

from collections.abc import Iterator
from typing import Any

from engine.facts.convert import plain
from engine.language.program import Program
from engine.language.types import FactType, Kind, ListOf, Member, Scalar
from engine.translator.effects import Effects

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
    describer = _Describer(program)
    facts = describer.object_of(program.values) | {"additionalProperties": False}
    facts["properties"] |= {
        each.name: _one_or_many(each) for each in input_types(program) if each.kind is not Kind.XML
    }
    definitions = {each.name: describer.object_of(each) for each in program.types.values() if _is_json(each)}
    heading = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": program.title or "Facts"}
    if roots := [each.path or f"/{each.name}" for each in input_types(program) if each.kind is Kind.XML]:
        document = {
            "type": "string",
            "contentMediaType": "application/xml",
            "description": f"An XML document with {' or '.join(roots)}.",
        }
        facts = {"anyOf": [facts, {"type": "array", "items": {"anyOf": [facts, document]}}]}
    return heading | facts | ({"$defs": definitions} if definitions else {})


def input_types(program: Program) -> Iterator[FactType]:
    return (each for each in program.types.values() if each.parent is None and each.rows is None)


def _is_json(fact_type: FactType) -> bool:
    return fact_type.kind is not Kind.XML and fact_type.rows is None


def _one_or_many(fact_type: FactType) -> Schema:
    one = {"$ref": f"#/$defs/{fact_type.name}"}
    return {"anyOf": [one, {"type": "array", "items": one}]}


class _Describer:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._effects = Effects(program, hosted=False)

    def object_of(self, owner: FactType) -> Schema:
        schema: Schema = {"type": "object", "properties": {}}
        for member in owner.members.values():
            required = self._effects.is_required(owner.lineage, self._effects.slot(owner, member), member)
            _place(schema, _key(owner, member), _of_member(member, required), required)
        for nested in self._program.types.values():
            if nested.parent in owner.lineage:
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
    return schema if member.default is None else schema | {"default": plain(member.default)}


def _place(schema: Schema, path: str, inner: Schema, required: bool) -> None:
    key, dotted, rest = path.partition(".")
    if required and key not in schema.setdefault("required", []):
        schema["required"].append(key)
    placed = schema.setdefault("properties", {}).setdefault(key, {"type": "object"} if dotted else inner)
    if dotted:
        _place(placed, rest, inner, required)
