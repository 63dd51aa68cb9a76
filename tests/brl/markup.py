"""Writes BRL as Microsoft's composer does, with nothing from the exporter."""

from dataclasses import dataclass
from decimal import Decimal
from xml.sax.saxutils import escape, quoteattr

LITERALS = {bool: "boolean", int: "int", Decimal: "decimal", float: "double", str: "string"}
HINTS = {"instances": 16, "selectivity": 1, "instance": 0}


class Markup(str):
    __slots__ = ()


def el(tag, /, *parts, **attributes):
    said = "".join(f" {name.rstrip('_')}={quoteattr(spelt(value))}" for name, value in attributes.items())
    inside = "".join(each if isinstance(each, Markup) else escape(spelt(each)) for each in parts)
    return Markup(f"<{tag}{said}>{inside}</{tag}>")


def spelt(value):
    return str(value).lower() if isinstance(value, bool) else str(value)


def literal(value):
    return el(LITERALS[type(value)], value)


def term(value):
    return value if isinstance(value, Markup) else el("constant", literal(value))


def typed(tag, text):
    return el("constant", el(tag, text))


def arguments(values):
    return [el("argument", term(each)) for each in values]


def step(name, uri=""):
    if name in (".", ".."):
        return name
    return "@" * name.startswith("@") + f"*[local-name()='{name.lstrip('@')}' and namespace-uri()='{uri}']"


class Binding:
    def __init__(self, ref, markup):
        self.ref, self.markup = ref, markup

    @property
    def itself(self):
        return el("reference", el(f"{self.markup[1:].split()[0]}ref", ref=self.ref))


class Nodes(Binding):
    """The root element is in `uri`, and the others in no namespace."""

    def __init__(self, alias, uri="urn:shop", doctype="Shop.Order", **hints):
        root, *inner = alias.strip("/").split("/")
        self.selector = "/" + "/".join([step(root, uri), *map(step, inner)]) if root else "/"
        self.alias, self.doctype = alias, doctype
        ref = f"xml{alias}{hints.get('instance', '')}"
        parts = el("selector", self.selector), el("selectoralias", alias), el("schema", r"C:\x\Order.xsd")
        super().__init__(ref, el("xmldocument", *parts, ref=ref, doctype=doctype, **HINTS | hints))

    def __call__(self, path, of="int", *value, link=(), sideeffects=None):
        """Reads a field, or with a value writes it."""
        field = el("field", "/".join(map(step, path.split("/")))), el("fieldalias", path)
        said = {"type": of, "sideeffects": bool(value) if sideeffects is None else sideeffects}
        member = el("xmldocumentmember", *field, *arguments(value), xmldocumentref=self.ref, **said)
        return el("function", *link, member)


class Objects(Binding):
    def __init__(self, name, namespace="Shop", **hints):
        ref = f"{name}{hints.get('instance', '')}"
        self.name, self.place = name, (el("assembly", "Shop, Version=1.0.0.0"), el("namespace", namespace))
        super().__init__(ref, el("class", *self.place, ref=ref, class_=name, **HINTS | hints))

    def __call__(self, member, *values, link=(), sideeffects=True):
        parts = el("classref", ref=self.ref), *arguments(values)
        return el("function", *link, el("classmember", *parts, member=member, sideeffects=sideeffects))


class Rows(Binding):
    def __init__(self, table, connection=True):
        said = {"server": "db", "dataset": "Sales", "table": table, "isdataconnection": connection}
        super().__init__(table, el("datarow", ref=table, **said, **HINTS))

    def __call__(self, column, of="string", *value):
        said = {"datarowref": self.ref, "column": column, "type": of, "sideeffects": bool(value)}
        return el("function", el("datarowmember", *arguments(value), **said))


def sides(tag, left, operator, right):
    return el(tag, el("lhs", term(left)), el("rhs", term(right)), operator=operator)


def compare(left, operator, right):
    return sides("compare", left, operator, right)


def arithmetic(left, operator, right):
    return sides("arithmetic", left, operator, right)


def roles(tag, **values):
    return el(tag, *(el(role, term(value)) for role, value in values.items()))


def control(verb, binding):
    return el(verb, el("object", binding.itself))


ALWAYS = compare(1, "equal", 1)


def rule(name, condition, *actions, priority=0, active=True):
    return el("rule", el("if", condition), el("then", *actions), name=name, priority=priority, active=active)


def version(number):
    major, minor = number.split(".")
    return el(
        "version", major=major, minor=minor, description="", modifiedby="kim", date="2024-05-16T05:47:09Z"
    )


def ruleset(bindings, *rules, name="Policy", number="1.0", configuration=()):
    bound = el("bindings", *(each.markup for each in bindings))
    return el("ruleset", version(number), el("configuration", *configuration), bound, *rules, name=name)


def brl(*documents):
    root = el("brl", *documents, xmlns="http://schemas.microsoft.com/businessruleslanguage/2002")
    return '<?xml version="1.0" encoding="utf-8"?>\n' + root.replace("<rule ", "\n<rule ")


def policy(bindings, *rules, **heading):
    return brl(ruleset(bindings, *rules, **heading))


@dataclass
class Words:
    """One version of a vocabulary."""

    name: str
    number: str = "1.0"

    @property
    def uri(self):
        return f"{self.name}-{self.number}"

    def link(self, definition):
        return [el("vocabularylink", uri=self.uri, element=definition)]

    def of(self, *definitions):
        said = {"id": self.uri, "name": self.name, "uri": "", "description": ""}
        return el("vocabulary", version(self.number), *definitions, **said)


def definition(name, phrase, body):
    wording = el("formatstring", language="en-US", string=phrase)
    return el("vocabularydefinition", body, wording, id=name, name=name, description="")


def parameters(types):
    values = (each if isinstance(each, Markup) else el("valuedefinitionliteral", type=each) for each in types)
    return [el("argument", value, position=position) for position, value in enumerate(values)]


def constant(name, phrase, value):
    return definition(name, phrase, el("literaldefinition", literal(value), type=LITERALS[type(value)]))


def values(kind, name, *items):
    of = LITERALS[type(items[0])]
    listed = (el("valuedefinitionliteral", literal(each), type=of) for each in items)
    return definition(name, name, el(f"{kind}definition", *listed, type=of))


def field(name, phrase, nodes, path, of, *takes):
    place = {"documenttype": nodes.doctype, "selector": nodes.selector, "selectoralias": nodes.alias}
    parts = el("documentinfo", schema="Order.xsd", instance=0, **place), *parameters(takes)
    body = el("documentelementbindingdefinition", *parts, field=step(path), fieldalias=path, type=of)
    return definition(name, phrase, el("bindingdefinition", body))


def method(name, phrase, objects, member, result, *takes):
    parts = el("classinfo", *objects.place, class_=objects.name, instance=0), *parameters(takes)
    body = el("classmemberbindingdefinition", *parts, member=member, type=result)
    return definition(name, phrase, el("bindingdefinition", body))
