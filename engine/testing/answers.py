"""A test's stand-ins for the host's FUNCTIONs."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from engine.facts.json_text import read_object
from engine.testing.model import Answer
from engine.tracing.answers import arguments_json

type Functions = Mapping[str, Callable[..., Any]]


def answering(answers: Sequence[Answer], host: Functions) -> Functions:
    """The host is asked only where the test has no answer."""
    asked: Counter[str] = Counter()
    names = {answer.function for answer in answers}
    return {**host, **{name: partial(_answer, answers, asked, host.get(name), name) for name in names}}


def plain_arguments(arguments: Sequence[object]) -> Any:
    return read_object(arguments_json(arguments).decode())[0]


def _answer(
    answers: Sequence[Answer],
    asked: Counter[str],
    otherwise: Callable[..., Any] | None,
    name: str,
    *arguments: object,
) -> object:
    """Answers to the same arguments are given in turn, and then the last one again."""
    given = plain_arguments(arguments)
    for wanted in (given, None):
        if fitting := [each for each in answers if each.function == name and each.args == wanted]:
            asked[key := f"{name}{wanted}"] += 1
            return fitting[min(asked[key], len(fitting)) - 1].returns
    if otherwise is None:
        raise LookupError("the test has no answer for these arguments")
    return otherwise(*arguments)
