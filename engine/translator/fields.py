"""Code that reads one member from an element or an object."""

from engine.executor.memory import Field
from engine.facts.objects import ObjectField
from engine.language.types import ListOf, Scalar
from engine.translator.source import SMALL_INTEGER, Source

_SMALL = f"type(x) is int and -{SMALL_INTEGER} < x < {SMALL_INTEGER}"
# When `x` needs no conversion. Anything else, or anything larger, is left to the member's converter.
READY: dict[Scalar | ListOf, str] = {
    Scalar.TEXT: "type(x) is str",
    Scalar.BOOLEAN: "type(x) is bool",
    Scalar.INTEGER: _SMALL,
    Scalar.DECIMAL: _SMALL,
}


def write_read(source: Source, field: Field, data: str) -> None:
    """Leaves the value in `x`."""
    if not isinstance(field, ObjectField) or field.member.type not in READY:
        source.line(f"x = {source.constant(field.read)}({data})")
        return
    source.line(f"try: x = {source.constant(field.get)}({data})")
    source.line(f"except Exception as error: {source.constant(field.excuse)}(error); x = None")
    source.unless([READY[field.member.type]], f"x = {source.constant(field.converted)}(x)")
