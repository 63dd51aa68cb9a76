"""A filled-in sheet as the JSON and XML that a calling program would send."""

from collections.abc import Callable
from typing import Any

from composer.explorer.fields import sentence
from engine.errors import InputError
from engine.facts.convert import Unfit, plain
from engine.facts.files import Input, dump_json
from engine.facts.json_facts import KeyPath, Keys
from engine.facts.xml import XmlMember, XmlSelector, document_text
from engine.facts.xml_paths import Element
from engine.language.types import FactType, Kind, Member
from tracking.tryit.sheet import Card, Sheet


def inputs_of(sheet: Sheet) -> list[Input]:
    """A cell that does not fit gets an error, and is left out."""
    facts, roots = _as_json(sheet.values), list[Element]()
    for group in sheet.groups:
        if group.type.kind is not Kind.XML and group.cards:
            facts[group.type.name] = [_as_json(card) for card in group.cards]
    namespaces = sheet.needs.namespaces
    documents = [group for group in sheet.groups if group.type.kind is Kind.XML]
    for group in sorted(documents, key=lambda group: (group.type.path or "").count("/")):
        for card in group.cards:
            _fill(_top_element(card.type, roots, namespaces), card, namespaces)
    return [*([facts] if facts else []), *(root.getroottree() for root in roots)]


def as_text(inputs: list[Input]) -> str:
    return "\n".join(dump_json(each, 2) if isinstance(each, dict) else document_text(each) for each in inputs)


def answers_of(sheet: Sheet) -> dict[str, Callable[..., object]]:
    """Stand-ins for the host's functions, each with one answer whatever it is asked."""
    given = {cell.member.name: cell.value() for cell in sheet.answers}
    return {name: lambda *_, value=value: value for name, value in given.items() if value is not None}


def _as_json(card: Card) -> dict[str, Any]:
    def path_to(declared: Member | FactType) -> KeyPath:
        return KeyPath((card.type.kind is Kind.JSON and declared.path) or declared.name, keys)

    data: dict[str, Any] = {}
    keys = Keys([member.path or name for name, member in card.type.members.items()])
    for cell in card.cells:
        if (value := cell.value()) is not None:
            try:
                holder, key = path_to(cell.member).locate(data, create=True)
                holder[key] = plain(value)
            except Unfit as cause:
                cell.error = sentence(cause)
    for group in card.groups:
        for inner in group.cards:
            try:
                path_to(group.type).append(data, _as_json(inner))
            except Unfit as cause:
                raise _cannot_make(group.type, cause) from None
    return data


def _top_element(fact_type: FactType, roots: list[Element], namespaces: dict[str, str]) -> Element:
    """A type that selects below a root shares the document that has that root."""
    made = _create(fact_type, None, namespaces)
    root = made.getroottree().getroot()
    shared = next((other for other in roots if other.tag == root.tag), None)
    if made is not root and shared is not None and str(fact_type.path).startswith("/"):
        return _create(fact_type, shared, namespaces)
    roots.append(root)
    return made


def _fill(element: Element, card: Card, namespaces: dict[str, str]) -> None:
    for cell in card.cells:
        if (value := cell.value()) is not None:
            try:
                XmlMember(cell.member, namespaces, card.type.members).write(element, value)
            except Unfit as cause:
                cell.error = sentence(cause)
    for group in card.groups:
        for inner in group.cards:
            _fill(_create(group.type, element, namespaces), inner, namespaces)


def _create(fact_type: FactType, parent: Element | None, namespaces: dict[str, str]) -> Element:
    try:
        return XmlSelector(fact_type, namespaces).create(parent)
    except Unfit as cause:
        raise _cannot_make(fact_type, cause) from None


def _cannot_make(fact_type: FactType, cause: Unfit) -> InputError:
    return InputError(f"The form cannot make {fact_type.name}: {cause}. Paste or upload the facts instead.")
