"""Paths into XML. Plain steps are walked directly: faster than XPath, and able to create what is missing."""

import re
from collections.abc import Collection, Mapping

from lxml import etree

from engine.facts.convert import Unfit

type Element = etree._Element

_NAME = r"[^\W\d][\w.-]*"
# The second form is how Microsoft's tools write a name.
_STEP = re.compile(
    rf"(?P<attribute>@)?(?:(?:(?P<prefix>{_NAME}):)?(?P<name>{_NAME})"
    rf"|\*\[local-name\(\) ?= ?'(?P<local>{_NAME})'(?: and namespace-uri\(\) ?= ?'(?P<uri>[^']*)')?\])"
)
_SLASH_OR_QUOTED = re.compile(r"""/|'[^']*'|"[^"]*\"""")
_XML_PREFIX = {"xml": "http://www.w3.org/XML/1998/namespace"}


class Step:
    """A child element or an attribute. A `namespace` of None matches any.

    A name that is missing is found in any letter case, but for the spellings that others have `declared`.
    """

    def __init__(
        self,
        name: str,
        namespace: str | None,
        declared: Collection[str] = (),
        prefix: str | None = None,
        attribute: bool = False,
    ) -> None:
        self.name = name
        self.namespace = namespace
        self.prefix = prefix
        self.attribute = attribute
        self.key = f"{{{namespace}}}{name}" if namespace else name
        self.tag = f"{{*}}{name}" if namespace is None else self.key
        self._folded = name.casefold()
        self._declared = declared

    def children(self, parent: Element) -> list[Element]:
        return list(parent.iterchildren(self.tag)) or list(filter(self.names, parent.iterchildren("*")))

    def names(self, element: Element) -> bool:
        return self._spells(str(element.tag))

    def key_in(self, element: Element) -> str | None:
        """The attribute as this element spells it."""
        if element.get(self.key) is not None:
            return self.key
        return next(filter(self._spells, element.keys()), None)

    def _spells(self, key: str) -> bool:
        namespace, _, name = key.rpartition("}")
        alike = name == self.name or (name.casefold() == self._folded and name not in self._declared)
        return alike and self.namespace in (None, namespace[1:])

    def new_root(self) -> Element:
        return etree.Element(self.key, nsmap={self.prefix: self.namespace} if self.namespace else None)

    def new_child(self, parent: Element) -> Element:
        """Placed after its like, or last, and indented as its neighbour is."""
        like = self._last_like(parent)
        neighbour = like if like is not None else next(parent.iterchildren("*", reversed=True), None)
        if like is not None:
            name = etree.QName(like)
        elif self.namespace is not None:
            name = etree.QName(self.key)
        else:
            name = etree.QName(etree.QName(parent if neighbour is None else neighbour).namespace, self.name)
        child = etree.SubElement(parent, name, nsmap=self._declarations(parent, name.namespace))
        if neighbour is not None:
            neighbour.addnext(child)
            before = neighbour.getprevious()
            indent = parent.text if before is None else before.tail
            if indent and indent.isspace() and (neighbour.tail or " ").isspace():
                child.tail, neighbour.tail = neighbour.tail, indent
        return child

    def _last_like(self, parent: Element) -> Element | None:
        return next(filter(self.names, parent.iterchildren("*", reversed=True)), None)

    def _declarations(self, parent: Element, namespace: str | None) -> dict[str | None, str]:
        in_scope = parent.nsmap
        if namespace is None:
            # Without xmlns="" the element would be read back in the parent's default namespace.
            return {None: ""} if in_scope.get(None) else {}
        return {} if namespace in in_scope.values() else {self.prefix: namespace}


class Query:
    """Compiled XPath 1.0, without extensions: it can read nothing but the document."""

    def __init__(self, path: str, namespaces: Mapping[str, str]) -> None:
        self.path = path
        try:
            self._evaluate = etree.XPath(path, namespaces=dict(namespaces), regexp=False)
        except (etree.XPathError, ValueError, TypeError) as cause:
            raise self._unfit(cause) from None

    def __call__(self, context: Element) -> object:
        try:
            return self._evaluate(context)
        except etree.XPathError as cause:
            raise self._unfit(cause) from None

    def elements(self, context: Element) -> list[Element]:
        found = self(context)
        if isinstance(found, list) and all(is_element(node) for node in found):
            return found
        raise Unfit(f'the path "{self.path}" must select elements')

    def _unfit(self, cause: Exception) -> Unfit:
        return Unfit(f'"{self.path}" is not a valid XPath: {str(cause).lower()}')


def is_element(node: object) -> bool:
    """lxml counts comments and processing instructions as elements."""
    return etree.iselement(node) and isinstance(node.tag, str)


def is_plain(path: str, namespaces: Mapping[str, str]) -> bool:
    """Whether it is only steps, whose time is bounded by the document's size."""
    head, steps = split_path(path.removesuffix("/text()"), namespaces)
    return head in ("", "/") and bool(steps)


def split_path(
    path: str, namespaces: Mapping[str, str], declared: Collection[str] = ()
) -> tuple[str, list[Step]]:
    """The plain steps that end a path, and what comes before them: "" if nothing, "/" if the document."""
    path = path.strip()
    if "|" in path:
        return path, []
    starts = [0, *(found.end() for found in _SLASH_OR_QUOTED.finditer(path) if found[0] == "/")]
    steps: list[Step] = []
    end = len(path)
    for start in reversed(starts):
        step = _step(path[start:end], namespaces, declared)
        if step is None or (step.attribute and steps):
            break
        steps.insert(0, step)
        end = start - 1
    if end <= 0:
        return ("/" if end == 0 else ""), steps
    head = path[:end]
    if head.endswith("/"):
        return path, []
    return ("" if head == "." else head), steps


def _step(text: str, namespaces: Mapping[str, str], declared: Collection[str]) -> Step | None:
    found = _STEP.fullmatch(text)
    if found is None:
        return None
    attribute, prefix = bool(found["attribute"]), found["prefix"]
    if found["local"]:
        return (
            None
            if attribute and found["uri"] is None
            else Step(found["local"], found["uri"], declared, None, attribute)
        )
    namespace = {**_XML_PREFIX, **namespaces}.get(prefix) if prefix else ""
    return None if namespace is None else Step(found["name"], namespace, declared, prefix, attribute)


def descend(context: Element, steps: list[Step]) -> list[Element]:
    if len(steps) == 1:
        return steps[0].children(context)
    found = [context]
    for step in steps:
        found = [child for parent in found for child in step.children(parent)]
    return found


def from_root(root: Element, steps: list[Step]) -> list[Element]:
    """For steps that start at the document."""
    return descend(root, steps[1:]) if steps[0].names(root) else []


def reach(context: Element, steps: list[Step]) -> Element:
    """The last element at the end of the steps, created along with its parents if there is none."""
    for step in steps:
        found = step.children(context)
        context = found[-1] if found else step.new_child(context)
    return context


def remove(element: Element) -> None:
    """Keeps the text that follows it, which lxml would take along."""
    parent, before = element.getparent(), element.getprevious()
    assert parent is not None
    lead = (parent.text if before is None else before.tail) or ""
    text = ("" if lead.isspace() else lead) + (element.tail or "")
    if before is None:
        parent.text = text
    else:
        before.tail = text
    parent.remove(element)
