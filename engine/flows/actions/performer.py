"""Performs a task's action, and turns whatever happens into an outcome."""

import inspect
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from engine.errors import InputError, did_you_mean
from engine.facts.files import Input, read_facts
from engine.flows import parameters as p
from engine.flows.actions.http import Web
from engine.flows.failure import Code, Error, Failure
from engine.flows.position import Call, Outcome
from engine.flows.step import outcome_of

type Functions = Mapping[str, Callable[..., Any]]
type RunRules = Callable[[p.Execute, Sequence[Input], Call], Outcome]

notes = logging.getLogger("rulewright.flows")


@dataclass(frozen=True)
class Performer:
    run_rules: RunRules
    web: Web
    functions: Functions = field(default_factory=dict)
    actions: Functions = field(default_factory=dict)

    def perform(self, call: Call) -> Outcome:
        try:
            return self._outcome(call)
        except Failure as failure:
            return Outcome(error=failure.error)

    def _outcome(self, call: Call) -> Outcome:
        match call.action:
            case p.EXECUTE:
                execute = p.typed(call.parameters, p.Execute)
                return self.run_rules(execute, _facts(execute), call)
            case p.INVOKE:
                invoke = p.typed(call.parameters, p.Invoke)
                function = _found(self.functions, invoke.function, "function", "FC.FunctionNotFound")
                return outcome_of({"Header": {}, "Body": _call_host(function, invoke.body, call, "FC")})
            case p.REQUEST:
                return outcome_of(self.web.request(p.typed(call.parameters, p.Request), call))
            case p.LOG:
                message = p.typed(call.parameters, p.Log).message
                notes.info("%s, %s: %r", call.execution, call.state, message)
                return outcome_of({"Message": message})
        action = _found(self.actions, call.action, "action", Code.ACTION_NOT_FOUND)
        return outcome_of(_call_host(action, call.parameters, call, call.action.partition(":")[0]))


def host_actions(modules: Iterable[ModuleType]) -> Functions:
    """A module registers actions as `ACTIONS = {"Mail:Send": send}`."""
    return {name: action for module in modules for name, action in getattr(module, "ACTIONS", {}).items()}


def rules_error(error: Exception) -> Error:
    return Error.of(f"Rules.{type(error).__name__}", str(error))


def _facts(execute: p.Execute) -> list[Input]:
    given = execute.facts if isinstance(execute.facts, list) else [execute.facts]
    try:
        return [read_facts(each, "facts") if isinstance(each, str) else each for each in given]
    except InputError as error:
        raise Failure(rules_error(error).code, str(error)) from None


def _found(registered: Functions, name: str, what: str, code: str) -> Callable[..., Any]:
    if name not in registered:
        raise Failure(
            code, f"The host has registered no {what} {name}.{did_you_mean(name[:200], registered)}"
        )
    return registered[name]


def _call_host(function: Callable[..., Any], argument: object, call: Call, service: str) -> Any:
    try:
        if "context" in inspect.signature(function).parameters:
            return function(argument, context=call)
        return function(argument)
    except Failure:
        raise
    except (Exception, SystemExit) as error:
        raise Failure(f"{service}.{type(error).__name__}", str(error)) from error
