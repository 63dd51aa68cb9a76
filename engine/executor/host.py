"""Calls from rules to the host program: functions, actions, methods and constructors."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from engine.errors import RunError, did_you_mean
from engine.executor.memory import Fact
from engine.executor.state import State
from engine.facts.convert import Unfit, converter, plain
from engine.facts.objects import ObjectFact, described
from engine.language.types import Signature

type Named[T] = Mapping[str, T] | Iterable[T]


class Host:
    def __init__(self, functions: Named[Callable[..., Any]] = (), classes: Named[type] = ()) -> None:
        self.functions = _by_name(functions)
        self.classes = _by_name(classes)


def _by_name[T: Callable[..., Any]](given: Named[T]) -> dict[str, T]:
    return dict(given) if isinstance(given, Mapping) else {each.__name__: each for each in given}


def _for_host(arguments: Sequence[object]) -> list[object]:
    return [
        a.for_host() if isinstance(a, Fact) else list(a) if isinstance(a, tuple) else a for a in arguments
    ]


def _invoke(s: State, name: str, function: Callable[..., object], arguments: Sequence[object]) -> object:
    # The host may take any time, so the limits are due for a check.
    s.ticks = 0
    try:
        return function(*arguments)
    except Exception as error:
        raise RunError(f"{name} raised {described(error)}") from error


def _answer(signature: Signature, returned: object) -> object:
    try:
        return converter(signature.result)(returned) if signature.result else None
    except Unfit as cause:
        raise RunError(f"the result of {signature.name} does not fit: {cause}") from None


def call_function(s: State, signature: Signature, arguments: Sequence[object]) -> object:
    name, functions = signature.name, s.host.functions
    if name not in functions:
        raise RunError(f"the FUNCTION {name} is not registered by the host.{did_you_mean(name, functions)}")
    given = _for_host(arguments)
    answer = _answer(signature, _invoke(s, name, functions[name], given))
    if s.interceptor is not None:
        s.interceptor.function_returned(name, given, answer)
    return answer


def perform_action(s: State, signature: Signature, arguments: Sequence[object]) -> None:
    _list_call(s, signature.name, arguments)
    if (action := s.host.functions.get(signature.name)) is not None:
        _invoke(s, signature.name, action, _for_host(arguments))


def _list_call(s: State, name: str, arguments: Sequence[object]) -> None:
    s.calls.append(
        {"action": name, "args": [a.shown() if isinstance(a, Fact) else plain(a) for a in arguments]}
    )
    if s.interceptor is not None:
        s.interceptor.action_called(name, arguments)


def _invoke_method(s: State, fact: Fact, signature: Signature, arguments: Sequence[object]) -> object:
    def method(*given: object) -> object:
        return getattr(fact.data, signature.name)(*given)

    return _invoke(s, f"{fact.type_name}.{signature.name}", method, _for_host(arguments))


def call_method(s: State, fact: Fact, signature: Signature, arguments: tuple[object, ...]) -> object:
    if not isinstance(fact, ObjectFact):
        raise RunError(f"{fact.type_name}.{signature.name} is a method, so it needs a real Python object.")
    if signature.side_effects:
        return _answer(signature, _invoke_method(s, fact, signature, arguments))
    if (key := (signature.name, arguments)) not in fact.answers:
        fact.answers[key] = _answer(signature, _invoke_method(s, fact, signature, arguments))
    return fact.answers[key]


def perform_method(s: State, fact: Fact, signature: Signature, arguments: Sequence[object]) -> None:
    if isinstance(fact, ObjectFact) and hasattr(fact.data, signature.name):
        _invoke_method(s, fact, signature, arguments)
    else:
        _list_call(s, f"{fact.type_name}.{signature.name}", arguments)
