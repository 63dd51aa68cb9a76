"""Writes generated Python.

The text holds only names that the translator made. All that an author wrote goes in as constants, so
rules that differ only in their constants have the same text and are compiled once.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

# Python compares integers up to this size fastest.
SMALL_INTEGER = 2**30 - 1
LONGEST_INLINED = 40

# A constant's number, or any other name that is not an attribute.
_OWN_NAME = re.compile(r"(?<![\w.'])(?:k(\d+)|[a-z]\w*)")


class Call(NamedTuple):
    """A statement that calls another generated function: a method of facts of type `owner`, or a global."""

    owner: object
    name: str
    arguments: tuple[str, ...]


class Module:
    """The globals that a ruleset's generated functions share."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.names = dict(names)
        self.factories: dict[str, Callable[..., Any]] = {}

    def instantiate(self, text: str, constants: Iterable[object]) -> Any:
        if text not in self.factories:
            defined: dict[str, Any] = {}
            exec(compile(text, "<rules>", "exec"), self.names, defined)
            self.factories[text] = defined["make"]
        return self.factories[text](*constants)


class Source:
    """One generated function, with the helpers and constants that it closes over."""

    def __init__(self, *parameters: str) -> None:
        self._constants: list[object] = []
        self._helpers: list[str] = []
        self._parameters = parameters
        self._calls: dict[int, Call] = {}
        self._locals: frozenset[str] = frozenset()
        self._lines = [f" def run({', '.join(parameters)}):"]
        self._indent = "  "
        self._names = 0

    def constant(self, value: object) -> str:
        self._constants.append(value)
        return f"k{len(self._constants) - 1}"

    @property
    def is_empty(self) -> bool:
        return len(self._lines) == 1

    @property
    def has_helpers(self) -> bool:
        return bool(self._helpers)

    def temporary(self) -> str:
        self._names += 1
        return f"t{self._names}"

    def line(self, text: str) -> None:
        self._lines.append(self._indent + text)

    def call(self, owner: object, name: str, *arguments: str) -> None:
        """Calls a function with `s` and the arguments; with an owner, as a method of the first of them."""
        fact, rest = (f"{arguments[0]}.", arguments[1:]) if owner else ("", arguments)
        self._calls[len(self._lines)] = Call(owner, name, arguments)
        self.line(f"{fact}{name}({', '.join(['s', *rest])})")

    def inline(self, source_of: Callable[[Call], Source | None]) -> None:
        """Replaces calls by the lines of the built functions that they call."""
        for at, call in reversed(self._calls.items()):
            callee = source_of(call)
            if callee is not None and not callee.has_helpers and len(callee._lines) <= LONGEST_INLINED:
                indent = self._lines[at].removesuffix(self._lines[at].lstrip())
                self._lines[at : at + 1] = [indent + line for line in self._copy(callee, call.arguments)]
        self._calls.clear()

    def _copy(self, callee: Source, arguments: tuple[str, ...]) -> list[str]:
        """The callee's locals get a suffix, and its constants become ours."""
        first = len(self._constants)
        self._constants += callee._constants
        parameters = [name for name in callee._parameters if name != "s"]
        given = [f"{name}_ = {argument}" for name, argument in zip(parameters, arguments, strict=True)]
        return [*given, *_renamed(tuple(callee._lines[1:]), callee._locals, first)]

    def open(self, heading: str) -> None:
        self.line(heading + ":")
        self._indent += " "

    def close(self) -> None:
        if self._lines[-1].endswith(":"):
            self.line("pass")
        self._indent = self._indent[:-1]

    @contextmanager
    def block(self, heading: str) -> Iterator[None]:
        self.open(heading)
        yield
        self.close()

    @contextmanager
    def when(self, conditions: Iterable[str]) -> Iterator[None]:
        """A block under all of the conditions, which may be none."""
        if joined := " and ".join(conditions):
            self.open(f"if {joined}")
            heading = len(self._lines)
            yield
            self.close()
            if self._lines[heading:] == [f"{self._indent} pass"]:
                del self._lines[heading - 1 :]
        else:
            yield

    def unless(self, conditions: Iterable[str], statement: str) -> None:
        if joined := " and ".join(conditions):
            self.line(f"if not ({joined}): {statement}")

    @contextmanager
    def helper(self, *parameters: str) -> Iterator[str]:
        """Writes a function beside this one, for what needs statements inside an expression."""
        call = f"{self.temporary()}({', '.join(parameters)})"
        outer = self._lines, self._indent
        self._lines, self._indent = [f" def {call}:"], "  "
        yield call
        self._helpers += self._lines
        self._lines, self._indent = outer

    def build(self, module: Module) -> Any:
        self.close()
        heading = f"def make({', '.join([f'k{at}' for at in range(len(self._constants))])}):"
        text = "\n".join([heading, *self._helpers, *self._lines, " return run"])
        function = module.instantiate(text, self._constants)
        self._locals = frozenset(function.__code__.co_varnames) - {"s"}
        return function


@lru_cache(maxsize=256)
def _renamed(lines: tuple[str, ...], own: frozenset[str], first_constant: int) -> list[str]:
    def renamed(name: re.Match[str]) -> str:
        return f"k{first_constant + int(name[1])}" if name[1] else name[0] + "_" * (name[0] in own)

    return [_OWN_NAME.sub(renamed, line[2:]) for line in lines]


def tuple_of(items: Iterable[str]) -> str:
    return "(" + "".join([f"{item}, " for item in items]) + ")"


def key_of(items: list[str]) -> str:
    """A dict key; one part stands bare, which hashes faster."""
    return items[0] if len(items) == 1 else tuple_of(items)
