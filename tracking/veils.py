"""Masks for recorded input that other rules are run on, as in a saved test or a backtest.

What any of those texts keeps secret is secret in all, so a draft cannot rename or copy a value out of hiding.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Any

from django.contrib.auth.models import User

from composer.access import Can
from composer.models import Ruleset, Source
from composer.services import compiled
from engine.analysis.decision import Failure
from engine.facts.files import Input
from engine.language.program import Program
from engine.language.types import FactType, Kind, Member, holders
from engine.tracing.events import Returned
from engine.tracing.mask import Mask, Place, hidden
from engine.tracing.overlaps import json_keys, overlaps
from engine.tracing.redaction import HIDDEN_ERROR, Redactor
from tracking.masking import mask_for


class Veil:
    """False where it hides nothing. Each source must be free of errors."""

    def __init__(self, user: User, ruleset: Ruleset, sources: Iterable[Source]) -> None:
        self._own: dict[Program, Mask] = {}
        if not user.has_perm(Can.SEE_SENSITIVE):
            every = [*sources, *([ruleset.live.source] if ruleset.live else ())]
            programs = {compiled.ruleset_of(source).program for source in every}
            self._own = {program: mask_for(user, ruleset, program) for program in programs}
        self._masks = list(map(self.mask_of, self._own)) if self else []

    def __bool__(self) -> bool:
        return any(self._own.values())

    def mask_of(self, program: Program) -> Mask:
        return Mask(program, _secret_in(program, self._own)) if self else Mask()

    def covers(self, member: str) -> bool:
        """By its name alone, since a type may stand for those that extend it."""
        return any(member in mask.names for mask in self._masks)

    def value(self, member: str, value: object) -> Any:
        return hidden(value) if self.covers(member) else value

    def input(self, given: Input, *, refused: bool) -> Input:
        """Of input that did not fit the rules, nobody knows which values are sensitive."""
        return reduce(lambda given, redactor: redactor.input(given), self._redactors(refused), given)

    def call(self, call: dict[str, Any]) -> dict[str, Any]:
        return reduce(lambda call, redactor: redactor.call(call), self._redactors(), call)

    def answer(self, function: str, value: object) -> object:
        event = Returned(function, (), value)
        return value if all(mask.event(event, {}) == event for mask in self._masks) else hidden(value)

    def error(self, failure: Failure) -> str:
        if self and failure.refused:
            return HIDDEN_ERROR
        return reduce(lambda text, each: each.message(text, failure.rule), self._redactors(), failure.message)

    def _redactors(self, everything: bool = False) -> Iterator[Redactor]:
        return (Redactor(mask, everything) for mask in self._masks)


def telling(sources: Iterable[Source]) -> list[Source]:
    """Of many texts, one for each set of secrets: a veil over these hides as much of the input."""
    by_secrets = {}
    for source in sources:
        secrets = Mask(compiled.ruleset_of(source).program).secrets()
        by_secrets[frozenset((member.name, _binding(owner, member)) for owner, member in secrets)] = source
    return list(by_secrets.values())


def _secret_in(program: Program, masks: dict[Program, Mask]) -> Iterator[Place]:
    for name, owner in {"": program.values, **program.types}.items():
        for member in owner.members.values():
            if any(_is_secret(owner, member, other, mask) for other, mask in masks.items() if mask):
                yield name, member.name


def _is_secret(owner: FactType, member: Member, other: Program, mask: Mask) -> bool:
    twin = other.types.get(owner.name) if owner.name else other.values
    if twin and member.name in twin.members:
        if mask.covers(owner.name, member.name):
            return True
        if _binding(twin, twin.members[member.name]) == _binding(owner, member):
            return False
    return any(
        overlaps(owner, member, holder, secret)
        if owner.kind is Kind.XML
        else not json_keys(member).isdisjoint(json_keys(secret))
        for holder, secret in mask.secrets()
    )


def _binding(owner: FactType, member: Member) -> object:
    return member.path, *((each.name, each.kind, each.path) for each in holders(owner))
