"""Checks what follows AT."""

import re
from collections.abc import Mapping

from engine.errors import did_you_mean
from engine.language import model as m
from engine.language.types import Kind
from engine.language.words import MAX_DEPTH, MAX_PATH_LENGTH

_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_NAME = r"(?<![\w.-])([^\W\d][\w.-]*+)"
_PREFIX = re.compile(rf"{_NAME}:(?!:)")
_CALL = re.compile(rf"{_NAME}\s*+\(")
MAX_NESTED_SEARCHES = 2
# A search is // that does not go down from one element, or an axis that leaves it. An operator ends a path.
_SEARCH = re.compile(
    r"(?P<search>(?:(?<![\w.*\])])|(?<=\.\.))//|(?:following|preceding)(?:-sibling)?::(?![\w.:*-]+\[\d))"
    r"|[\[\],|=<>+]|\s(?:and|or|div|mod|[-*])\s"
)
# XPath 1.0's functions, node tests and worded operators.
_CALLABLE = (
    *("last", "position", "count", "id", "local-name", "namespace-uri", "name", "string", "concat"),
    *("starts-with", "contains", "substring", "substring-before", "substring-after", "string-length"),
    *("normalize-space", "translate", "boolean", "not", "true", "false", "lang", "number", "sum", "floor"),
    *("ceiling", "round", "node", "text", "comment", "processing-instruction", "and", "or", "div", "mod"),
)


def path_fault(path: str, kind: Kind, namespaces: Mapping[str, str]) -> str | None:
    steps = _QUOTED.sub("''", path).split("/") if kind is Kind.XML else path.split(".")
    if len(path) > MAX_PATH_LENGTH or len(steps) > MAX_DEPTH:
        return f"A path may have {MAX_DEPTH} steps and {MAX_PATH_LENGTH:,} characters."
    if kind is Kind.XML:
        return _xpath_fault(path, namespaces)
    if kind is Kind.JSON:
        return None if all(steps) else 'A JSON path is keys with dots between them, as in "ship.country".'
    if not all(step.isidentifier() for step in steps):
        return "For a CLASS, the path is the name of an attribute."
    if any(step.startswith("__") for step in steps):
        return "A rule cannot reach an attribute whose name starts with two underscores."
    return None


def prefixes_in(declaration: m.Declaration) -> set[str]:
    """The namespace prefixes that its paths name."""
    parts = (declaration, *declaration.members) if isinstance(declaration, m.Fact) else ()
    paths = (_QUOTED.sub("''", part.path.value) for part in parts if part.path)
    return {prefix for path in paths for prefix in _PREFIX.findall(path)}


def _xpath_fault(path: str, namespaces: Mapping[str, str]) -> str | None:
    # Imported here, so that a ruleset without XML does not wait for lxml.
    from engine.facts.convert import Unfit
    from engine.facts.xml_paths import Query

    try:
        Query(path, namespaces)
    except Unfit as fault:
        return f"{fault}."
    # The XPath library finds these only in a document that leads it there.
    bare = _QUOTED.sub("''", path)
    for prefix in _PREFIX.findall(bare):
        if prefix not in namespaces and prefix != "xml":
            advice = did_you_mean(prefix, namespaces) or f' Add NAMESPACE {prefix} = "…".'
            return f"The prefix {prefix} is not declared.{advice}"
    for function in _CALL.findall(bare):
        if function not in _CALLABLE:
            return f"XPath 1.0 has no function {function}.{did_you_mean(function, _CALLABLE)}"
    if nested_searches(path) > MAX_NESTED_SEARCHES:
        return (
            "This XPath searches the whole document inside a search that is inside another, which takes too "
            "long. Start the inner ones with ./ or compare facts in a rule."
        )
    return "An XPath here cannot use variables." if "$" in bare else None


def nested_searches(path: str) -> int:
    """The power of the document's size that the path's time can reach. Nothing can interrupt it."""
    # For each open bracket: the searches around it, and those up to here in the path that is being read.
    levels, most = [[0, 0]], 0
    for found in _SEARCH.finditer(_QUOTED.sub("''", path)):
        level = levels[-1]
        if found["search"]:
            level[1] += 1
            most = max(most, level[1])
        elif found[0] == "[":
            levels.append([level[1], level[1]])
        elif found[0] == "]":
            levels.pop()
        else:
            level[1] = level[0]
    return most
