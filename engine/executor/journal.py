"""Lets each result of a session show working memory as it was then, at a cost that follows the changes."""

from itertools import islice
from typing import Any

type Entry = tuple[object, Any]

_SLACK = 64


class Journal:
    """A mapping whose past states stay readable. A value of None removes its key."""

    def __init__(self) -> None:
        self._current: dict[object, Any] = {}
        self._entries: list[Entry] = []

    def record(self, key: object, value: Any) -> None:
        if value is None and key not in self._current:
            return
        _apply(self._current, key, value)
        self._entries.append((key, value))
        if len(self._entries) > 2 * len(self._current) + _SLACK:
            # Earlier moments keep the old list.
            self._entries = list(self._current.items())

    def moment(self) -> Moment:
        return Moment(self._entries)


class Moment:
    def __init__(self, entries: list[Entry]) -> None:
        self._entries = entries
        self._length = len(entries)

    def values(self) -> list[Any]:
        state: dict[object, Any] = {}
        for key, value in islice(self._entries, self._length):
            _apply(state, key, value)
        return list(state.values())


def _apply(state: dict[object, Any], key: object, value: Any) -> None:
    if value is None:
        del state[key]
    else:
        state[key] = value
