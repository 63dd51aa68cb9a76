"""A run's input beside its output. Lines are paired by their place in the tree, in linear time."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from lxml import etree

from engine.analysis.history import History
from engine.facts.files import Input, dump_json
from engine.facts.keys import folded_key
from engine.facts.xml import parse_document

ABSENT: Any = object()

type Lines = dict[tuple[Hashable, ...], str]


@dataclass(frozen=True)
class Row:
    """A heading, or a line of each side, which is None where that side has none."""

    before: str | None = None
    after: str | None = None
    heading: str = ""

    @property
    def changed(self) -> bool:
        return (self.before or "").removesuffix(",") != (self.after or "").removesuffix(",")


def listing(inputs: list[Input]) -> Iterator[Row]:
    """The input alone, for a run with no result."""
    for number, given in enumerate(inputs, 1):
        yield Row(heading=f"Input {number}")
        yield from (Row(line) for line in _lines(given).values())


def comparison(inputs: list[Input], result: dict[str, Any], history: History) -> Iterator[Row]:
    for heading, before, after in _pairs(inputs, result, history):
        yield Row(heading=heading)
        yield from _merged(_lines(before), _lines(after))


def _pairs(inputs: list[Input], result: dict[str, Any], history: History) -> Iterator[tuple[str, Any, Any]]:
    program = history.program
    spellings = {folded_key(name): name for name in (*program.values.members, *program.types)}
    values: dict[str, Any] = {}
    facts: dict[str, list[Any]] = {}
    for given in inputs:
        for key, value in given.items() if isinstance(given, dict) else ():
            name = (
                key
                if key in program.types or key in program.values.members
                else spellings.get(folded_key(key), key)
            )
            if name not in program.types:
                values[name] = value
            elif value is not None:
                facts.setdefault(name, []).extend(value if isinstance(value, list) else [value])
    if values or result["values"]:
        yield (
            "Values",
            {name: values[name] for name in result["values"] if name in values} | values,
            result["values"],
        )
    for name in dict.fromkeys((*facts, *result["facts"])):
        kind = program.types[name]
        lives = (life for life in history.of_type(kind) if life.type is kind and history.complete)
        kept = iter(result["facts"].get(name, ()))
        for before in facts.get(name, ()):
            life = next(lives, None)
            if life and not life.presence[-1].present:
                yield f"{name}, retracted", before, ABSENT
            else:
                yield name, before, next(kept, ABSENT)
        yield from ((f"{name}, new", ABSENT, after) for after in kept)
    documents = (given for given in inputs if not isinstance(given, dict))
    for before, after in zip_longest(documents, map(parse_document, result["documents"]), fillvalue=ABSENT):
        name = etree.QName((after if before is ABSENT else before).getroot()).localname
        yield f"{name} document{', new' if before is ABSENT else ''}", before, after


def _merged(before: Lines, after: Lines) -> Iterator[Row]:
    """In the output's order, with each line that it lost where that stood in the input."""
    lost: dict[Hashable, list[Row]] = {}
    previous = None
    for place, line in before.items():
        if place in after:
            previous = place
        else:
            lost.setdefault(previous, []).append(Row(line))
    yield from lost.get(None, ())
    for place, line in after.items():
        yield Row(before.get(place), line)
        yield from lost.get(place, ())


def _lines(value: Any) -> Lines:
    lines: Lines = {}
    if isinstance(value, etree._ElementTree):
        _add_element(lines, (), value.getroot())
    elif value is not ABSENT:
        _add_json(lines, (), "", value, "")
    return lines


def _add_json(lines: Lines, place: tuple[Hashable, ...], label: str, value: Any, comma: str) -> None:
    indent = "  " * len(place)
    if not (value and isinstance(value, dict | list)):
        lines[place] = f"{indent}{label}{dump_json(value)}{comma}"
        return
    is_object = isinstance(value, dict)
    lines[place] = f"{indent}{label}{'{' if is_object else '['}"
    for at, key in enumerate(value if is_object else range(len(value)), 1):
        _add_json(
            lines,
            (*place, key),
            f"{dump_json(key)}: " if is_object else "",
            value[key],
            "," * (at < len(value)),
        )
    lines[*place, None] = f"{indent}{'}' if is_object else ']'}{comma}"


def _add_element(lines: Lines, place: tuple[Hashable, ...], element: Any) -> None:
    indent = "  " * len(place)
    if not isinstance(element.tag, str):
        lines[place] = indent + etree.tostring(element, encoding="unicode", with_tail=False)
        return
    name = _name(element, element.tag)
    inherited = {} if element.getparent() is None else element.getparent().nsmap
    attributes = {
        **{
            f"xmlns:{key}" if key else "xmlns": uri
            for key, uri in element.nsmap.items()
            if inherited.get(key) != uri
        },
        **{_name(element, key): value for key, value in element.items()},
    }
    opening = "".join(
        [f"{indent}<{name}", *(f" {key}={quoteattr(value)}" for key, value in attributes.items()), ">"]
    )
    if not len(element):
        lines[place] = f"{opening}{escape(element.text or '')}</{name}>"
        return
    lines[place] = opening + escape((element.text or "").strip())
    seen: Counter[object] = Counter()
    for child in element:
        seen[child.tag] += 1
        inner = (*place, (child.tag, seen[child.tag]))
        _add_element(lines, inner, child)
        if tail := (child.tail or "").strip():
            lines[*inner, "tail"] = f"{indent}  {escape(tail)}"
    lines[*place, None] = f"{indent}</{name}>"


def _name(element: Any, tag: str) -> str:
    name = etree.QName(tag)
    prefix = next((key for key, uri in element.nsmap.items() if uri == name.namespace), None)
    return f"{prefix}:{name.localname}" if prefix else name.localname
