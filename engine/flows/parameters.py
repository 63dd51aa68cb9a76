"""The built-in actions' parameters: checked for their names in a definition, and for their types in a run."""

from functools import cache
from typing import Any, Literal

import msgspec
from msgspec import Struct, field, structs

from engine.errors import InputError
from engine.flows.document import Node
from engine.flows.failure import Code, Failure
from engine.flows.fields import SUFFIX, Notes, respelt

EXECUTE = "Rules:Execute"
INVOKE = "FC:InvokeFunction"
REQUEST = "HTTP:Request"
START = "FNF:StartExecution"
ASK = "Person:Ask"
LOG = "Log:Write"

CREDENTIAL_HEADERS = ("authorization", "proxy-authorization", "cookie", "x-api-key")


class Execute(Struct):
    ruleset: str
    # JSON facts, the text of an XML document, or a list of both.
    facts: dict[str, Any] | str | list[dict[str, Any] | str] = field(default_factory=dict)
    version: int | None = None


class Invoke(Struct, rename="camel"):
    resource_arn: str
    invocation_type: Literal["Sync", "Async"] = "Sync"
    body: Any = None

    @property
    def function(self) -> str:
        return self.resource_arn.rpartition("functions/")[2].partition("/")[0]


class Request(Struct, rename="camel"):
    url: str
    method: str = "GET"
    headers: dict[str, Any] = field(default_factory=dict)
    body: Any = None
    # From a header's name to the name of the secret that is its value.
    secret_headers: dict[str, str] = field(default_factory=dict)
    fail_on_error: bool = False


class Start(Struct, rename="camel"):
    resource_arn: str
    execution_name: str = ""
    input: Any = field(default_factory=dict)

    @property
    def flow(self) -> str:
        return self.resource_arn.rpartition(":")[2].rpartition("/")[2]


class Ask(Struct):
    question: str
    details: Any = None
    # Each becomes a button, whose answer is {"answer": choice}.
    choices: list[str] = field(default_factory=list)


class Log(Struct):
    message: str


SHAPES: dict[str, type[Struct]] = {
    EXECUTE: Execute,
    INVOKE: Invoke,
    REQUEST: Request,
    START: Start,
    ASK: Ask,
    LOG: Log,
}


@cache
def _required(shape: type[Struct]) -> dict[str, bool]:
    return {each.encode_name: each.required for each in structs.fields(shape)}


def _respelt[Value](given: dict[str, Value], shape: type[Struct]) -> dict[str, Value]:
    """Otherwise `Method: POST` would be ignored, and the request be a GET."""
    return {name: given[key] for key, name in respelt(given, _required(shape)).items()}


def typed[Shape: Struct](parameters: Any, shape: type[Shape]) -> Shape:
    if isinstance(parameters, dict):
        parameters = _respelt(parameters, shape)
    try:
        return msgspec.convert(parameters, shape, strict=False)
    except msgspec.ValidationError as error:
        raise Failure(Code.INVALID_PARAMETERS, str(error).replace("`$", "`Parameters")) from None


def chosen(output: Any, choices: list[str]) -> dict[str, Any]:
    """A person's answer as the choices spell it. Any other would take a Choice's Default unnoticed."""
    answer = output.get("answer") if isinstance(output, dict) else None
    if isinstance(answer, str) and (choice := respelt([answer], choices)[answer]) in choices:
        return {**output, "answer": choice}
    raise InputError('The output must be {"answer": …}, with one of the question\'s choices.')


def check_parameters(action: Node, parameters: Node | None, notes: Notes) -> None:
    if not (shape := SHAPES.get(action.text)):
        meant = notes.hints.closest(action.text, SHAPES)
        if meant and meant.partition(":")[0].lower() == action.text.partition(":")[0].lower():
            message = f"{action.text} is not built in, so the host must register it. Did you mean {meant}?"
            notes.findings.append(action.problem(message, "unknown-action", meant))
        return
    mapping = parameters.value if parameters and isinstance(parameters.value, dict) else {}
    given = _respelt({key.removesuffix(SUFFIX): node for key, node in mapping.items()}, shape)
    required = _required(shape)
    for name in required:
        if required[name] and name not in given:
            notes.error(action, f"{action.text} needs the parameter {name}.")
    for name in given.keys() - required.keys():
        message = f"{action.text} ignores the parameter {name}.{notes.hints.sentence(name, required)}"
        notes.findings.append(given[name].key.problem(message, "unknown-parameter"))
    if action.text == EXECUTE and "ruleset" in given and not given["ruleset"].key.text.endswith(SUFFIX):
        notes.rulesets.append(given["ruleset"])
    if action.text == REQUEST and "headers" in given and isinstance(given["headers"].value, dict):
        for name, node in given["headers"].value.items():
            if name.lower() in CREDENTIAL_HEADERS:
                message = (
                    f"A credential does not belong in a flow. Name a secret for {name} under secretHeaders."
                )
                notes.error(node.key, message)
