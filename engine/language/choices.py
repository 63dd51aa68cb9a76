"""A member's value set or range limits what an author may write for it. Inputs are not tested against it."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Any

from engine.errors import closest
from engine.language import model as m
from engine.language import program as p
from engine.language.printer import print_expression, quote
from engine.language.problems import refuse
from engine.language.types import Choices, Member
from engine.wording import shorten


def literal_for(value: object) -> m.Expression:
    """A date is written as a text."""
    match value:
        case bool():
            return m.Boolean(value)
        case int() | Decimal():
            digits = m.Number(f"{Decimal(value).copy_abs():f}")
            return m.Negative(digits) if value < 0 else digits
        case date():
            return m.Text(value.isoformat())
    return m.Null() if value is None else m.Text(str(value))


def admits(choices: Choices, value: Any) -> bool:
    low, high = choices.values[:1], choices.values[1:]
    return low <= (value,) <= high if choices.is_range else value in choices.values


def refuse_outside(member: Member, written: m.Expression, value: p.Expression) -> None:
    """`value` is one value or a list of them."""
    choices = member.choices
    if choices is None or not isinstance(value, p.Constant):
        return
    values: Iterable[Any] = value.value if isinstance(value.value, tuple) else [value.value]
    for index, each in enumerate(values):
        if each is not None and not admits(choices, each):
            node = written.items[index] if isinstance(written, m.List) else written
            texts = [one for one in choices.values if isinstance(one, str) and not choices.is_range]
            meant = closest(each, texts) if isinstance(node, m.Text) and texts else None
            message = (
                f"{shorten(print_expression(node))} is not in {choices.name}, the values of {member.name}."
            )
            cure = meant and quote(meant)
            raise refuse(node, f"{message} Did you mean {cure}?" if cure else message, cure, "choices")
