"""Shapes from sample data."""

import re
from collections import Counter
from decimal import Decimal

from composer.explorer.samples.shapes import Key, Samples, Shape, last_word, singular
from engine.facts.convert import Unfit, converter
from engine.facts.xml_paths import Element
from engine.language.types import Scalar

# A price of 10 in one sample is 10.50 in the next, so a whole number is an integer only under such a name.
_COUNTING = {"age", "count", "days", "id", "months", "no", "number", "qty", "quantity", "year", "years"}
_COUNTING |= {"band", "group", "rank", "tier"}
# XML does not tell digits from numbers, and these are not for arithmetic.
_IDENTIFYING = {"code", "id", "no", "phone", "postcode", "ref", "reference", "sku", "ssn", "zip"}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_INSTANCE_NAMESPACE = "http://www.w3.org/2001/XMLSchema-instance"


def add_json(shape: Shape, value: object) -> None:
    if isinstance(value, list):
        shape.repeats = True
        for item in value:
            if item is None or isinstance(item, list):
                shape.obstacle = "it is a list that holds lists or nulls"
            elif item == "":
                _note(shape, Scalar.TEXT, "")
            else:
                _add_item(shape, item)
    elif value is not None:
        shape.stands_alone = True
        _add_item(shape, value)
    if shape.repeats and shape.stands_alone and not shape.occurrences:
        shape.obstacle = "it is a list in one place and not in another"


def _add_item(shape: Shape, value: object) -> None:
    if isinstance(value, dict):
        shape.occurrences += 1
        shape.forms.add("an object")
        for key, inner in value.items():
            child = shape.child(Key(key))
            child.given += inner not in (None, "")
            add_json(child, inner)
    elif isinstance(value, bool):
        _note(shape, Scalar.BOOLEAN, str(value).lower(), "true or false")
    elif isinstance(value, int | Decimal):
        _note(shape, _number_type(shape.key.name, isinstance(value, int)), str(value), "a number")
    elif value:
        _note(shape, _text_type(str(value)), str(value))
    else:
        shape.blank = True


def add_document(samples: Samples, root: Element) -> None:
    for element in root.iter("*"):
        for prefix, namespace in element.nsmap.items():
            if prefix:
                samples.prefixes.setdefault(namespace, prefix)
    _add_element(samples.xml.child(key_of(str(root.tag))), root)


def key_of(tag: str, attribute: bool = False) -> Key:
    """Of a name written as `{namespace}name`."""
    namespace, _, name = tag.removeprefix("{").rpartition("}")
    return Key(name, namespace, attribute)


def _add_element(shape: Shape, element: Element) -> None:
    shape.occurrences += 1
    for name, text in element.items():
        if (key := key_of(name, attribute=True)).namespace != _INSTANCE_NAMESPACE:
            shape.child(key).given += 1
            _add_text(shape.child(key), text)
    counts: Counter[Key] = Counter()
    for inner in element.iterchildren("*"):
        child = shape.child(key_of(str(inner.tag)))
        counts[child.key] += 1
        _add_element(child, inner)
    for key, count in counts.items():
        shape.child(key).given += 1
        # One <Item> in <Items> is a list that happens to be short.
        shape.child(key).repeats |= count > 1 or shape.key.name != key.name == singular(shape.key.name)
    if counts:
        shape.forms.add("a group of elements")
    else:
        text = "".join(element.itertext("*"))
        _add_text(shape, text)


def _add_text(shape: Shape, text: str) -> None:
    text = text.strip()
    shape.blank |= not text
    if text in ("true", "false"):
        _note(shape, Scalar.BOOLEAN, text)
    elif (number := _NUMBER.fullmatch(text)) and last_word(shape.key.name) not in _IDENTIFYING:
        _note(shape, _number_type(shape.key.name, not number[2]), text)
    elif text:
        _note(shape, _text_type(text), text)


def _number_type(name: str, whole: bool) -> Scalar:
    return Scalar.INTEGER if whole and last_word(name) in _COUNTING else Scalar.DECIMAL


def _text_type(text: str) -> Scalar:
    if not _ISO_DAY.match(text):
        return Scalar.TEXT
    guess = Scalar.DATETIME if ":" in text else Scalar.DATE
    try:
        converter(guess)(text)
    except Unfit:
        return Scalar.TEXT
    return guess


def _note(shape: Shape, type: Scalar, example: str, form: str = "a text") -> None:
    shape.forms.add(form)
    shape.types.add(type)
    shape.example = shape.example or example
