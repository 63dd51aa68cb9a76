"""Mappings as facts: finding a member's key however it is spelt, and writing back under that key."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from engine.errors import closest
from engine.executor.memory import Fact, at, missing
from engine.facts.convert import Unfit, converter, plain, shown
from engine.facts.keys import folded_key
from engine.language.types import Member

type Data = dict[str, Any]


class JsonFact(Fact):
    __slots__ = ()

    def shown(self) -> Data:
        copy: Data = (
            self.data.copy() if self.layout.flat and not self.layout.growing else copy_json(self.data)
        )
        return copy

    def for_host(self) -> object:
        return copy_json(self.data)


def copy_json(value: Any) -> Any:
    kind = type(value)
    if kind is str or kind is int or kind is float:
        return value
    if kind is dict or isinstance(value, Mapping):
        return {key: copy_json(item) for key, item in value.items()}
    return [copy_json(item) for item in value] if isinstance(value, list | tuple) else value


def an_object(given: Any) -> Any:
    if not isinstance(given, Mapping):
        raise Unfit(f"expected an object with its members, but got {shown(given)}")
    return given


def own_copy(given: object) -> Data:
    return dict(an_object(given))


def own_tree(given: object) -> Any:
    """For a fact that rules can write to below its first level."""
    try:
        return copy_json(an_object(given))
    except RecursionError:
        raise Unfit("it is nested too deeply, or holds itself") from None


def as_list(given: object) -> Sequence[object]:
    return () if given is None else given if isinstance(given, list | tuple) else (given,)


class Keys:
    """The first-level keys that a type declares."""

    def __init__(self, paths: Collection[str]) -> None:
        self.declared = frozenset(path.partition(".")[0] for path in paths)
        self._folded = frozenset(map(folded_key, self.declared))

    def none_respelt(self, data: Data) -> bool:
        return self._folded.isdisjoint(map(folded_key, data.keys() - self.declared))


class KeyPath:
    """A dotted path. A missing key is found however it is spelt, unless another member has that spelling."""

    def __init__(self, path: str, keys: Keys) -> None:
        self.text = path
        *self._outer, self._last = path.split(".")
        self._declared = keys.declared

    def _spelling(self, holder: Data, key: str, data: Data) -> str:
        if key in holder:
            return key
        folded = folded_key(key)
        taken = self._declared if holder is data else ()
        found = [other for other in holder if folded_key(other) == folded and other not in taken]
        if len(found) > 1:
            raise Unfit(f"both {shown(found[0])} and {shown(found[1])} could be meant; give one of them")
        return found[0] if found else key

    def locate(self, data: Data, *, create: bool = False) -> tuple[Data, str]:
        """The dict that holds the value, or would, and the value's key."""
        if self.text in data:
            return data, self.text
        holder = data
        for step in self._outer:
            key = self._spelling(holder, step, data)
            if holder.get(key) is None:
                if not create:
                    return {}, self._last
                holder[key] = {}
            if not isinstance(holder := holder[key], dict):
                raise Unfit(f"expected an object at {shown(key)}, but got {shown(holder)}")
        return holder, self._spelling(holder, self._last, data)

    def items(self, data: Data) -> Sequence[object]:
        """The nested facts here."""
        try:
            holder, key = self.locate(data)
        except Unfit as cause:
            raise at(self.text, cause) from None
        return as_list(holder.get(key))

    def append(self, data: Data, item: Data) -> int:
        """Adds a nested fact, and gives its position."""
        holder, key = self.locate(data, create=True)
        if not isinstance(holder.get(key), list):
            holder[key] = list(as_list(holder.get(key)))
        holder[key].append(item)
        return len(holder[key])


class JsonField:
    def __init__(self, member: Member, path: str, keys: Keys, *, required: bool) -> None:
        self.member = member
        self.required = required
        # Generated code reads and writes an undotted key itself.
        self.key: Any = None if "." in path else path
        self._path = KeyPath(path, keys)
        self._keys = keys
        self._convert = converter(member.type)

    def read(self, data: Data) -> object:
        try:
            holder, key = (data, self.key) if self.key in data else self._path.locate(data)
            value = self._convert(holder.get(key))
        except Unfit as cause:
            raise at(self.member.name, cause) from None
        if value is not None:
            return value
        if self.required:
            strays = [str(other) for other in holder if other != key and other not in self._keys.declared]
            near = closest(key, strays)
            raise missing(self.member, f" Is {shown(near)} meant to be {shown(key)}?" if near else "")
        if self.member.default is not None:
            self.write(data, self.member.default)
        return self.member.default

    def append(self, data: Data, item: object) -> None:
        holder, key = self._path.locate(data)
        holder[key].append(plain(item))

    def write(self, data: Data, value: object) -> None:
        try:
            holder, key = self._path.locate(data, create=True)
        except Unfit as cause:
            raise at(self.member.name, cause) from None
        holder[key] = plain(value)
