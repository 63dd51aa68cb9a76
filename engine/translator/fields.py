"""Code that reads or assigns one member in the mapping, element or object that a fact stands for."""

from engine.executor.memory import Field
from engine.facts.json_facts import JsonField
from engine.facts.objects import ObjectField
from engine.language.types import ListOf, Member, Scalar
from engine.translator.source import SMALL_INTEGER, Source

_SMALL = f"type(x) is int and -{SMALL_INTEGER} < x < {SMALL_INTEGER}"
# When `x` needs no conversion. Anything else, or anything larger, is left to the member's converter.
READY: dict[Scalar | ListOf, str] = {
    Scalar.TEXT: "type(x) is str",
    Scalar.BOOLEAN: "type(x) is bool",
    Scalar.INTEGER: _SMALL,
    Scalar.DECIMAL: _SMALL,
}


def holds_dates(member: Member) -> bool:
    item = member.type.item if isinstance(member.type, ListOf) else member.type
    return item in (Scalar.DATE, Scalar.DATETIME)


def as_plain(member: Member, code: str) -> str:
    if holds_dates(member):
        return f"plain({code})"
    return f"(None if {code} is None else list({code}))" if isinstance(member.type, ListOf) else code


def write_assignment(source: Source, field: Field) -> None:
    """Puts `new` in the data of `f`."""
    line, constant = source.line, source.constant
    if isinstance(field, JsonField) and field.key and not field.required:
        line(f"if f.exact: f.data[{constant(field.key)}] = {as_plain(field.member, 'new')}")
        line(f"else: {constant(field.write)}(f.data, new)")
    elif isinstance(field, ObjectField) and field.attribute and field.member.type in READY:
        line(f"try: setattr(f.data, {constant(field.attribute)}, new)")
        line(f"except Exception as error: raise {constant(field.refusal)}(error)")
    else:
        line(f"{constant(field.write)}(f.data, new)")


def write_read(source: Source, field: Field, data: str) -> None:
    """Leaves the value in `x`."""
    if not isinstance(field, ObjectField) or field.member.type not in READY:
        source.line(f"x = {source.constant(field.read)}({data})")
        return
    name, get = source.constant(field.attribute), source.constant(field.get)
    source.line(f"try: x = getattr({data}, {name})" if field.attribute else f"try: x = {get}({data})")
    source.line(f"except Exception as error: {source.constant(field.excuse)}(error); x = None")
    source.unless([READY[field.member.type]], f"x = {source.constant(field.converted)}(x)")
