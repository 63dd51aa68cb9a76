"""The friendly phrases that declarations give, in place of the names that a rule uses."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from engine.language import model as m
from engine.language.names import Names
from engine.language.printer import print_action, print_expression
from engine.language.types import FactType

_SLOT = re.compile(r"\{([0-9]{1,3})\}")


class Phrase(m.Name):
    """Its `name` is the wording."""

    stands_for: str = ""


def phrase_of(
    reference: str, names: Names, aliases: Mapping[str, FactType], given: Sequence[str] | None = None
) -> str:
    """Of `Name`, `fact.Member` or `fact.Member=`; empty if it has none. `given` fills its slots."""
    owner, _, member = reference.rpartition(".")
    if not owner:
        phrase = names.phrases.get(reference, "")
    elif names.phrases and (fact_type := aliases.get(owner) or names.types.get(owner)):
        phrase = names.phrase(fact_type, member)
        phrase += f" ({owner})" if phrase and owner != fact_type.name else ""
    else:
        phrase = ""
    slots = {str(index): text for index, text in enumerate(given or ())}
    # What a phrase has no slot for must still show.
    unplaced = [text for index, text in slots.items() if f"{{{index}}}" not in phrase]
    filled = _SLOT.sub(lambda slot: slots.get(slot[1], "…"), phrase)
    return f"{filled} ({', '.join(unplaced)})" if phrase and unplaced else filled


def worded(rule: m.Rule, names: Names) -> m.Rule:
    """For showing only: the result is no longer a rule that could be checked."""
    bindings = (each for each in m.walk(rule) if isinstance(each, m.Binding))
    aliases = {each.name: names.types[each.type.name] for each in bindings if each.type.name in names.types}

    def reworded(node: Any) -> Any:
        if isinstance(node, tuple):
            return tuple(map(reworded, node))
        if not isinstance(node, m.Node) or isinstance(node, m.Binding | m.Control):
            return node
        given: list[str]
        inner: Any = replace(node, **{name: reworded(getattr(node, name)) for name in _parts(node)})
        match node:
            case m.Name(name):
                reference, given, written = name, [], name
            case m.Access():
                reference, given, written = print_expression(node), [], print_expression(node)
            case m.Call(name, _, owner):
                reference, written = f"{owner}.{name}" if owner else name, print_expression(node)
                given = list(map(print_expression, inner.arguments))
            case m.Assign(m.Access() as target):
                reference, written = f"{print_expression(target)}=", print_action(node)
                given = [print_expression(inner.value)]
            case _:
                return inner
        phrase = phrase_of(reference, names, aliases, given)
        return Phrase(phrase, written) if phrase else inner

    return replace(rule, condition=reworded(rule.condition), actions=reworded(rule.actions))


def _parts(node: m.Node) -> list[str]:
    """A new fact's type stays a name."""
    return [name for name in node.__struct_fields__ if name != "type"]
