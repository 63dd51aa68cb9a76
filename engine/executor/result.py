"""What a run gives back."""

from collections import defaultdict
from typing import Any

from msgspec import Struct

from engine.errors import LimitError
from engine.executor.memory import by_number
from engine.executor.sizes import room_after
from engine.executor.state import State
from engine.facts.json_facts import JsonFact

type FactsByType = dict[str, list[dict[str, Any]]]

MOST_MEGABYTES_PRINTED = 512


class Result(Struct):
    values: dict[str, Any]
    facts: FactsByType
    retracted: FactsByType
    documents: list[str]
    calls: list[dict[str, Any]]
    fired: list[str]
    halted: bool
    # The Python objects left in working memory, those that rules made too.
    objects: list[Any]

    def as_dict(self) -> dict[str, Any]:
        """The parts that JSON can hold."""
        return {name: getattr(self, name) for name in self.__struct_fields__ if name != "objects"}

    def check_size(self, megabytes: int = MOST_MEGABYTES_PRINTED) -> None:
        """Raises LimitError. For a result that is to be written out."""
        parts = self.values, self.facts, self.retracted, self.documents, self.calls, self.fired
        try:
            if room_after(parts, megabytes * 2**20) < 0:
                raise LimitError(
                    f"Written out, the result would be larger than the limit of {megabytes:,} MB."
                )
        except RecursionError:
            raise LimitError("The result is nested too deeply to be written out.") from None


def retracted_inputs(s: State, given: int) -> FactsByType:
    """`given` is the number of the last fact that was there before the first firing."""
    retracted = defaultdict(list)
    for fact in sorted(s.gone, key=by_number):
        if not fact.alive and fact.number <= given and isinstance(fact, JsonFact):
            retracted[fact.type_name].append(fact.data)
    return dict(retracted)


def result_of(s: State, given: int) -> Result:
    result = Result(s.values.data or {}, s.facts, {}, [], s.calls, s.fired, s.halted, [])
    if s.gone:
        dead = {id(fact.data) for fact in s.gone if not fact.alive}
        left = {name: [data for data in listed if id(data) not in dead] for name, listed in s.facts.items()}
        result.facts = {name: listed for name, listed in left.items() if listed}
        result.retracted = retracted_inputs(s, given)
    if s.documents:
        # Loading lxml would slow the start of every run on JSON.
        from engine.facts.xml import document_text

        result.documents = [document_text(document) for document in s.documents]
    if s.objects:
        result.objects = [fact.data for fact in s.objects.values() if fact.alive]
    return result
