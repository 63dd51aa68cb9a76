"""What host functions returned in a run, kept so that a replay need not call them again."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from hashlib import blake2b
from typing import Any

import msgspec

from engine.language.program import Program

# Function name -> fingerprint of the arguments -> the results, in the order given.
type Answers = dict[str, dict[str, list[Any]]]


class UnansweredError(LookupError):
    """The run never called the function with these arguments."""


def _encodable(argument: object) -> object:
    # Loading lxml would slow the start of every run on JSON.
    from lxml import etree

    if etree.iselement(argument):
        return etree.tostring(argument, encoding="unicode", with_tail=False)
    return type(argument).__name__


arguments_json = msgspec.json.Encoder(enc_hook=_encodable, decimal_format="number").encode


def fingerprint(arguments: Sequence[object]) -> str:
    return blake2b(arguments_json(arguments), digest_size=8).hexdigest()


def stand_ins(program: Program, answers: Answers) -> dict[str, Callable[..., object]]:
    """A function for each FUNCTION that gives the recorded results in turn, then the last one again."""
    asked: Counter[tuple[str, str]] = Counter()

    def answer(name: str, *arguments: object) -> object:
        key = fingerprint(arguments)
        results = answers.get(name, {}).get(key)
        if not results:
            raise UnansweredError("the run did not call it with these arguments")
        asked[name, key] += 1
        return results[min(asked[name, key], len(results)) - 1]

    return {name: partial(answer, name) for name in program.functions}
