"""A run's input, result and error with the sensitive values taken out.

Keys and elements are known by name wherever they stand, which hides too much sooner than too little:
a rule may have changed the very value by which a path selects.
"""

from collections.abc import Callable
from typing import Any

from lxml import etree

from engine.facts.files import Input
from engine.facts.keys import folded_key
from engine.facts.xml import document_text, parse_document
from engine.language.types import Kind
from engine.tracing.mask import Mask, hidden
from engine.tracing.overlaps import json_keys, xml_name
from engine.tracing.phrases import MASKED
from engine.tracing.recording import Recording

HIDDEN_ERROR = "The message is hidden, because it may quote a sensitive value."


class Redactor:
    """With `everything`, as for input that did not fit the ruleset, no value is left."""

    def __init__(self, mask: Mask, everything: bool = False) -> None:
        self._mask = mask
        self._everything = everything
        self._values: set[str] = set()
        self._keys: set[str] = set()
        self._tags: set[str | None] = set()
        for fact_type, member in mask.secrets():
            if fact_type.kind is Kind.XML:
                self._tags.add(xml_name(member))
            (self._keys if fact_type.name else self._values).update(json_keys(member))

    def input(self, given: Input) -> Input:
        """A document is changed in place."""
        if not self._mask:
            return given
        return self._facts(given) if isinstance(given, dict) else self._document(given)

    def result(self, result: dict[str, Any]) -> dict[str, Any]:
        if not self._mask:
            return result
        return result | {
            "values": self._facts(result["values"]),
            "facts": self._facts(result["facts"]),
            "retracted": self._facts(result["retracted"]),
            "documents": [self._document_text(text) for text in result["documents"]],
            "calls": [self.call(call) for call in result["calls"]],
        }

    def error(self, recording: Recording) -> str:
        return self.message(recording.error, recording.failed_rule)

    def message(self, error: str, rule: str | None) -> str:
        if not (error and self._mask):
            return error
        if self._everything:
            return HIDDEN_ERROR
        # A value that does not fit is quoted after its member's name, whichever rule had it read.
        quotes = any(f"{name}: " in error for name in self._mask.names)
        if rule and (quotes or self._mask.covers_rule(rule)):
            return f'Rule "{rule}": {HIDDEN_ERROR}'
        return error

    def _facts(self, facts: dict[str, Any]) -> dict[str, Any]:
        return {
            name: _without(value, self._keys, self._everything or folded_key(name) in self._values)
            for name, value in facts.items()
        }

    def call(self, call: dict[str, Any]) -> dict[str, Any]:
        name = call["action"].rpartition(".")[2]
        # A fact is listed by its members' names, whatever their paths.
        members = self._keys | {folded_key(each) for each in self._mask.names}
        arguments = [
            _without(value, members, self._mask.covers_argument(name, at))
            for at, value in enumerate(call["args"])
        ]
        return call | {"args": arguments}

    def _document_text(self, text: str) -> str:
        return document_text(self._document(parse_document(text)))

    def _document(self, tree: Any) -> Any:
        def secret(name: object) -> bool:
            local = folded_key(str(name).rpartition("}")[2])
            return self._everything or None in self._tags or local in self._tags

        for element in tree.iter(etree.Element):
            for name in filter(secret, element.keys()):
                element.set(name, MASKED)
            if secret(element.tag):
                _blank(element, secret)
        return tree


def _blank(element: Any, secret: Callable[[object], bool]) -> None:
    """All the text inside it, but for that of the elements that will be blanked in their own turn."""
    if element.text and not element.text.isspace():
        element.text = MASKED
    for child in element:
        if child.tail and not child.tail.isspace():
            child.tail = MASKED
        if not (isinstance(child.tag, str) and secret(child.tag)):
            _blank(child, secret)


def _without(value: Any, keys: set[str], secret: bool) -> Any:
    if isinstance(value, dict):
        return {key: _without(inner, keys, secret or folded_key(key) in keys) for key, inner in value.items()}
    if isinstance(value, list):
        return [_without(item, keys, secret) for item in value]
    return hidden(value) if secret else value
