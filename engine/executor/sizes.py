"""How long values would be once written out. In memory a text is there once, however many places hold it."""

from collections.abc import Iterable
from typing import Any

# For a number or the marks around an item.
_ITEM = 8


def room_after(values: Iterable[Any], room: int) -> int:
    """The characters left of `room`. It stops counting once that is below zero."""
    for value in values:
        kind = type(value)
        if kind is str:
            room -= len(value)
        elif kind is dict:
            room = room_after(value.values(), room - _ITEM * len(value))
        elif kind is list or kind is tuple:
            room = room_after(value, room - _ITEM * len(value))
        else:
            continue
        if room < 0:
            break
    return room
