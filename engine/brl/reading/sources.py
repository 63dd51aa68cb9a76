"""Where a fact comes from. A ruleset's bindings and a vocabulary's definitions say it in different words."""

from pathlib import PureWindowsPath

from msgspec import Struct

from engine.brl import dotnet
from engine.brl.elements import NotUnderstood, flag, tag, text_of
from engine.brl.origins import BareValue, Connection, DotNetClass, Origin, Selection, Table, WholeDocument
from engine.brl.xpaths import step_names, steps_of
from engine.facts.xml_paths import Element


class Source(Struct, frozen=True):
    origin: Origin
    # What to call the type, the best first.
    names: tuple[str, ...]
    selector: str = ""
    # A fact is an element here, so where BRL selects this attribute, `selector` finds those that have it.
    attribute: str = ""

    @property
    def key(self) -> tuple[str, ...]:
        """Equal for what Microsoft's engine takes as one type."""
        match self.origin:
            case Selection(doctype):
                return "document", doctype, self.selector
            case Table(table, database):
                return "table", database, table
            case DotNetClass(name):
                return "class", name
            case BareValue(name):
                return "value", name

    @property
    def primitive(self) -> str | None:
        name = self.origin.name if isinstance(self.origin, DotNetClass) else ""
        return dotnet.type_named(name) if name.startswith("System.") else None


def read_source(element: Element) -> Source:
    def said(*names: str) -> str:
        return next(filter(None, (element.get(name) or text_of(element, name) for name in names)), "").strip()

    match tag(element):
        case "xmldocument" | "documentinfo":
            return _selection(
                said("doctype", "documenttype"), said("selector"), said("selectoralias"), said("schema")
            )
        case "class" | "classinfo":
            name = ".".join(filter(None, [said("namespace"), said("class")]))
            short = said("class").replace("+", ".").partition("`")[0]
            return Source(DotNetClass(name, said("assembly")), (short.rpartition(".")[2], name))
        case "datarow" | "datatable" | "dataconnection" | "databaseinfo":
            queried = flag(element, "isdataconnection", False) or flag(element, "connection", False)
            table, database = said("table"), said("dataset", "database")
            origin = (Connection if queried else Table)(table, database, said("server"))
            return Source(origin, (table.removeprefix("dbo."), f"{database} {table}"))
    raise NotUnderstood(f"<{tag(element)}> is an unknown kind of binding")


def whole_fact(source: Source) -> Source:
    """A string or a number has no members, so it becomes the one member of a fact."""
    bare = source.primitive
    return Source(BareValue(bare), (bare.capitalize(),)) if bare else source


def built_in(name: str) -> Source:
    """What a `ref` such as "string" means, for which there is no binding."""
    return Source(DotNetClass(f"System.{name.capitalize()}", "mscorlib"), (name.capitalize(),))


def _selection(doctype: str, selector: str, alias: str, schema: str) -> Source:
    file, label = PureWindowsPath(schema).name, doctype.rpartition(".")[2]
    if selector in ("", "/"):
        return Source(WholeDocument(doctype, file), (f"{label} Document",), "/")
    steps = step_names(alias) or step_names(selector) or [label or "Node"]
    names = steps[-1], " ".join(steps[-2:]), f"{label} {steps[-1]}"
    *outer, last = steps_of(selector)
    if last.startswith("@") and outer[-1:] not in ([], [""]):
        return Source(Selection(doctype, file), names, f"{'/'.join(outer)}[{last}]", last)
    return Source(Selection(doctype, file), names, selector)
