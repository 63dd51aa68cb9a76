"""The files that a command names, with errors that name them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.errors import RulesError, RulewrightError
from engine.facts.files import MAX_BYTES, Input, read_facts
from engine.ruleset import Ruleset


@contextmanager
def opening(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise RulewrightError(
            f"{name}: line {line}: this is not UTF-8 text; save the file as UTF-8"
        ) from None
    except OSError as error:
        raise RulewrightError(f"{name}: {error.strerror}") from None


def load_rules(name: str) -> Ruleset:
    try:
        with opening(name):
            return Ruleset.load(name)
    except RulesError as error:
        raise RulewrightError("\n".join(f"{name}: {problem}" for problem in error.problems)) from None


def load_facts(name: str) -> Input:
    if name == "-":
        return read_facts(sys.stdin.buffer.read(MAX_BYTES + 1), "standard input")
    with opening(name), Path(name).open("rb") as file:
        return read_facts(file.read(MAX_BYTES + 1), name)
