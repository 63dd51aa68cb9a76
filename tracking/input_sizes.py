"""The server's limits on what is inside an input, checked before a run begins."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from django.conf import settings
from lxml import etree

from composer.limits import ServerLimits
from composer.services.errors import TooLarge
from engine.facts.xml import place
from engine.facts.xml_paths import is_element

LONGEST_PLACE = 200


class _Excess(Exception):
    """Gathers its place, innermost step first, on the way out."""

    def __init__(self, complaint: str) -> None:
        self.complaint = complaint
        self.steps: list[str] = []


def check_sizes(inputs: Iterable[object]) -> None:
    limits: ServerLimits = settings.LIMITS
    try:
        for given in inputs:
            if isinstance(given, dict):
                _check_json(given, limits, 1)
            elif isinstance(given, etree._ElementTree):
                _check_xml(given, limits)
    except _Excess as excess:
        where = "".join(reversed(excess.steps)).removeprefix(", ")[:LONGEST_PLACE]
        raise TooLarge(f"{where}: {excess.complaint}") from None


def _check_json(holder: Any, limits: ServerLimits, depth: int) -> None:
    _check_depth(depth, limits)
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder, 1):
        kind = type(value)
        try:
            if kind is str:
                _check_text(value, limits)
            elif kind is int:
                # A digit holds more than three bits, so this passes most numbers without writing them out.
                if value.bit_length() > 3 * limits.digits:
                    _check_number(Decimal(value), limits)
            elif kind is Decimal:
                _check_number(value, limits)
            elif kind is dict or kind is list:
                _check_json(value, limits, depth + 1)
        except _Excess as excess:
            excess.steps.append(f", {key}" if isinstance(holder, dict) else f" #{key}")
            raise


def _check_xml(document: Any, limits: ServerLimits) -> None:
    count = 0
    try:
        for node in document.iter():
            count += 1
            for text in filter(None, (node.text, node.tail, *node.values())):
                _check_text(text, limits)
        if count > limits.depth and (too_deep := document.xpath("/*" * (limits.depth + 1))):
            node = too_deep[0]
            _check_depth(limits.depth + 1, limits)
    except _Excess as excess:
        excess.steps.append(f"document at {place(node if is_element(node) else node.getparent())}")
        raise


def _check_depth(depth: int, limits: ServerLimits) -> None:
    if depth > limits.depth:
        raise _Excess(f"it is nested deeper than the limit of {limits.depth}")


def _check_text(text: str, limits: ServerLimits) -> None:
    if len(text) > limits.text_length:
        raise _Excess(f"this text is longer than the limit of {limits.text_length:,} characters")


def _check_number(number: Decimal, limits: ServerLimits) -> None:
    _, digits, exponent = number.as_tuple()
    if isinstance(exponent, int) and max(len(digits), len(digits) + exponent, -exponent) > limits.digits:
        raise _Excess(f"written out, this number is longer than the limit of {limits.digits} digits")
