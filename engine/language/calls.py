"""Checks calls: of built-ins, of the host's functions and actions, and of methods."""

from engine.language import model as m
from engine.language import program as p
from engine.language import words
from engine.language.conversions import MOMENTS, NUMBERS, ORDERED, applied
from engine.language.operands import OperandChecker
from engine.language.problems import Refusal, refuse
from engine.language.types import FactType, ListOf, Scalar, Signature, Type
from engine.values.builtins import BUILTINS, BuiltinFunction, Family
from engine.wording import counted

_LISTS = tuple(ListOf(scalar) for scalar in Scalar)
_FAMILIES: dict[Family, tuple[Type, ...]] = {
    Family.NUMBER: NUMBERS,
    Family.MOMENT: MOMENTS,
    Family.ORDERED: ORDERED,
    Family.SIZED: (Scalar.TEXT, *_LISTS),
    Family.DATED: (Scalar.TEXT, *MOMENTS),
    Family.LIST: _LISTS,
    Family.NUMBERS: tuple(map(ListOf, NUMBERS)),
    Family.ANY: (*Scalar, *_LISTS),
}


def check_call(checker: OperandChecker, node: m.Call) -> p.Expression:
    """A FUNCTION hides a built-in of its name, so a new built-in never breaks a ruleset."""
    _refuse_unread(node)
    names, text = checker.names, checker.text(node)
    if node.owner or node.name in names.functions:
        signature, target = _method(checker, node) if node.owner else (names.functions[node.name], None)
        if signature.result is None:
            raise refuse(node, f"{node.name} gives no result, so it can only be an action.")
        return p.HostCall(signature, target, _arguments(checker, node, signature), signature.result, text)
    builtin = BUILTINS.get(node.name.upper())
    if node.name.upper() in words.AGGREGATES and len(node.arguments) == 1:
        argument = node.arguments[0]
        if not (builtin and not builtin.repeats and isinstance(checker.expression(argument).type, ListOf)):
            raise _without_range(checker, node, argument)
    if builtin:
        return _builtin(checker, node, builtin, text)
    if node.name in names.actions:
        raise refuse(
            node, f"{node.name} is an ACTION and gives no result. Declare it as a FUNCTION to use one."
        )
    known = [builtin.name for builtin in BUILTINS.values()]
    message = f"No function is called {node.name}."
    raise names.unknown(message, node.name, node.start, names.functions, known, words.AGGREGATES)


def check_perform(checker: OperandChecker, node: m.Call) -> p.Perform:
    _refuse_unread(node)
    names = checker.names
    if node.owner:
        signature, target = _method(checker, node)
    elif node.name in names.actions:
        signature, target = names.actions[node.name], None
    elif node.name in names.functions or node.name.upper() in BUILTINS:
        raise refuse(node, f"{node.name} is a function, so its result must be assigned to something.")
    else:
        message = f"No ACTION is called {node.name}."
        raise names.unknown(message, node.name, node.start, names.actions, words.VERBS, code="unknown-action")
    return p.Perform(signature, target, _arguments(checker, node, signature))


def _refuse_unread(node: m.Call) -> None:
    match node:
        case m.Call(words.NOT_UNDERSTOOD, (m.Text(cause),), None):
            message = f"The import did not understand this. {cause}. Rewrite it, or delete the rule."
            raise refuse(node, message, code="not-understood")


def _without_range(checker: OperandChecker, node: m.Call, argument: m.Expression) -> Refusal:
    owner = next((each.owner for each in m.walk(argument) if isinstance(each, m.Access)), None)
    written = f"{node.name.upper()}({checker.text(argument)} FOR {owner or 'Type'})"
    return refuse(node, f"Say which facts this is over: write {written}.", written if owner else None)


def _method(checker: OperandChecker, node: m.Call) -> tuple[Signature, p.Variable | None]:
    assert node.owner
    target = checker.fact(node.owner, node.start)
    if node.name not in target.type.methods:
        start = checker.source.find(node.name, node.start + len(node.owner))
        raise checker.missing(target.type, "method", node.name, start)
    return target.type.methods[node.name], target


def _arguments(checker: OperandChecker, node: m.Call, signature: Signature) -> tuple[p.Expression, ...]:
    if len(node.arguments) != len(signature.parameters):
        raise _miscounted(node, f"{node.name}({', '.join(map(str, signature.parameters))})")
    pairs = zip(node.arguments, signature.parameters, strict=True)
    return tuple([checker.typed(argument, wanted, node.name) for argument, wanted in pairs])


def _miscounted(node: m.Call, usage: str) -> Refusal:
    return refuse(node, f"Expected {usage}, but found {counted(len(node.arguments), 'argument')}.")


def _builtin(checker: OperandChecker, node: m.Call, builtin: BuiltinFunction, text: str) -> p.Expression:
    count, parameters = len(node.arguments), builtin.parameters
    if count < builtin.fewest or (count > len(parameters) and not builtin.repeats):
        raise _miscounted(node, builtin.usage)
    if builtin.name == "Position":
        fact = checker.expression(node.arguments[0])
        if not isinstance(fact, p.Variable) or not fact.type.parent:
            raise checker.misfit(node.arguments[0], fact, "a nested fact", "Position")
        return p.Position(fact)
    if builtin.name == "Text" and count == 2:
        parameters = Family.NUMBER, Scalar.INTEGER
    wanted = [*parameters, *parameters[-1:] * (count - len(parameters))]
    values = [_argument(checker, *pair, builtin.name) for pair in zip(node.arguments, wanted, strict=False)]
    if builtin.name == "If":
        (then, otherwise), result = checker.alike(node, node.arguments[1:], values[1:])
        return p.Choice(values[0], then, otherwise, result)
    if builtin.repeats or parameters == (Family.MOMENT, Family.MOMENT):
        values, result = checker.alike(node, node.arguments, values)
    else:
        result = values[0].type if values else Scalar.NULL
    if builtin.name == "Coalesce":
        return p.Coalesce(tuple(values), result)
    if builtin.function is None:
        return p.Read(checker.values, p.TODAY if builtin.name == "Today" else p.NOW)
    if builtin.name == "Round" and count == 1:
        result = Scalar.INTEGER
    result = builtin.result or (result.item if isinstance(result, ListOf) else result)
    return applied(builtin.function, values, result, text)


def _argument(
    checker: OperandChecker, node: m.Expression, wanted: Scalar | Family, name: str
) -> p.Expression:
    if isinstance(wanted, Scalar):
        return checker.typed(node, wanted, name)
    value = checker.expression(node)
    if wanted is Family.MOMENT and isinstance(value, p.Constant) and value.type is Scalar.TEXT:
        return checker.alike(node, [node], [value], Scalar.DATE)[0][0]
    if isinstance(value.type, FactType) or (
        value.type not in _FAMILIES[wanted] and value.type is not Scalar.NULL
    ):
        raise checker.misfit(node, value, wanted, name)
    return value
