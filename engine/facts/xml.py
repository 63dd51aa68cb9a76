"""XML documents as facts: parsing, selecting, and reading and writing members."""

import math
import re
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any

from lxml import etree

from engine.errors import InputError
from engine.facts.convert import Unfit, converter, plain, shown
from engine.facts.xml_paths import (
    Element,
    Query,
    Step,
    descend,
    from_root,
    is_element,
    reach,
    remove,
    split_path,
)
from engine.facts.xml_threads import copied, parsed
from engine.language.types import FactType, ListOf, Member, Scalar

type Document = etree._ElementTree[Element]

_NIL = "{http://www.w3.org/2001/XMLSchema-instance}nil"
_LATE_DECLARATION = re.compile(r"\A(\s+)(<\?xml\s[^>]*>)")
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PLACE_IN_MESSAGE = re.compile(r"(, (use|try) XML_PARSE_HUGE.*)?\s*(, line \d+, column \d+)?\Z", re.DOTALL)
# libxml2's own limits, by a word of its messages.
_EXCESSES = {
    "Excessive depth": "elements are nested more than 256 deep",
    "entity amplification": "the DOCTYPE brings in entities, which are not read; write their text in place",
    "Text node too long": "a text is longer than 10 MB",
}
_string_value = Query("string()", {})


def parse_document(data: bytes | str) -> Document:
    """Reads nothing but `data`: no entity, DTD, file or address."""
    encoding = None
    if isinstance(data, str):
        # Pasted text often starts with a blank line, which XML forbids before the declaration.
        text = _LATE_DECLARATION.sub(r"\2\1", data.removeprefix("\ufeff"))
        data, encoding = text.encode(errors="surrogatepass"), "utf-8"
    try:
        tree: Document = parsed(data, encoding).getroottree()
    except etree.XMLSyntaxError as error:
        line, column = error.position
        cause = _PLACE_IN_MESSAGE.sub("", error.msg, count=1)
        fault = next((fault for sign, fault in _EXCESSES.items() if sign in cause), None)
        fault = fault or f"this is not well-formed XML: {cause}"
        raise InputError(f"line {line}, column {column}: {fault}") from None
    if tree.docinfo.doctype:
        _refuse_entities(tree)
    return tree


def _refuse_entities(tree: Document) -> None:
    """Left unresolved, an entity would silently cut a value short."""
    declared = tree.docinfo.internalDTD
    names = [entity.name for entity in declared.iterentities()] if declared is not None else []
    names += [str(entity.text).strip("&;") for entity in tree.iter(etree.Entity)]
    if names:
        raise InputError(
            f"the DOCTYPE brings in the entity {shown(names[0])}, and entities are not read; "
            "write its text in place"
        )


class Expendable(etree._ElementTree):
    """A document that nobody reads after its run, so the run need not copy it."""

    def __init__(self, document: Document) -> None:
        self._setroot(document.getroot())


def copy_document(source: Document | Element) -> Document:
    """An element inside a document becomes the root of the copy."""
    if not etree.iselement(source):
        return copied(source)
    if source.getroottree().getroot() is source:
        return copied(source.getroottree())
    root = copied(source)
    root.tail = None
    return root.getroottree()


def document_text(tree: Document) -> str:
    text = etree.tostring(tree, encoding="unicode")
    # lxml gives None here only when the document had no declaration.
    if (standalone := tree.docinfo.standalone) is None:
        return text
    flag = ' standalone="yes"' if standalone else ""
    return f'<?xml version="{tree.docinfo.xml_version}" encoding="UTF-8"{flag}?>\n{text}'


def place(element: Element) -> str:
    """Such as /Order/Items/Item[2]."""
    steps = []
    for node in (element, *element.iterancestors()):
        parent = node.getparent()
        alike = [node] if parent is None else list(parent.iterchildren(str(node.tag)))
        steps.append(etree.QName(node).localname + (f"[{alike.index(node) + 1}]" if len(alike) > 1 else ""))
    return "/" + "/".join(reversed(steps))


class XmlSelector:
    """Finds the elements that are facts of one type, and makes new ones."""

    def __init__(
        self, fact_type: FactType, namespaces: Mapping[str, str], declared: Collection[str] = ()
    ) -> None:
        self._path = path = fact_type.path
        self._nested = fact_type.parent is not None
        self._head, self._steps = _route(path, fact_type.name, namespaces, declared)
        if self._steps and self._steps[-1].attribute:
            self._head, self._steps = str(path), []
        self._namespaces = namespaces
        self._query = None if path is None else Query(path, namespaces)
        # A top-level path may leave out its first slash, as the default one does.
        self._from_document = None
        if (
            path is not None
            and not self._nested
            and re.match(r"[\w.:*-]+(\Z|[/\[])", path)
            and path[0] != "."
        ):
            self._from_document = Query("/" + path, namespaces)

    def select(self, context: Element) -> list[Element]:
        """`context` is the parent's element for a nested type, and otherwise the root."""
        if self._nested and not self._head:
            return descend(context, self._steps)
        if self._head in ("", "/") and self._steps:
            root = context.getroottree().getroot()
            if (self._head or self._from_document or not self._query) and (
                found := from_root(root, self._steps)
            ):
                return found
            return [] if self._head or not self._query else descend(context, self._steps)
        assert self._query is not None
        if self._from_document and (found := self._from_document.elements(context)):
            return found
        return self._query.elements(context)

    def create(self, parent: Element | None) -> Element:
        steps = self._steps
        if parent is None and steps and self._head in ("", "/"):
            return reach(steps[0].new_root(), steps[1:])
        if parent is not None and (start := _start(parent, self._head, steps, self._namespaces)):
            context, steps = start
            return steps[-1].new_child(reach(context, steps[:-1]))
        raise Unfit(f'the path "{self._path}" does not say where a new element goes')


def _route(
    path: str | None, name: str, namespaces: Mapping[str, str], declared: Collection[str]
) -> tuple[str, list[Step]]:
    """With no path, the name stands for it, in any namespace."""
    return ("", [Step(name, None, declared)]) if path is None else split_path(path, namespaces, declared)


def _start(
    element: Element, head: str, steps: list[Step], namespaces: Mapping[str, str]
) -> tuple[Element, list[Step]] | None:
    """The element that exists already, and the steps to create from it."""
    if head == "/" and steps:
        root = element.getroottree().getroot()
        return (root, steps[1:]) if steps[0].names(root) and steps[1:] else None
    if not steps:
        return None
    if not head:
        return element, steps
    found = Query(head, namespaces)(element)
    return (found[0], steps) if isinstance(found, list) and len(found) == 1 and is_element(found[0]) else None


class XmlMember:
    """One member of an XML fact. It never takes an element whose name another member has `declared`."""

    def __init__(
        self,
        member: Member,
        namespaces: Mapping[str, str],
        declared: Collection[str] = (),
        *,
        first: bool = False,
    ) -> None:
        # An empty element has no text node to assign to, so the element stands in for it.
        self._path = (member.path or member.name).removesuffix("/text()")
        self._namespaces = namespaces
        self._is_list = isinstance(member.type, ListOf)
        item_type = member.type.item if isinstance(member.type, ListOf) else member.type
        self._takes_first = first and not self._is_list
        self._is_text = item_type is Scalar.TEXT
        self._takes_markup = member.path is not None and not self._is_list
        self._convert = converter(item_type)
        written = None if member.path is None else self._path
        self._head, self._steps = _route(written, member.name, namespaces, declared)
        self._query = Query(self._path, namespaces) if self._head or not self._steps else None
        self._attribute = self._steps[-1].key if self._steps and self._steps[-1].attribute else None
        self._is_own = len(self._steps) == 1 and not self._head and not self._is_list
        self.own_attribute = self._attribute if self._is_own else None

    def own_children(self, element: Element) -> list[Element] | None:
        """None unless the member is one value in a child, so that the children's names say where it is."""
        return descend(element, self._steps) if self._is_own and self._attribute is None else None

    def read(self, element: Element) -> object:
        if self.own_attribute:
            key = self._steps[0].key_in(element)
            return key and self._convert(element.get(key))
        found = self._find(element)
        if not isinstance(found, list):
            value = self._convert(_computed_text(found))
            return (value,) if self._is_list and value is not None else value
        if self._is_list:
            items = tuple(item for node in found if (item := self._value(node)) is not None)
            return items if found or self._has_wrapper(element) else None
        if len(found) == 1:
            return self._value(found[0])
        self._refuse_several(found)
        return None

    def write(self, element: Element, value: object) -> None:
        values = value if isinstance(value, tuple) else () if value is None else (value,)
        texts = [_xml_text(item) for item in values]
        nodes = self._find(element)
        if not isinstance(nodes, list):
            raise Unfit(f'the path "{self._path}" computes a value, so nothing can be assigned to it')
        if not self._is_list:
            self._refuse_several(nodes)
        for node, text in zip(nodes, texts, strict=False):
            self._set(node, text)
        for node in nodes[len(texts) :]:
            # An empty element would read back as an empty text or a list item.
            if is_element(node) and (self._is_text or self._is_list) and self._is_leaf_under(node, element):
                remove(node)
            else:
                self._set(node, None)
        if added := texts[len(nodes) :]:
            self._add(element, added)

    def append(self, element: Element, item: object) -> None:
        self._add(element, [_xml_text(item)])

    def _find(self, element: Element) -> object:
        found = self._find_all(element)
        return found[:1] if self._takes_first and isinstance(found, list) else found

    def _find_all(self, element: Element) -> object:
        if self._query:
            return self._query(element)
        if self._attribute is None:
            return descend(element, self._steps)
        owners = descend(element, self._steps[:-1])
        return [(owner, key) for owner in owners if (key := self._steps[-1].key_in(owner))]

    def _has_wrapper(self, element: Element) -> bool:
        """An empty <Tags/> around the items is how XML says "none", as opposed to "not given"."""
        return not self._head and len(self._steps) > 1 and bool(descend(element, self._steps[:1]))

    def _refuse_several(self, nodes: list[Any]) -> None:
        if len(nodes) > 1:
            raise Unfit(
                f'expected one value, but "{self._path}" is there {len(nodes)} times; '
                "declare a list, or pick one with [1] in the path"
            )

    def _value(self, node: Any) -> object:
        if isinstance(node, str):
            return self._convert(str(node))
        if isinstance(node, tuple):
            owner, key = node
            # XPath's namespace axis gives (prefix, address).
            return self._convert(owner.get(key) if etree.iselement(owner) else key)
        if not len(node):
            text = node.text
        elif self._takes_markup or node.find("*") is None:
            text = _string_value(node)
        else:
            raise Unfit(f'expected a value, but "{self._path}" holds other elements; name the one with AT')
        if not text:
            return "" if self._is_text and node.get(_NIL) not in ("true", "1") else None
        return self._convert(text)

    @staticmethod
    def _is_leaf_under(node: Element, element: Element) -> bool:
        return node.find("*") is None and node is not element and node.getparent() is not None

    def _set(self, node: Any, text: str | None) -> None:
        if isinstance(node, etree._ElementUnicodeResult) and (owner := node.getparent()) is not None:
            if node.is_tail:
                owner.tail = text
                return
            node = (owner, node.attrname) if node.is_attribute else owner
        if isinstance(node, tuple) and is_element(node[0]):
            if text is None:
                del node[0].attrib[node[1]]
            else:
                node[0].set(node[1], text)
            return
        if not is_element(node) or node.find("*") is not None:
            raise Unfit(f'"{self._path}" holds more than a value, which assigning to it would destroy')
        node.text = text
        for comment in node:
            comment.tail = None
        if text is not None:
            node.attrib.pop(_NIL, "")

    def _add(self, element: Element, texts: list[str]) -> None:
        start = _start(element, self._head, self._steps, self._namespaces)
        if start is None:
            raise Unfit(f'nothing is at "{self._path}", and that path does not say what to create')
        context, steps = start
        if self._attribute is None:
            parent = reach(context, steps[:-1])
            for text in texts:
                steps[-1].new_child(parent).text = text
        elif not self._is_list:
            reach(context, steps[:-1]).set(self._attribute, texts[0])
        elif len(steps) > 1:
            parent = reach(context, steps[:-2])
            for text in texts:
                steps[-2].new_child(parent).set(self._attribute, text)
        elif len(texts) == 1 and context.get(self._attribute) is None:
            context.set(self._attribute, texts[0])
        else:
            raise Unfit(f'the attribute "{self._path}" cannot hold more than one item')


def _computed_text(value: object) -> str | None:
    if isinstance(value, float):
        # XPath computes in binary; 15 digits leave out the noise, so that 0.1 + 0.2 is 0.3.
        exact = str(int(value)) if value.is_integer() and abs(value) <= 2**53 else f"{value:.15g}"
        return exact if math.isfinite(value) else None
    return str(value).lower() if isinstance(value, bool) else str(value)


def _xml_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Decimal):
        return f"{value:f}"
    text = str(plain(value))
    if found := NOT_IN_XML.search(text):
        raise Unfit(f"XML cannot hold the character U+{ord(found[0]):04X}")
    return text
