"""Members' values, from a form or a spreadsheet, as the JSON and XML that a calling program would send."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from lxml import etree
from msgspec import Struct

from engine.errors import InputError
from engine.facts.convert import Unfit, plain
from engine.facts.files import Input
from engine.facts.json_facts import KeyPath, Keys
from engine.facts.xml import XmlMember, XmlSelector
from engine.facts.xml_names import member_names
from engine.facts.xml_paths import Element
from engine.language.types import FactType, Kind


class Record(Struct):
    """One fact: engine values by member name, none of them null, and the facts inside it."""

    type: FactType
    values: dict[str, object]
    inner: list[Record] = []


class Assembler:
    def __init__(self, namespaces: Mapping[str, str]) -> None:
        self._namespaces = dict(namespaces)
        self._key_path = cache(_key_path)
        self._selector = cache(lambda fact_type: XmlSelector(fact_type, namespaces))
        self._writer = cache(
            lambda owner, name: XmlMember(owner.members[name], namespaces, member_names(owner))
        )

    def inputs(self, values: Record, records: Sequence[Record]) -> list[Input]:
        facts = self._as_json(values)
        roots: list[Element] = []
        # A type that selects a root comes before those that select below it.
        for record in sorted(records, key=lambda record: (record.type.path or "").count("/")):
            try:
                if record.type.kind is Kind.XML:
                    self._fill(self._top_element(record.type, roots), record)
                else:
                    facts.setdefault(record.type.name, []).append(self._as_json(record))
            except Unfit as cause:
                raise InputError(f"{record.type} cannot be made from its members alone: {cause}.") from None
        if self._namespaces:
            for root in roots:
                # Or each element would declare its own prefix.
                etree.cleanup_namespaces(root, top_nsmap=self._namespaces)
        return [*([facts] if facts else []), *(root.getroottree() for root in roots)]

    def _as_json(self, record: Record) -> dict[str, Any]:
        data: dict[str, Any] = {}
        owner = record.type
        for name, value in record.values.items():
            if path := owner.members[name].path:
                holder, key = self._key_path(owner, path, name).locate(data, create=True)
                holder[key] = plain(value)
            else:
                data[name] = plain(value)
        for inner in record.inner:
            self._key_path(owner, inner.type.path, inner.type.name).append(data, self._as_json(inner))
        return data

    def _top_element(self, fact_type: FactType, roots: list[Element]) -> Element:
        """A type that selects below a root shares the document that has that root."""
        selector = self._selector(fact_type)
        made = selector.create(None)
        root = made.getroottree().getroot()
        if made is not root and str(fact_type.path).startswith("/"):
            for shared in roots:
                if shared.tag == root.tag:
                    return selector.create(shared)
        roots.append(root)
        return made

    def _fill(self, element: Element, record: Record) -> None:
        for name, value in record.values.items():
            self._writer(record.type, name).write(element, value)
        for inner in record.inner:
            self._fill(self._selector(inner.type).create(element), inner)


def _key_path(owner: FactType, path: str | None, name: str) -> KeyPath:
    """A mapping that stands in for an object has its members' names as keys."""
    keys = Keys([member.path or member.name for member in owner.members.values()])
    return KeyPath(path if path and owner.kind is Kind.JSON else name, keys)
