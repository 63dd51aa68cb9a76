"""A ruleset's fact types and members as Microsoft's engine knows them."""

from decimal import Decimal
from functools import cached_property

from engine.brl import dotnet, xpaths
from engine.brl.origins import (
    BareValue,
    Connection,
    DotNetClass,
    DotNetTypes,
    Origin,
    Selection,
    Table,
    WholeDocument,
    origin_in,
)
from engine.brl.writing.markup import Inexpressible, element
from engine.facts.xml_paths import Element
from engine.language import model as m
from engine.language.types import FactType, Kind, Scalar
from engine.language.vocabulary import Vocabulary

USUAL_INSTANCES = 16
_MSCORLIB = "mscorlib, Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089"
_CLASS_NAMES = {"int": "Int32", "long": "Int64", "short": "Int16", "float": "Single", "datetime": "DateTime"}


def system_class(of: str) -> DotNetClass:
    return DotNetClass(f"System.{_CLASS_NAMES.get(of, of.capitalize())}", _MSCORLIB)


class Bound:
    """One fact type."""

    def __init__(self, node: m.Fact, names: Vocabulary, others: dict[str, Bound]) -> None:
        self.node = node
        self.type: FactType = names.types[node.name]
        self._namespaces = names.namespaces
        self._others = others

    @cached_property
    def origin(self) -> Origin:
        said = origin_in(self.node.above)
        if self.type.kind is Kind.XML:
            root = next(iter(xpaths.step_names(self._selector())), self.node.name)
            return said if isinstance(said, Selection) else Selection(root, f"{root}.xsd")
        if isinstance(said, BareValue) and said.type not in dotnet.SCALARS:
            said = None
        if said and not isinstance(said, Selection):
            return said
        return DotNetClass(self.node.name, "") if self.type.rows is None else Table(self.node.name, "", "")

    def _selector(self) -> str:
        path = self.type.path
        steps = (
            xpaths.any_namespace(self.node.name)
            if path is None
            else xpaths.lengthened(path, self._namespaces)
        )
        if steps.startswith(("/", "(")):
            return steps
        return f"{self._others[self.type.parent.name]._selector() if self.type.parent else ''}/{steps}"

    def selector(self) -> tuple[str, str]:
        """And its alias, which gives an import the type's name."""
        if isinstance(self.origin, WholeDocument):
            return "/", "/"
        *outer, _ = xpaths.step_names(self._selector()) or [""]
        return self._selector(), "/" + "/".join([*outer, self.node.name])

    def member(self, name: str) -> m.Member | m.Method:
        lineage = sorted(self.type.lineage, key=lambda each: -len(each.lineage))
        return next(
            one for each in lineage for one in self._others[each.name].node.members if one.name == name
        )

    def path_of(self, member: m.Member) -> str:
        if member.default:
            raise Inexpressible(f"relies on the DEFAULT of {self.node.name}.{member.name}")
        if self.type.kind is Kind.XML:
            path = member.path and xpaths.lengthened(member.path.value, self._namespaces)
            return path or xpaths.any_namespace(member.name)
        if member.path and "." in member.path.value:
            raise Inexpressible(f"uses {self.node.name}.{member.name}, which lies inside another object")
        return member.path.value if member.path else member.name

    def class_named(self) -> DotNetClass:
        origin = self.origin
        assert isinstance(origin, DotNetClass | BareValue)
        return system_class(origin.type) if isinstance(origin, BareValue) else origin

    def binding(self, ref: str, instance: int) -> Element:
        origin, node = self.origin, self.node
        share = f"{Decimal(node.selectivity).scaleb(-2).normalize():f}" if node.selectivity else None
        hints = {"instances": node.instances, "selectivity": share}
        if not isinstance(origin, DotNetClass | BareValue) and not origin_in(node.above):
            hints = {"instances": node.instances or USUAL_INSTANCES, "selectivity": share or 1}
        if isinstance(origin, Selection):
            texts = zip(
                ("selector", "selectoralias", "schema"), (*self.selector(), origin.schema), strict=True
            )
            parts = (element(name, text=text) for name, text in texts)
            made = element("xmldocument", *parts, ref=ref, doctype=origin.doctype)
        elif isinstance(origin, Table):
            place = {"server": origin.server, "dataset": origin.database, "table": origin.table}
            made = element("datarow", ref=ref, isdataconnection=isinstance(origin, Connection))
            made.attrib.update(place)
        else:
            made = class_element("class", self.class_named(), ref)
        made.attrib.update({name: str(value) for name, value in hints.items() if value is not None})
        made.set("instance", str(instance))
        return made


def class_element(tag: str, origin: DotNetClass, ref: str | None = None) -> Element:
    namespace, _, name = origin.name.rpartition(".")
    parts = element("assembly", text=origin.assembly), element("namespace", text=namespace)
    return element(tag, *parts, ref=ref, class_=name)


def types_of(node: m.Member | m.Method) -> list[str]:
    """A member's .NET type; or a method's parameters' and then its result's. A fact type keeps its name."""
    written = [node.type] if isinstance(node, m.Member) else [*node.parameters, *filter(None, [node.result])]
    if any(each.name.lower().startswith("list of ") for each in written):
        raise Inexpressible(f"uses the list in {node.name}")
    usual = [dotnet.USUAL.get(_SCALARS.get(each.name.lower(), Scalar.NULL), each.name) for each in written]
    noted = DotNetTypes.found_in([node.beside])
    names = noted.names.split(", ") if noted else []
    still_true = list(map(dotnet.SCALARS.get, names)) == list(map(dotnet.SCALARS.get, usual))
    return names if still_true else usual


_SCALARS = {each.value: each for each in Scalar}


class BindingWriter:
    """Writes a binding for each fact type, in their order, and then those that rules turn out to need."""

    def __init__(self, names: Vocabulary) -> None:
        self.types: dict[str, Bound] = {}
        self.element = element("bindings")
        self._refs: dict[tuple[str, int | None], str] = {}
        for node in names.declarations:
            if isinstance(node, m.Fact):
                self.types[node.name] = Bound(node, names, self.types)

    def bind_all(self) -> None:
        for name in self.types:
            self.ref(name, 0)

    def ref(self, name: str, instance: int) -> str:
        bound = self.types[name]
        if isinstance(bound.origin, BareValue) and not instance and bound.node.instances is None:
            return bound.origin.type
        if (name, instance) not in self._refs:
            self._refs[name, instance] = ref = f"{name}-{instance}" if instance else name
            self.element.append(bound.binding(ref, instance))
        return self._refs[name, instance]

    def class_ref(self, origin: DotNetClass) -> str:
        """For an enum, or a class whose static member is used."""
        if (origin.name, None) not in self._refs:
            self._refs[origin.name, None] = ref = f"{origin.name.rpartition('.')[2]}-type{len(self._refs)}"
            self.element.append(class_element("class", origin, ref))
        return self._refs[origin.name, None]
