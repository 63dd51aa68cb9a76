"""The Python that a stored ruleset can call: what the modules in HOST_MODULES define, and nothing else."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from engine.executor.host import Host
from engine.facts.objects import described
from engine.language.program import Program
from engine.language.types import Kind
from engine.ruleset import Ruleset

type Provided = dict[str, Callable[..., Any]]


def provided() -> Provided:
    return _from_modules(tuple(settings.HOST_MODULES))


def hosted(ruleset: Ruleset, perform_actions: bool, given: Host) -> Ruleset:
    """Without `perform_actions` it gets FUNCTIONs alone, since constructors and methods act too."""
    known = provided()
    if not (known or given.functions or given.classes):
        return ruleset
    program = ruleset.program
    called = (*program.functions, *program.actions) if perform_actions else program.functions
    return ruleset.with_host(
        functions={name: known[name] for name in called if name in known} | given.functions,
        classes=(_classes(program) if perform_actions else {}) | given.classes,
    )


def acts_outside(program: Program) -> bool:
    """Whether a run can do something that must not be done twice."""
    return not provided().keys().isdisjoint(program.actions) or bool(_classes(program))


def _classes(program: Program) -> dict[str, type]:
    named = (
        (each.name, provided().get(each.name)) for each in program.types.values() if each.kind is Kind.CLASS
    )
    return {name: found for name, found in named if isinstance(found, type)}


@cache
def _from_modules(names: tuple[str, ...]) -> Provided:
    known: Provided = {}
    for name in names:
        try:
            offered = _offered_by(import_module(name))
        except Exception as error:
            raise ImproperlyConfigured(
                f"The host module {name} cannot be loaded: {described(error)}"
            ) from error
        if twice := known.keys() & offered.keys():
            raise ImproperlyConfigured(f"Two host modules define {min(twice)}.")
        known |= offered
    return known


def _offered_by(module: ModuleType) -> Provided:
    """What a module merely imports, such as `open` or `system`, is offered only if `__all__` lists it."""
    if hasattr(module, "__all__"):
        return {name: found for name in module.__all__ if callable(found := getattr(module, name))}
    return {
        name: found
        for name, found in vars(module).items()
        if callable(found)
        and not name.startswith("_")
        and getattr(found, "__module__", "") == module.__name__
    }
