"""YAML or JSON text as nodes that know their place. As in YAML 1.2, `no` and `12:30` are strings."""

import json
import re
from decimal import Decimal
from typing import Any

import yaml
from msgspec import Struct, structs

from engine.errors import Problem, RulesError
from engine.facts.json_text import MAX_DEPTH

MAX_LENGTH = 1_000_000

_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_INTEGER = re.compile(r"[-+]?[0-9]+")
_OTHER_BASE = re.compile(r"0o[0-7]+|0x[0-9a-fA-F]+")
_DECIMAL = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?(?P<exponent>[0-9]+))?")
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")
_LONGEST_NUMBER = 100
_TOO_DEEP = f"Lists and mappings are nested more than {MAX_DEPTH} deep."
_CORE_TAG = re.compile(r"!|tag:yaml\.org,2002:(?:str|int|float|bool|null|seq|map)")
_ESCAPED_PAIR = re.compile(r"\\\\|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")
_UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_PASTED = {
    "^(?=```)": "This is the fence of a Markdown code block. Remove it, and the one at the end.",
    r"^[ \t]*+(?=//|/\*)": "A comment starts with # here, also in JSON.",
    r"^[ -]*+(?:[\w.$]++:)?(?=\xa0)": "This is a no-break space, as a web page has them. Use a plain one.",
}


class Node(Struct):
    """`value` is a scalar, a list of nodes, or a dict of nodes, each of which has its `key`."""

    value: Any
    line: int
    column: int
    length: int = 1
    # A scalar as it was written, so that `Name: 1.0` can be a name.
    text: str = ""
    quoted: bool = False
    key: Node | None = None
    last_line: int = 0
    size: int = 1
    height: int = 0

    def problem(self, message: str, code: str = "", suggestion: str | None = None) -> Problem:
        return Problem(message, self.line, self.column, self.length, code=code, suggestion=suggestion)


def read_document(text: str, noun: str = "flow", longest: int = MAX_LENGTH) -> Node:
    """Raises RulesError at the first mistake. `noun` is what its messages call the document."""
    if len(text) > longest:
        raise RulesError([Problem(f"A {noun} may be at most {longest:,} characters long.", 1, 1)])
    if found := _UNPRINTABLE.search(text):
        message = f"YAML cannot hold the character U+{ord(found[0]):04X}."
        raise RulesError([_problem_at(text, found.start(), message)])
    if text.lstrip().startswith("{"):
        # JSON escapes a character beyond U+FFFF as two halves, which the YAML scanner refuses.
        text = _ESCAPED_PAIR.sub(
            lambda pair: pair[0] if len(pair[0]) == 2 else json.loads(f'"{pair[0]}"'), text
        )
    builder = _Builder(noun, 2 * longest)
    try:
        for event in yaml.parse(text, yaml.CSafeLoader):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        raise RulesError([pasting_mistake(text) or _syntax_problem(error, text)]) from None
    return builder.root or Node(None, 1, 1)


def pasting_mistake(text: str) -> Problem | None:
    """The likely cause of a text's mistakes, where YAML's own account of them would mislead."""
    for pattern, message in _PASTED.items():
        if found := re.search(pattern, text, re.MULTILINE):
            return _problem_at(text, found.end(), message)
    return None


def _problem_at(text: str, offset: int, message: str) -> Problem:
    return Problem(message, text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))


def _syntax_problem(error: yaml.MarkedYAMLError, text: str) -> Problem:
    mark = error.problem_mark
    line, column = (mark.line, mark.column) if mark else (0, 0)
    cause = " ".join(filter(None, (error.problem, error.context)))
    rest = "".join(text.split("\n")[line : line + 1])[column:]
    if "nesting depth" in cause:
        return Problem(_TOO_DEEP, line + 1, column + 1)
    if rest.startswith("\t"):
        cause = "indent with spaces, not tabs"
    elif rest.startswith((":", "`", "[", "&", "=", "!", "in ")):
        cause += ". If this is an expression, put all of it in single quotes"
    return Problem(f"This is not valid YAML: {cause}.", line + 1, column + 1)


class _Builder:
    def __init__(self, noun: str, most_expanded: int) -> None:
        """`most_expanded` counts each alias as the whole of what it stands for."""
        self.noun, self.most_expanded = noun, most_expanded
        self.root: Node | None = None
        self.anchors: dict[str, Node] = {}
        # Each unfinished list or mapping, with its anchor and its children so far.
        self.open: list[tuple[Node, str | None, list[Node]]] = []
        self.size = 0
        self.line = 0

    def take(self, event: Any) -> None:
        if isinstance(event, yaml.CollectionEndEvent):
            node, anchor, children = self.open.pop()
            node.value = children if isinstance(event, yaml.SequenceEndEvent) else _mapping(children)
            node.size += sum(child.size for child in children)
            node.height = 1 + max((child.height for child in children), default=0)
            node.last_line = max(node.line, self.line)
            self._finish(node, anchor)
        elif isinstance(event, yaml.NodeEvent):
            self._begin(event)

    def _begin(self, event: Any) -> None:
        start, end = event.start_mark, event.end_mark
        length = end.column - start.column if end.line == start.line else 1
        node = Node(None, start.line + 1, start.column + 1, max(length, 1))
        self.line = end.line + 1 if end.column else end.line
        if self.root:
            raise _refusal(node, f"A file holds one {self.noun}, and a second document starts here.")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise _refusal(node, f"No anchor &{event.anchor} is complete before this alias.")
            self._count(self.anchors[event.anchor], node)
            return self._finish(structs.replace(self.anchors[event.anchor]), None)
        if event.tag and not _CORE_TAG.fullmatch(event.tag):
            raise _refusal(
                node, f"A {self.noun} takes no YAML tags. Put a value that starts with ! in single quotes."
            )
        if isinstance(event, yaml.CollectionStartEvent):
            self._count(node, node)
            return self.open.append((node, event.anchor, []))
        node.text, node.size, node.quoted = event.value, len(event.value) + 1, bool(event.style)
        is_string = event.tag.endswith(("!", "str")) if event.tag else node.quoted
        node.value = node.text if is_string else _plain_value(node)
        self._count(node, node)
        return self._finish(node, event.anchor)

    def _count(self, node: Node, place: Node) -> None:
        self.size += node.size
        if self.size > self.most_expanded:
            raise _refusal(
                place,
                f"With its aliases written out, the {self.noun} is over {self.most_expanded:,} characters.",
            )
        if len(self.open) + node.height > MAX_DEPTH:
            raise _refusal(place, _TOO_DEEP)

    def _finish(self, node: Node, anchor: str | None) -> None:
        if anchor:
            self.anchors[anchor] = node
        if self.open:
            self.open[-1][2].append(node)
        else:
            self.root = node


def _mapping(children: list[Node]) -> dict[str, Node]:
    own: dict[str, Node] = {}
    merged: dict[str, Node] = {}
    for key, child in zip(children[::2], children[1::2], strict=True):
        if isinstance(key.value, list | dict):
            raise _refusal(key, "A key must be a plain word or a string.")
        if key.text in own:
            raise _refusal(key, f"The key {key.text} is here twice, so one of its values would be lost.")
        if key.text == "<<" and not key.quoted:
            for source in child.value if isinstance(child.value, list) else [child]:
                if not isinstance(source.value, dict):
                    raise _refusal(source, "Only a mapping can be merged with <<.")
                merged = source.value | merged
        else:
            child.key = key
            own[key.text] = child
    return merged | own


def _plain_value(node: Node) -> object:
    text = node.text
    if text in _WORDS:
        return _WORDS[text]
    decimal = _DECIMAL.fullmatch(text)
    if not (decimal or _OTHER_BASE.fullmatch(text) or _NOT_FINITE.fullmatch(text)):
        return text
    too_long = len(text) > _LONGEST_NUMBER or (decimal and len(decimal["exponent"] or "") > 2)
    if too_long or _NOT_FINITE.fullmatch(text):
        raise _refusal(node, "This number is out of range. If it is meant as a string, put it in quotes.")
    if not decimal:
        return int(text, 0)
    return int(text) if _INTEGER.fullmatch(text) else Decimal(text)


def _refusal(node: Node, message: str) -> RulesError:
    return RulesError([node.problem(message)])
