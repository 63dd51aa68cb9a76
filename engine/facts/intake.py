"""Sorts a run's inputs into JSON facts, VALUEs, documents and objects."""

import sys
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, cast

from engine.errors import InputError, did_you_mean
from engine.executor.memory import at
from engine.executor.state import State
from engine.facts.convert import Unfit, converter, shown
from engine.facts.keys import folded_key
from engine.language.types import Kind, Scalar

if TYPE_CHECKING:
    from engine.translator.machine import Machine


def take_inputs(machine: Machine, s: State, inputs: Iterable[Any]) -> dict[str, Any]:
    """Asserts the facts, and returns the VALUEs that came with them."""
    values: dict[str, Any] = {}
    loaders, respelt = machine.loaders, False
    try:
        for given in inputs:
            if type(given) is not dict and s.known_classes and (make := s.known_classes.get(given.__class__)):
                machine.objects.take(s, given, make)
            elif type(given) is dict or not _take_other(machine, s, given):
                for name, item in given.items():
                    if name in loaders:
                        loaders[name](s, item)
                    elif name in machine.program.values.members and name not in values and not respelt:
                        values[name] = item
                    else:
                        _take_named(machine, s, name, item, values)
                        respelt = True
    except Unfit as cause:
        raise InputError(str(cause)) from cause.__cause__
    return values


def _take_other(machine: Machine, s: State, given: Any) -> bool:
    """Takes a document or an object; leaves a mapping."""
    etree = sys.modules.get("lxml.etree")
    if etree and isinstance(given, etree._Element | etree._ElementTree):
        machine.xml.take(s, given)
    elif make := machine.objects.maker_for(s, given):
        machine.objects.take(s, given, make)
    elif isinstance(given, Mapping):
        return False
    elif given is None or isinstance(given, str | bytes | list | tuple):
        raise InputError(
            f"An input is a mapping of facts, an lxml tree or element, or an object; got {shown(given)}."
        )
    else:
        raise InputError(
            f"This {type(given).__name__} is not an instance of any top-level CLASS type. "
            "Declare its type, and give its class in `classes`."
        )
    return True


def declared_name(machine: Machine, name: object) -> str:
    """The type or VALUE that a top-level key means, however it is spelt."""
    names = [*machine.program.types, *machine.program.values.members]
    if name in names:
        return str(name)
    alike = [each for each in names if folded_key(each) == folded_key(name)]
    if len(alike) != 1:
        raise InputError(
            f"{shown(name)} is not a declared fact type or VALUE.{did_you_mean(str(name), names)}"
        )
    return alike[0]


def _take_named(machine: Machine, s: State, key: str, item: object, values: dict[str, Any]) -> None:
    members = machine.program.values.members
    name = key if key in members else declared_name(machine, key)
    if name in machine.loaders:
        machine.loaders[name](s, item)
    elif fact_type := machine.program.types.get(name):
        if fact_type.kind is Kind.XML:
            raise InputError(f"{name} is an XML type, so its facts come from an XML document.")
        if fact_type.rows is not None:
            raise InputError(f"{name} is reference data, which comes with the rules and not with the input.")
        raise InputError(f"{name} is nested, so its facts go inside their {fact_type.parent}.")
    else:
        spelling = key if key == name and key in values else _spelling_in(values, key, name, members)
        if values.setdefault(spelling, item) != item:
            raise InputError(f"{name} is given twice: as {shown(values[spelling])} and as {shown(item)}.")


def _spelling_in(values: dict[str, Any], key: str, name: str, declared: Mapping[str, object]) -> str:
    """The key under which this VALUE was given before, if it was."""
    if name in values:
        return name
    respelt = values.keys() - declared.keys()
    return next((other for other in respelt if folded_key(other) == folded_key(name)), key)


def clock_reading(now: object) -> datetime:
    try:
        return cast(datetime | None, converter(Scalar.DATETIME)(now)) or datetime.now(UTC)
    except Unfit as cause:
        raise InputError(str(at("now", cause))) from None
