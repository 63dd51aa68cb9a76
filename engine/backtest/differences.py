"""How two decisions on one case differ. Which rules fired is no part of a decision."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from engine.analysis.decision import Decision, FinalFact
from engine.analysis.needs import Needs
from engine.facts.convert import plain
from engine.language.program import Program
from engine.language.types import Scalar
from engine.testing.places import Place

type Kind = Literal["number", "boolean", "value", "facts", "call", "error"]

_KINDS: dict[object, Kind] = {Scalar.INTEGER: "number", Scalar.DECIMAL: "number", Scalar.BOOLEAN: "boolean"}


class Output(NamedTuple):
    """Something that can change: a member, which facts of a type there are, an action's calls, or failing."""

    kind: Kind
    name: str
    member: str = ""


type Amounts = defaultdict[Output, list[Any]]

FAILING = Output("error", "Error")


class Difference(Struct, array_like=True, gc=False):
    """Each pair is of the live version and then the draft, with None where one lacks the fact or call."""

    output: Output
    label: str
    values: tuple[Any, Any]
    # The number of the fact, and the rule that had the last word.
    facts: tuple[int | None, int | None] = (None, None)
    rules: tuple[str | None, str | None] = (None, None)


class Comparer:
    def __init__(self, live: Program, draft: Program) -> None:
        self._needs = Needs(live), Needs(draft)
        self._outputs = cache(self._find_outputs)

    def collect(self, decision: Decision, amounts: Amounts) -> None:
        """What it adds to totals. True counts as 1."""
        for fact in decision.facts:
            if not fact.gone:
                presence, members = self._outputs(fact.type_name, fact.made)
                amounts[presence].append(1)
                for output in members:
                    if output.kind != "value" and (amount := fact.members.get(output.member)):
                        amounts[output].append(amount)
        for call in decision.calls:
            amounts[_calling(call["action"])].append(1)

    def differences(self, live: Decision, draft: Decision) -> list[Difference]:
        if live.error or draft.error:
            failures = one_failure, other_failure = live.failure, draft.failure
            rules = one_failure.rule if one_failure else None, other_failure.rule if other_failure else None
            return [] if all(failures) else [Difference(FAILING, FAILING.name, failures, rules=rules)]
        found: list[Difference] = []
        before, after = _grouped(live), _grouped(draft)
        for key in before | after:
            old, new = before.get(key, []), after.get(key, [])
            if old == new:
                continue
            numbered = len(old) > 1 or len(new) > 1
            for position, one, other in (_unlike if key[1] else _in_turn)(old, new):
                found += self._of_fact(live, draft, one, other, key, position if numbered else None)
        return found + _of_calls(live, draft) if live.calls != draft.calls else found

    def _of_fact(
        self,
        live: Decision,
        draft: Decision,
        one: FinalFact | None,
        other: FinalFact | None,
        key: tuple[str, bool],
        position: int | None,
    ) -> Iterator[Difference]:
        presence, outputs = self._outputs(*key)
        old, new = (fact.members if fact and not fact.gone else None for fact in (one, other))
        numbers = one.number if one else None, other.number if other else None

        def difference(output: Output, values: tuple[Any, Any], member: str) -> Difference:
            label = str(Place(key[0], output.member, position)) if output.member else key[0]
            label += f"[{position}]" * bool(position and not output.member)
            rules = _writer(live, one, member), _writer(draft, other, member)
            return Difference(output, label, values, numbers, rules)

        if lone := (old is None) != (new is None):
            yield difference(presence, (old is not None, new is not None), "")
        for output in outputs:
            name = output.member
            before, after = old.get(name) if old else None, new.get(name) if new else None
            # Of a fact that one side lacks, the numbers still move totals.
            if before != after and (output.kind == "number" or not lone):
                yield difference(output, (plain(before), plain(after)), "" if lone else name)

    def _find_outputs(self, type_name: str, made: bool) -> tuple[Output, list[Output]]:
        """The members that either version sets: all, of a fact that rules made."""
        outputs: dict[str, Output] = {}
        for needs in self._needs:
            owner = needs.types.get(type_name) if type_name else needs.values
            for name, member in owner.members.items() if owner else ():
                if made or (owner and needs.is_output(owner, member)):
                    kind = _KINDS.get(member.type, "value")
                    if name in outputs and outputs[name].kind != kind:
                        kind = "value"
                    outputs[name] = Output(kind, str(Place(type_name, name)), name)
        return Output("facts", type_name), list(outputs.values())


type _Pair = tuple[int, FinalFact | None, FinalFact | None]


@lru_cache(maxsize=1000)
def _calling(action: str) -> Output:
    return Output("call", action)


def _writer(decision: Decision, fact: FinalFact | None, member: str) -> str | None:
    return decision.writers.get((fact.number, member)) if fact else None


def _grouped(decision: Decision) -> dict[tuple[str, bool], list[FinalFact]]:
    groups = defaultdict(list)
    for fact in decision.facts:
        groups[fact.type_name, fact.made].append(fact)
    return groups


def _in_turn(old: list[FinalFact], new: list[FinalFact]) -> Iterator[_Pair]:
    return ((position, *pair) for position, pair in enumerate(zip_longest(old, new), 1))


def _unlike(old: list[FinalFact], new: list[FinalFact]) -> Iterator[_Pair]:
    """Making the same facts in another order changes nothing."""
    if len(old) < 2 and len(new) < 2:
        return _in_turn(old, new)
    lost, gained = _surplus(*([_frozen(fact.members) for fact in side] for side in (old, new)))
    pairs = zip_longest(lost, gained, fillvalue=-1)
    return (
        (1 + max(one, other), old[one] if one >= 0 else None, new[other] if other >= 0 else None)
        for one, other in pairs
    )


def _of_calls(live: Decision, draft: Decision) -> list[Difference]:
    """In any order."""
    sides = live, draft
    surplus: Iterable[Iterable[int]] = [range(len(side.calls)) for side in sides]
    if live.calls and draft.calls:
        surplus = _surplus(*([_frozen(call) for call in side.calls] for side in sides))
    by_action: dict[str, tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
    for index, (side, places) in enumerate(zip(sides, surplus, strict=True)):
        for place in places:
            by_action[side.calls[place]["action"]][index].append((side.calls[place], side.callers[place]))
    return [
        Difference(_calling(action), action, (old[0], new[0]), rules=(old[1], new[1]))
        for action, calls in by_action.items()
        for old, new in zip_longest(*calls, fillvalue=(None, None))
    ]


def _surplus(old: list[Hashable], new: list[Hashable]) -> Iterator[list[int]]:
    """For each side, the places of the items that the other has no match for."""
    for own, other in ((old, new), (new, old)):
        left, places = Counter(other), []
        for place, key in enumerate(own):
            left[key] -= 1
            if left[key] < 0:
                places.append(place)
        yield places


def _frozen(value: object) -> Hashable:
    if isinstance(value, dict):
        return frozenset(map(_frozen, value.items()))
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value
