"""The functions of expressions. Their annotations are the types that a call is checked against."""

import base64
import hashlib
import random
import uuid
from collections.abc import Callable
from decimal import Decimal
from inspect import Parameter, signature
from typing import Any

from engine.errors import InputError, LimitError
from engine.facts.json_text import dump_json
from engine.flows.data import identity, is_number, kind_of, read_json, same
from engine.values.text import matches, pattern_fault

_ALGORITHMS = {"MD5": "md5", "SHA-1": "sha1", "SHA-256": "sha256", "SHA-512": "sha512"}
_LARGEST_INTEGER = 2**63 - 1


class Unfit(Exception):
    """A value does not fit the operator or function that it was given to."""


def array_contains(array: list[Any], value: object) -> bool:
    return value in array and any(same(value, item) for item in array)


def array_unique(array: list[Any]) -> list[Any]:
    first: dict[object, Any] = {}
    for value in array:
        first.setdefault(identity(value), value)
    return list(first.values())


def to_array(*values: object) -> list[Any]:
    return list(values)


def length(value: object) -> int:
    if not isinstance(value, str | list | dict):
        raise Unfit(f"{kind_of(value)} has no length")
    return len(value)


def get(container: object, key: object, default: object = None) -> Any:
    if isinstance(container, dict) and isinstance(key, str):
        return container.get(key, default)
    if isinstance(container, list) and is_number(key) and key == int(key):
        return container[int(key)] if 0 <= key < len(container) else default
    raise Unfit(f"get cannot look up {kind_of(key)} in {kind_of(container)}")


def format_(template: str, *values: object) -> str:
    first, *rest = template.split("{}")
    if len(rest) != len(values):
        raise Unfit(f"the template has {len(rest)} {{}} for {len(values)} values")
    texts = (value if isinstance(value, str) else dump_json(value) for value in values)
    return first + "".join(text + after for text, after in zip(texts, rest, strict=True))


def split(text: str, separator: str) -> list[str]:
    return text.split(separator) if separator else list(text)


def regex_match_string(pattern: str, text: str) -> bool:
    try:
        found = matches(text, pattern)
    except LimitError as error:
        raise Unfit(str(error)) from None
    if found is None:
        raise Unfit(f"the pattern is wrong: {pattern_fault(pattern)}")
    return found


def from_base64(text: str) -> str:
    try:
        return base64.b64decode(text, validate=True).decode()
    except ValueError:
        raise Unfit("the string is not UTF-8 text in Base64") from None


def to_base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def string_to_json(text: str) -> Any:
    try:
        return read_json(text)
    except InputError as error:
        raise Unfit(str(error)) from None


def json_to_string(value: object) -> str:
    return dump_json(value)


def json_merge(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    return first | second


def map_keys(mapping: dict[str, Any]) -> list[str]:
    return list(mapping)


def map_values(mapping: dict[str, Any]) -> list[Any]:
    return list(mapping.values())


def hash_(text: str, algorithm: str) -> str:
    if algorithm.upper() not in _ALGORITHMS:
        raise Unfit(f"the algorithm must be one of {', '.join(_ALGORITHMS)}")
    return hashlib.new(_ALGORITHMS[algorithm.upper()], text.encode(), usedforsecurity=False).hexdigest()


def int_add(first: int, second: int) -> int:
    if abs(first + second) > _LARGEST_INTEGER:
        raise Unfit("the sum does not fit in 64 bits")
    return first + second


def random_int(low: int, high: int) -> int:
    if low > high:
        raise Unfit(f"there is no integer from {low} to {high}")
    return random.randint(low, high)


def uuid_() -> str:
    return str(uuid.uuid4())


_WANTED = {str: "a string", int: "an integer", list: "an array", dict: "an object"}


class Function:
    def __init__(self, name: str, perform: Callable[..., Any]) -> None:
        self.name, self.perform = name, perform
        parameters = signature(perform).parameters.values()
        fixed = [each for each in parameters if each.kind is not Parameter.VAR_POSITIONAL]
        self.types = [getattr(each.annotation, "__origin__", each.annotation) for each in fixed]
        self.least = sum(each.default is Parameter.empty for each in fixed)
        self.most = len(fixed) if len(fixed) == len(parameters) else None

    def __call__(self, arguments: list[Any]) -> Any:
        for place, (value, wanted) in enumerate(zip(arguments, self.types, strict=False)):
            if wanted is int and isinstance(value, Decimal) and value == int(value):
                arguments[place] = int(value)
            elif wanted is not object and type(value) is not wanted:
                raise Unfit(f"argument {place + 1} of {self.name} is {kind_of(value)}, not {_WANTED[wanted]}")
        return self.perform(*arguments)


_BY_NAME: dict[str, Callable[..., Any]] = {
    "arrayContains": array_contains,
    "arrayUnique": array_unique,
    "toArray": to_array,
    "length": length,
    "get": get,
    "format": format_,
    "split": split,
    "regexMatchString": regex_match_string,
    "fromBase64": from_base64,
    "toBase64": to_base64,
    "stringToJson": string_to_json,
    "jsonToString": json_to_string,
    "jsonMerge": json_merge,
    "mapKeys": map_keys,
    "mapValues": map_values,
    "hash": hash_,
    "intAdd": int_add,
    "randomInt": random_int,
    "uuid": uuid_,
}
FUNCTIONS = {name: Function(name, perform) for name, perform in _BY_NAME.items()}
