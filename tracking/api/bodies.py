"""The inputs of a run, from a request's body."""

from contextlib import suppress
from typing import Any, TypeGuard

from django.http import HttpRequest
from lxml import etree

from engine.errors import InputError
from engine.facts.files import Input, check_count, read_facts, read_pasted


def inputs_in(request: HttpRequest) -> list[Input]:
    """The parts of a form, a JSON list, or JSON objects and XML documents one after another."""
    if request.content_type == "multipart/form-data":
        files = [(name, file.read()) for name, files in request.FILES.lists() for file in files]
        fields = [(name, text) for name, texts in request.POST.lists() for text in texts]
        return [read_facts(part, name) for name, part in (*files, *fields)]
    if not request.body.strip():
        raise InputError("The body is empty. For a run on no facts, send {}.")
    found = _read(request.body, request.encoding or "utf-8")
    return inputs_of([each for given in found for each in (given[""] if _is_list(given) else [given])])


def inputs_of(given: Any) -> list[Input]:
    """Of a JSON value: an object of facts, an XML document as text, or a list of those."""
    inputs: list[Input] = []
    items = given if isinstance(given, list) else [given]
    check_count(len(items))
    for position, item in enumerate(items, 1):
        if isinstance(item, str):
            inputs.append(read_facts(item, f"Input #{position}"))
        elif isinstance(item, dict | etree._ElementTree):
            inputs.append(item)
        else:
            raise InputError(f"Input #{position}: expected an object of facts, or an XML document as text")
    return inputs


def _read(body: bytes, encoding: str) -> list[Input]:
    with suppress(UnicodeError, LookupError):
        if "\0" not in (text := body.decode(encoding)):
            return read_pasted(text, lists=True)
    # A single document may name its own encoding, or be UTF-16.
    return [read_facts(body, "The body", lists=True)]


def _is_list(given: Input) -> TypeGuard[dict[str, Any]]:
    return isinstance(given, dict) and len(given) == 1 and isinstance(given.get(""), list)
