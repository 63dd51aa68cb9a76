"""What a filled-in sheet gives to a run."""

from collections.abc import Callable
from functools import partial

from lxml import etree

from engine.facts.assembling import Assembler, Record
from engine.facts.files import Input, dump_json
from engine.facts.xml import Document, copy_document, document_text
from engine.facts.xml_paths import Element
from tracking.tryit.sheet import Card, Group, Sheet


def inputs_of(sheet: Sheet) -> list[Input]:
    """A cell that does not fit gets an error, and is left out."""
    return Assembler(sheet.needs.namespaces).inputs(_record(sheet.values), _records(sheet.groups))


def as_text(inputs: list[Input]) -> str:
    return "\n".join(dump_json(each, 2) if isinstance(each, dict) else _indented(each) for each in inputs)


def _indented(document: Document | Element) -> str:
    etree.indent(document := copy_document(document))
    return document_text(document)


def answers_of(sheet: Sheet) -> dict[str, Callable[..., object]]:
    """Stand-ins for the host's functions, each with one answer whatever it is asked."""
    given = {cell.member.name: cell.value() for cell in sheet.answers}
    return {name: partial(_answer, value) for name, value in given.items() if value is not None}


def _answer(value: object, *arguments: object) -> object:
    """Not a lambda, since a run may be sent to another process."""
    return value


def _records(groups: list[Group]) -> list[Record]:
    return [_record(card) for group in groups for card in group.cards]


def _record(card: Card) -> Record:
    values = {cell.member.name: value for cell in card.cells if (value := cell.value()) is not None}
    return Record(card.type, values, _records(card.groups))
