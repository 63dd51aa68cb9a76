"""Writes the definitions of a BRL vocabulary, and the links that point at them."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from uuid import NAMESPACE_URL, uuid5

from engine.brl import dotnet
from engine.brl.elements import LINK
from engine.brl.origins import FIELD, Connection, Selection, Table, as_description
from engine.brl.writing.bindings import BindingWriter, Bound, class_element, types_of
from engine.brl.writing.markup import Inexpressible, element, literal, literal_type
from engine.facts.xml_paths import Element
from engine.language import model as m
from engine.language.choices import literal_for
from engine.language.vocabulary import Vocabulary


def literals_of(value: object) -> list[m.Expression]:
    """A constant's value, or its items."""
    return list(map(literal_for, value if isinstance(value, tuple) else [value]))


class DefinitionWriter:
    """Each method gives the link to a definition, which it writes the first time."""

    def __init__(self, names: Vocabulary, bindings: BindingWriter, identity: str) -> None:
        # Made from the content, so that exporting twice gives one file.
        self.uri = uuid5(NAMESPACE_URL, identity)
        self.written: dict[str, Element] = {}
        self._taken: set[str] = set()
        self._names = names
        self._types = bindings.types
        self.constants = {node.name: node for node in names.declarations if isinstance(node, m.Const)}

    def constant(self, node: m.Const) -> Element:
        def body() -> Element:
            values = literals_of(self._names.constants[node.name].value)
            if m.Null() in values or not values:
                raise Inexpressible("has no value")
            of = literal_type(max(values, key=lambda each: "." in (dotnet.spelling(each) or "")), None)
            if not isinstance(self._names.constants[node.name].value, tuple):
                return element("literaldefinition", literal(values[0]), type=of)
            items = (element("valuedefinitionliteral", literal(each, of), type=of) for each in values)
            return element("rangedefinition" if node.is_range else "setdefinition", *items, type=of)

        return self._link(node.name, node.name, node.phrase, node.above, body)

    def fact(self, bound: Bound) -> Element:
        def body() -> Element:
            kind = "document" if isinstance(bound.origin, Selection) else "class"
            kind = "databasetable" if isinstance(bound.origin, Table) else kind
            return element("bindingdefinition", element(f"{kind}bindingdefinition", _info(bound)))

        return self._link(bound.node.name, bound.node.name, bound.node.phrase, bound.node.above, body)

    def member(self, bound: Bound, node: m.Member | m.Method, *, assigns: bool = False) -> Element:
        assigned = isinstance(node, m.Member) and assigns
        name = f"{'Set' * assigned}{node.name}"
        phrase = node.setting if isinstance(node, m.Member) and assigns else node.phrase
        comments = () if assigned and node.phrase else node.above
        return self._link(
            f"{bound.node.name}.{name}",
            name,
            phrase,
            comments,
            lambda: element("bindingdefinition", self._member_body(bound, node, assigned)),
        )

    def _member_body(self, bound: Bound, node: m.Member | m.Method, assigns: bool) -> Element:
        types = types_of(node)
        if isinstance(node, m.Method):
            arguments = self._arguments(types[: len(node.parameters)])
            called, result = node.path.value if node.path else node.name, types[-1] if node.result else "void"
            return element(
                "classmemberbindingdefinition", _info(bound), *arguments, member=called, type=result
            )
        path, parts = bound.path_of(node), [_info(bound), *self._arguments(types * assigns)]
        if assigns and node.choices:
            link = self.constant(self.constants[node.choices.name])
            parts[1][:] = [element("valuedefinitionreference", link, type=types[0])]
        match bound.origin:
            case Selection():
                kind = "documentelementbindingdefinition"
                return element(kind, *parts, field=path, fieldalias=node.name, type=types[0])
            case Table():
                return element("databasecolumnbindingdefinition", *parts, column=path, type=types[0])
        called, result = accessor(node, path, assigns=assigns), "void" if assigns else types[0]
        return element("classmemberbindingdefinition", *parts, member=called, type=result)

    def _arguments(self, types: list[str]) -> list[Element]:
        def named(of: str) -> str:
            if of not in self._types:
                return of
            match self._types[of].origin:
                case Selection():
                    return "Microsoft.RuleEngine.TypedXmlDocument"
                case Table():
                    return "Microsoft.RuleEngine.TypedDataRow"
            origin = self._types[of].class_named()
            return f"{origin.name}, {origin.assembly}"

        values = (element("valuedefinitionliteral", type=named(of)) for of in types)
        return [element("argument", value, position=position) for position, value in enumerate(values)]

    def _link(
        self, key: str, name: str, phrase: str, comments: Iterable[str], body: Callable[[], Element]
    ) -> Element:
        identifier = uuid5(self.uri, key)
        if key not in self.written:
            made = body()
            arguments = [deepcopy(each) for each in made.iter("{*}argument")]
            wording = element(
                "formatstring",
                *arguments,
                language="en-US",
                string=phrase or name,
                delimiter="{[0-9]+}" if arguments else None,
            )
            name = key if name in self._taken else name
            self._taken.add(name)
            self.written[key] = element(
                "vocabularydefinition",
                made,
                wording,
                id=identifier,
                name=name,
                description=as_description(comments),
            )
        return element(LINK, uri=self.uri, element=identifier)


def accessor(node: m.Member, path: str, *, assigns: bool) -> str:
    return path if FIELD in node.above else f"{'set' if assigns else 'get'}_{path}"


def _info(bound: Bound) -> Element:
    match bound.origin:
        case Selection(doctype, schema):
            selector, alias = bound.selector()
            place = {"schema": schema, "documenttype": doctype, "selector": selector, "selectoralias": alias}
            made = element("documentinfo")
        case Table(table, database, server):
            place = {"server": server, "database": database, "table": table}
            made = element("databaseinfo", connection=isinstance(bound.origin, Connection))
        case _:
            made, place = class_element("classinfo", bound.class_named()), {}
    made.attrib.update(place | {"instance": "0"})
    return made
