"""Between the XPath that Microsoft's tools write, which names no prefix, and the short prefixed kind."""

import re
from collections.abc import Mapping

from engine.brl.naming import free_name
from engine.wording import words_in

_NAME = r"[^\W\d][\w.-]*+"
_QUOTED = r"""'[^']*+'|"[^"]*+\""""
_LONG_STEP = re.compile(
    rf"""\*\[\s*local-name\(\)\s*=\s*['"](?P<name>{_NAME})['"]"""
    rf"""(?:\s+and\s+namespace-uri\(\)\s*=\s*(?P<uri>{_QUOTED}))?\s*\]|{_QUOTED}"""
)
_PREFIXED = re.compile(rf"(?<![\w.-])(?P<prefix>{_NAME}):(?P<name>{_NAME}|\*)|{_QUOTED}")
_PLAIN_STEP = re.compile(rf"(@?)({_NAME})((?:\[\d+\])?)")
_SLASH = re.compile(rf"/|{_QUOTED}|[\[\]]")
_XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"
_BLAND = {"http", "https", "urn", "www", "com", "org", "net", "xml", "xsd", "schema", "schemas", "v"}


class Prefixes:
    def __init__(self) -> None:
        self.namespaces: dict[str, str] = {}
        self._by_uri = {_XML_NAMESPACE: "xml"}

    def shortened(self, path: str) -> str:
        return _LONG_STEP.sub(self._short_step, path)

    def _short_step(self, step: re.Match[str]) -> str:
        if not step["uri"]:
            return step[0]
        uri = step["uri"][1:-1]
        if uri and uri not in self._by_uri:
            self._by_uri[uri] = free_name(self.namespaces, *_prefixes_for(uri))
            self.namespaces[self._by_uri[uri]] = uri
        return f"{self._by_uri[uri]}:{step['name']}" if uri else step["name"]


def _prefixes_for(uri: str) -> list[str]:
    """`…/PurchaseOrder` suggests `po`."""
    word = next((each for each in reversed(re.findall("[A-Za-z]+", uri)) if each.lower() not in _BLAND), "ns")
    initials = "".join([each[0] for each in words_in(word)])
    wishes = [initials if len(initials) > 1 else word if len(word) < 6 else word[:3], word]
    return [each.lower() for each in wishes if each.lower() not in ("if", "in", "is", "or")] or ["ns"]


def steps_of(path: str) -> list[str]:
    """An absolute path's first step is empty."""
    steps, start, depth = [], 0, 0
    for found in _SLASH.finditer(path):
        depth += {"[": 1, "]": -1}.get(found[0], 0)
        if found[0] == "/" and not depth:
            steps.append(path[start : found.start()])
            start = found.end()
    return [*steps, path[start:]]


def step_names(path: str) -> list[str]:
    """Of the steps that have one."""
    bare = (_LONG_STEP.sub(lambda found: found["name"] or "", step) for step in steps_of(path))
    names = (re.fullmatch(rf"@?(?:{_NAME}::?)*({_NAME})(?:\[.*\])?", step.strip()) for step in bare)
    return [found[1] for found in names if found]


def is_just(path: str, name: str) -> bool:
    """Whether the path is one step to an element of that name, for which a member needs no AT."""
    found = _LONG_STEP.fullmatch(path)
    return path == name or bool(found and found["name"] == name and found["uri"] in (None, "''", '""'))


def any_namespace(name: str) -> str:
    return f"*[local-name()='{name}']"


def lengthened(path: str, namespaces: Mapping[str, str]) -> str:
    def without_prefix(found: re.Match[str]) -> str:
        if not found["prefix"]:
            return found[0]
        return _long_step(found["name"], namespaces.get(found["prefix"], _XML_NAMESPACE))

    def step(text: str) -> str:
        plain = _PLAIN_STEP.fullmatch(text)
        return (
            plain[1] + _long_step(plain[2], "") + plain[3] if plain else _PREFIXED.sub(without_prefix, text)
        )

    return "/".join(map(step, steps_of(path)))


def _long_step(name: str, uri: str) -> str:
    in_namespace = "namespace-uri()=" + (f'"{uri}"' if "'" in uri else f"'{uri}'")
    return f"*[{in_namespace}]" if name == "*" else f"*[local-name()='{name}' and {in_namespace}]"
