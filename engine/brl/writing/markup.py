"""Making BRL's elements."""

from lxml import etree

from engine.brl import dotnet
from engine.brl.elements import NAMESPACE
from engine.facts.xml_paths import Element
from engine.language import model as m


class Inexpressible(Exception):
    """Its argument says what BRL has no way to say, in words that follow "it"."""


def element(tag: str, /, *parts: Element | None, text: str | None = None, **attributes: object) -> Element:
    """A part or an attribute that is None is left out."""
    made = etree.Element(f"{{{NAMESPACE}}}{tag}", nsmap={None: NAMESPACE})
    for name, value in attributes.items():
        if value is not None:
            made.set(name.rstrip("_"), str(value).lower() if isinstance(value, bool) else str(value))
    made.extend([part for part in parts if part is not None])
    made.text = text
    return made


def literal_type(node: m.Expression, wanted: str | None) -> str:
    """The wanted type where the literal can have it."""
    match node:
        case m.Text():
            return wanted if wanted in (dotnet.DATETIME, "char") else dotnet.STRING
        case m.Boolean():
            return dotnet.BOOLEAN
    digits = dotnet.spelling(node) or ""
    if wanted in dotnet.NUMBERS and (wanted not in dotnet.WHOLE or "." not in digits):
        return wanted
    return dotnet.DECIMAL if "." in digits or len(digits) > 18 else "long" if len(digits) > 9 else dotnet.INT


def literal(node: m.Expression, wanted: str | None = None) -> Element:
    return element(literal_type(node, wanted), text=dotnet.spelling(node))
