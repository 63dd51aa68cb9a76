"""Shapes from XML Schemas. Nothing is fetched: a schema that another imports must be given with it."""

import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from xmlschema import XMLSchema11
from xmlschema.validators import XsdElement, XsdGroup

from composer.explorer.samples.instances import key_of
from composer.explorer.samples.schema_size import XSD, trim
from composer.explorer.samples.shapes import Samples, Shape
from engine.errors import InputError
from engine.facts.xml_paths import Element
from engine.facts.xml_threads import copied
from engine.language.types import Scalar

# Types that refer to each other describe far more paths than their text is long.
MAX_ELEMENTS = 5000

_SCALARS = {
    "integer": Scalar.INTEGER,
    "decimal": Scalar.DECIMAL,
    "float": Scalar.DECIMAL,
    "double": Scalar.DECIMAL,
    "boolean": Scalar.BOOLEAN,
    "date": Scalar.DATE,
    "dateTime": Scalar.DATETIME,
}


def add_schemas(samples: Samples, roots: Sequence[Element]) -> None:
    for root in roots:
        samples.prefixes |= {namespace: prefix for prefix, namespace in root.nsmap.items() if prefix}
    schema = _build(roots)
    if errors := schema.maps.all_errors:
        samples.notes.append(
            f"Part of the schema could not be read ({errors[0].message}), so some members are missing or "
            "proposed as text. If it includes or imports other schemas, give them together with it."
        )
    declared = [element for element in schema.maps.elements.values() if not element.name.startswith(XSD)]
    referred = {
        particle.name
        for element in declared
        for particle in _used_by(element)
        if particle.name != element.name
    }
    documents = [element for element in declared if element.name not in referred] or declared
    if not documents:
        raise InputError("this schema declares no top-level element, so it describes no document")
    waiting = deque(
        (samples.xml.child(key_of(element.name)), element, frozenset[Any]()) for element in documents
    )
    for _ in range(MAX_ELEMENTS):
        if not waiting:
            return
        shape, element, above = waiting.popleft()
        if element.type in above:
            shape.obstacle = "it holds itself, without end"
        else:
            inside = above | {element.type}
            waiting += [(child, inner, inside) for child, inner in _describe(shape, element)]
    for shape, _, _ in waiting:
        shape.obstacle = f"only the first {MAX_ELEMENTS:,} elements of a schema are read"


def _build(roots: Sequence[Element]) -> Any:
    sources: list[Any] = [copied(root) for root in roots]
    for source in sources:
        for reference in list(source.iterchildren(f"{XSD}include", f"{XSD}redefine", f"{XSD}override")):
            source.remove(reference)
        for reference in source.iterchildren(f"{XSD}import"):
            reference.attrib.pop("schemaLocation", None)
    trim(sources)
    try:
        with warnings.catch_warnings(action="ignore"):
            return XMLSchema11(sources, validation="lax", allow="none", use_fallback=False)
    # Going on past a mistake, the library can fail in any way.
    except Exception as error:
        cause = getattr(error, "message", "it has a mistake that an XSD editor would show")
        raise InputError(f"this schema cannot be read: {cause}") from None


def _used_by(element: Any) -> Iterator[Any]:
    """The top-level elements that this one holds, at any depth."""
    waiting, seen = [element.type], set()
    while waiting:
        if (type := waiting.pop()) not in seen:
            seen.add(type)
            for particle, _, _ in _particles(getattr(type, "content", None)):
                if particle.ref is not None:
                    yield particle
                else:
                    waiting.append(particle.type)


def _describe(shape: Shape, element: Any) -> Iterator[tuple[Shape, Any]]:
    """Fills in the element's value and attributes, and yields its children."""
    content = getattr(element.type, "content", element.type)
    if not isinstance(content, XsdGroup):
        shape.types.add(_scalar(content))
    for name, attribute in getattr(element.type, "attributes", {}).items():
        if name and attribute.use != "prohibited":
            child = shape.child(key_of(name, attribute=True))
            child.types.add(_scalar(attribute.type))
            child.optional = attribute.use != "required"
    for particle, repeats, optional in _particles(content):
        key = key_of(particle.name)
        is_new = key not in shape.children
        child = shape.child(key)
        child.repeats |= repeats
        child.optional |= optional or particle.nillable
        if is_new:
            yield child, particle


def _particles(group: Any) -> Iterator[tuple[Any, bool, bool]]:
    """Each element of a content model, whether it may repeat, and whether it may be absent."""
    waiting, seen = [(group, False, False)], set()
    while waiting:
        particle, repeats, optional = waiting.pop()
        if not isinstance(particle, XsdElement | XsdGroup) or id(particle) in seen:
            continue
        seen.add(id(particle))
        repeats |= particle.max_occurs is None or particle.max_occurs > 1
        optional |= particle.min_occurs == 0
        if isinstance(particle, XsdElement):
            if particle.name:
                yield particle, repeats, optional
        else:
            optional |= particle.model == "choice" and len(particle) > 1
            waiting += [(inner, repeats, optional) for inner in reversed(particle)]


def _scalar(type: Any) -> Scalar:
    while type is not None and not type.is_list():
        if (name := type.name or "").startswith(XSD) and (found := _SCALARS.get(name.removeprefix(XSD))):
            return found
        type = type.base_type
    return Scalar.TEXT
