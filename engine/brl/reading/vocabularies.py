"""A BRL vocabulary as a shared vocabulary's declarations."""

from engine.brl import dotnet
from engine.brl.elements import LINK, NotUnderstood, children, content, parts, tag
from engine.brl.origins import DotNetClass, Selection, WholeDocument, as_comments
from engine.brl.reading.catalogue import Catalogue, FactType, looks_like_field
from engine.brl.reading.definitions import Definition, Glossary, definitions_in
from engine.brl.reading.members import Member, Method, Slot
from engine.brl.reading.sources import Source, read_source, whole_fact
from engine.brl.report import Report
from engine.facts.xml_paths import Element
from engine.language import model as m

_ANY_DOCUMENT = Source(WholeDocument("Xml", ""), ("XmlDocument",), "/")
_VALUES = ("literaldefinition", "setdefinition", "rangedefinition")


class VocabularyReader:
    def __init__(self, element: Element, glossary: Glossary, report: Report) -> None:
        self.catalogue = Catalogue()
        self.unread: list[Definition] = []
        self._glossary = glossary
        self._report = report
        self._lists: dict[Element, str] = {}
        self._enums: set[str] = set()
        definitions = [definition for _, definition in definitions_in(element)]
        self._fields = {each.body.get("member") for each in definitions if _reads_field(each)}
        # Values and types come first, since a member's parameters refer to them.
        for step in (self._declare, self._add_member):
            for definition in definitions:
                try:
                    if definition not in self.unread:
                        step(definition)
                except NotUnderstood as cause:
                    self.unread.append(definition)
                    report.not_understood.append(f"The definition “{definition.name}” is left out. {cause}.")
        if self._enums:
            names = ", ".join(sorted(self._enums))
            report.mapped.append(f"Parameters of these types are taken to be enums, so integers: {names}.")

    def _declare(self, definition: Definition) -> None:
        if tag(definition.body) in _VALUES:
            self._constant(definition)
            return
        owner = self._owner(definition)
        if not _names_member(definition):
            owner.phrase = owner.phrase or definition.phrase
            owner.description = owner.description or definition.description

    def _constant(self, definition: Definition) -> None:
        kind, values = tag(definition.body), self._values(definition.body)
        if len(values) != {"literaldefinition": 1, "rangedefinition": 2}.get(kind, len(values) or 1):
            raise NotUnderstood(f"<{kind}> holds {len(values)} values")
        constant = m.Const(
            definition.name,
            values[0] if kind == "literaldefinition" else m.List(tuple(values)),
            is_range=kind == "rangedefinition",
            phrase=definition.phrase,
            above=as_comments(definition.description),
        )
        name = self.catalogue.constant(constant).name
        if kind != "literaldefinition":
            self._lists[definition.body] = name

    def _values(self, body: Element) -> list[m.Expression]:
        """The literals under it, and those of the constants that it links to."""
        values = []
        for element in body.iterdescendants("*"):
            if of := dotnet.type_named(tag(element)):
                values.append(dotnet.literal(content(element), of))
            elif element.get("element") and len(parts(_parent(element))) <= (tag(element) != LINK):
                target = self._glossary.target_of(element)
                if (
                    target is None
                    or tag(target.body) != "literaldefinition"
                    or target.body.findall(".//*[@element]")
                ):
                    raise NotUnderstood("It takes a value from a definition that is not at hand")
                values += self._values(target.body)
        return values

    def _owner(self, definition: Definition) -> FactType:
        info = next((each for each in parts(definition.body) if tag(each).endswith("info")), None)
        if info is None:
            raise NotUnderstood(f"<{tag(definition.body)}> is an unknown kind of definition")
        source = read_source(info)
        return self.catalogue.type_of(source if _names_member(definition) else whole_fact(source))

    def _add_member(self, definition: Definition) -> None:
        if tag(definition.body) in _VALUES or not _names_member(definition):
            return
        body, owner = definition.body, self._owner(definition)
        arguments = sorted(children(body, "argument"), key=lambda each: each.get("position", "").zfill(9))
        slots = [self._parameter(each) for each in arguments]
        member: Member | Method
        if name := body.get("member"):
            member = owner.class_member(name, slots, name in self._fields)
        elif column := body.get("column"):
            member = owner.member(column, column)
        else:
            member = owner.xml_member(
                body.get("field", "").strip(), body.get("fieldalias", ""), definition.name
            )
        if isinstance(member, Member):
            member.slot.state(definition.type or (slots[0].type if slots else self._enum(body)))
            member.choices = member.choices or self._choices(arguments)
        elif body.get("type", "void").lower().removeprefix("system.") != "void":
            member.result = member.result or Slot(definition.type or self._enum(body))
        definition.word(member, assigns=bool(arguments))
        said = (member.phrase, member.setting if isinstance(member, Member) else "")
        notes = [definition.description, "" if definition.phrase in said else f"Also: {definition.phrase}"]
        member.description = "\n".join(dict.fromkeys([member.description, *notes]))

    def _parameter(self, argument: Element) -> Slot:
        typed = next((each for each in argument.iter("*") if each.get("type")), None)
        if typed is None:
            linked = (self._glossary.target_of(each) for each in argument.iter("*"))
            return Slot(next((each.type for each in linked if each), None))
        name, types = typed.get("type", "").partition(",")[0], self.catalogue.types
        if name.endswith("TypedXmlDocument"):
            documents = (each for each in types.values() if isinstance(each.source.origin, Selection))
            return Slot(fact=(next(documents, None) or self.catalogue.type_of(_ANY_DOCUMENT)).name)
        if owner := types.get(Source(DotNetClass(name, ""), ()).key):
            return Slot(fact=owner.name)
        return Slot(dotnet.type_named(name) or self._enum(typed))

    def _enum(self, typed: Element) -> str | None:
        name = typed.get("type", "object").partition(",")[0].rpartition(".")[2]
        if name.lower() == "object":
            return None
        self._enums.add(name)
        return dotnet.INT

    def _choices(self, arguments: list[Element]) -> str:
        targets = (self._glossary.target_of(each) for argument in arguments for each in argument.iter("*"))
        return next((self._lists[each.body] for each in targets if each and each.body in self._lists), "")


def _parent(element: Element) -> Element:
    parent = element.getparent()
    assert parent is not None
    return parent


def _names_member(definition: Definition) -> bool:
    return any(map(definition.body.get, ("member", "field", "column")))


def _reads_field(definition: Definition) -> bool:
    name = definition.body.get("member")
    return bool(name and definition.type and looks_like_field(name) and len(parts(definition.body)) == 1)
