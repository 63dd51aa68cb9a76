"""Values and expressions as a person reads them."""

import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from enum import StrEnum

import msgspec

from engine.language.program import (
    Ancestor,
    Choice,
    Coalesce,
    Compare,
    Constant,
    Expression,
    Items,
    Logic,
    Not,
    Position,
    Read,
    Variable,
)

LONGEST_TEXT = 200
LONGEST_LIST = 20
# Each multiplication adds places, as in 897.000000.
_SPARE_ZEROS = re.compile(r"(\.\d\d\d*?)0+$")


class Masked(StrEnum):
    """What stands in for a SENSITIVE value."""

    VALUE = "•••••"


MASKED = Masked.VALUE


def show(value: object) -> str:
    """A value as the rule language writes it, on one line and cut short where it is long."""
    match value:
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case Masked():
            return str(value)
        case str():
            quoted = msgspec.json.encode(value[:LONGEST_TEXT]).decode()
            return quoted + ("…" if len(value) > LONGEST_TEXT else "")
        case date():
            return msgspec.json.encode(value).decode()
        case Decimal():
            return _SPARE_ZEROS.sub(r"\1", format(value, "f" if abs(value.adjusted()) < 40 else ""))
        case list() | tuple():
            more = [f"… {len(value) - LONGEST_LIST:,} more"] if len(value) > LONGEST_LIST else []
            return f"[{', '.join([*map(show, value[:LONGEST_LIST]), *more])}]"
        case _:
            return str(value)


def describe(node: Expression) -> str:
    """An expression in the words of the rule language."""
    match node:
        case Compare(text=""):
            return f"{describe(node.left)} is {describe(node.right)}"
        case Variable():
            return node.name
        case Constant():
            return show(node.value)
        case Read():
            return f"{node.variable.name}.{node.member.name}" if node.variable.number else node.member.name
        case Ancestor():
            return f"the {node.type.name} of {node.variable.name}"
        case Items():
            return f"[{_listed(node.items)}]"
        case Choice():
            return f"If({_listed((node.test, node.then, node.otherwise))})"
        case Coalesce():
            return f"Coalesce({_listed(node.options)})"
        case Position():
            return f"Position({node.variable.name})"
        case Logic():
            return f" {node.operator} ".join(map(_grouped, node.operands))
        case Not():
            return f"NOT {_grouped(node.operand)}"
        case _:
            return node.text


def _listed(nodes: Iterable[Expression]) -> str:
    return ", ".join(map(describe, nodes))


def _grouped(node: Expression) -> str:
    return f"({describe(node)})" if isinstance(node, Logic) else describe(node)
