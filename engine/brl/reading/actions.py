"""Reads one action."""

from collections.abc import Iterator

from engine.brl import dotnet
from engine.brl.elements import NotUnderstood, children, flag, parts, tag
from engine.brl.origins import WholeDocument
from engine.brl.reading.definitions import Definition
from engine.brl.reading.members import Method
from engine.brl.reading.values import MEMBERS, ValueReader
from engine.facts.xml_paths import Element
from engine.language import model as m

_VERBS: dict[str, m.Verb] = {
    "assert": "Assert",
    "reassert": "Assert",
    "update": "Update",
    "retract": "Retract",
    "retractbytype": "RetractByType",
}
_CREATIONS = ("createobject", "create", "creation", "constructor")


def read_action(values: ValueReader, wrapped: Element) -> list[m.Action]:
    element, label = values.unwrapped(wrapped)
    name = tag(element)
    if name in ("halt", "clear"):
        return [m.Control("Halt" if name == "halt" else "Clear")]
    if name in MEMBERS:
        return [_on_member(values, element, label)]
    if name in _VERBS and parts(element):
        return [action for each in parts(element) for action in _on_fact(values, _VERBS[name], each)]
    raise NotUnderstood(f"The action <{name}> is unknown, or names no fact")


def _on_member(values: ValueReader, element: Element, label: Definition | None) -> m.Action:
    use = values.use(element, label)
    member = use.member
    if isinstance(member, Method):
        member.uncached.add(flag(element, "sideeffects", True))
        return values.call(use, member)
    if not use.arguments:
        raise NotUnderstood(f"{use.owner}.{member.name} is read, and nothing is done with it")
    (value,) = use.arguments
    member.assigned = True
    given = value.slot.stated if value.slot else value.type
    # A field that was read as a text may well go into a number.
    if use.type or given != dotnet.STRING or value.spelling is not None:
        member.slot.state(use.type or given)
    member.slot.guess(value.type)
    # A property has one type, where a method may return any object.
    if value.member and not value.member.slot.stated and member.slot.stated != dotnet.STRING:
        value.member.slot.state(member.slot.stated)
    return m.Assign(m.Access(use.owner, member.name), value.handed_on(member.slot.type))


def _on_fact(values: ValueReader, verb: m.Verb, wrapped: Element) -> Iterator[m.Action]:
    element, _ = values.unwrapped(wrapped)
    if verb == "Assert" and (tag(element) in _CREATIONS or element.get("member") == ".ctor"):
        yield _creation(values, element)
        return
    # Given a field or a column, a control function acts on the fact that has it.
    ref = element.get("ref") or element.get("xmldocumentref") or element.get("datarowref")
    if ref is None:
        raise NotUnderstood(f"{verb} is given <{tag(element)}>, where only a fact can stand here")
    name, fact_type = values.named(ref, whole=True)
    yield m.Control(verb, (m.Name(fact_type.name if verb == "RetractByType" else name),))
    if verb.startswith("Retract") and isinstance(fact_type.source.origin, WholeDocument):
        for selected in values.setting.catalogue.of_document(fact_type):
            yield m.Control("RetractByType", (m.Name(selected.name),))


def _creation(values: ValueReader, element: Element) -> m.Create:
    refs = (each.get("classref") or each.get("ref") for each in element.iter("*"))
    _, fact_type = values.named(next(filter(None, refs), ""), whole=False)
    given = list(map(values.term, children(element, "argument")))
    if not all(each.fact for each in given):
        raise NotUnderstood(
            f"BRL does not say which members the arguments of a new {fact_type.name} fill. "
            f"Write Assert new {fact_type.name}(Member = value)"
        )
    return m.Create(m.Name(fact_type.name), tuple([m.Argument(None, each.node) for each in given]))
