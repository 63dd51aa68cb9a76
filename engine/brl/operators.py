"""The names that BRL gives to operators and functions. The first for each is the one that is written."""

import re

from engine.language.model import ArithmeticOperator

COMPARISONS: dict[str, tuple[str, ...]] = {
    "=": ("equal", "equals"),
    "!=": ("not equal", "not equals"),
    "<": ("less than", "before"),
    "<=": ("less than or equal to", "less than equal"),
    ">": ("greater than", "after"),
    ">=": ("greater than or equal to", "greater than equal"),
}
ARITHMETIC: dict[ArithmeticOperator, tuple[str, ...]] = {
    "+": ("add",),
    "-": ("subtract",),
    "*": ("multiply",),
    "/": ("divide",),
    "MOD": ("remainder", "modulo", "modulus"),
}
DATE_PARTS = ("Year", "Month", "Day", "Hour", "Minute", "Second")
# Static properties of System.DateTime.
CLOCK = {"get_Now": "Now", "get_UtcNow": "Now", "get_Today": "Today"}

_PREDICATES, _FUNCTIONS = "3f0e9bcc-6212-4e6a-853c-e517f157a626", "aee857f2-09d5-4615-a96c-87041791ec42"
# Where Microsoft's own vocabularies define them, as far as public files show. They only serve for display.
BUILT_IN_LINKS = {
    "equal": (_PREDICATES, "05703dd9-1111-40b8-890d-ad7bfc45a925"),
    "greater than": (_PREDICATES, "b276a0f4-12d9-4380-b242-135bbfc5e287"),
    "less than": (_PREDICATES, "1c177bf4-a970-4669-a768-a74d33af190d"),
    "less than or equal to": (_PREDICATES, "d4eb2deb-06d3-42c4-af49-ceb21331b1cc"),
    "add": (_FUNCTIONS, "e49242c4-4f9c-42a5-b382-6c510652a75e"),
    "update": (_FUNCTIONS, "57517cc6-6bb7-46eb-99eb-a1fdddd5d2f6"),
}


def plain(name: str) -> str:
    """`Is Greater Than Or Equal To` and `greaterthanorequal` are one."""
    return re.sub("^is|to$", "", re.sub("[^a-z]", "", name.lower()))


def by_name[T](table: dict[T, tuple[str, ...]]) -> dict[str, T]:
    return {plain(name): operator for operator, names in table.items() for name in names}
