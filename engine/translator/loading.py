"""Generates the functions that make facts: from input, and for Assert new."""

from collections.abc import Callable, Sequence
from typing import Any

from engine.facts.json_facts import JsonField
from engine.language.program import NOW
from engine.language.types import FactType, Kind, ListOf, Scalar
from engine.translator.changes import write_entry, write_report
from engine.translator.effects import among
from engine.translator.fields import READY, as_plain, write_read
from engine.translator.floats import LARGEST, SMALLEST
from engine.translator.layouts import Layout
from engine.translator.source import Module, Source, tuple_of


def _write_birth(source: Source, layout: Layout) -> None:
    """Makes `f` from `data`, `parent` and `position`."""
    line, effects = source.line, layout.effects
    line(f"f = {source.constant(layout.fact_class)}(); f.data = data")
    line("s.values = f; f.number = 0" if layout.is_values else "s.count = f.number = s.count + 1")
    if layout.retractable:
        line("f.alive = True")
    if layout.has_children:
        line("f.children = []; f.taken = ()")
    if layout.has_methods:
        line("f.answers = {}")
    if layout.type.parent is not None:
        line("f.parent = parent; f.position = position")
        if effects.may_retract(layout.type.parent):
            line("parent.children.append(f)")


def _write_slots(source: Source, layout: Layout, slot: int, code: str) -> None:
    source.line(" = ".join([*[f"f.{attribute}" for attribute in layout.attributes_of(slot)], code]))


def _write_arrival(source: Source, layout: Layout, *, given: bool) -> None:
    if given and not (layout.is_values or layout.is_reference):
        layout.network.mode.tick(source)
    write_report(source, layout, "assert")
    write_entry(source, layout, at_start=layout.is_values or (given and not layout.hosted))


def _write_json_member(source: Source, layout: Layout, slot: int, field: JsonField) -> None:
    member, mode, line = field.member, layout.network.mode, source.line
    read = f"x = {source.constant(field.read)}(data)"
    if field.key is None or (isinstance(member.type, ListOf) and member.default is not None):
        line(read)
    else:
        key = source.constant(field.key)
        line(f"x = data.get({key})")
        cases = []
        if member.type is Scalar.DATE:
            cases.append(("type(x) is str and (x := iso_date(x))", "pass"))
        if member.type is Scalar.DECIMAL:
            needed = among(layout.effects.needed, slot, layout.types) and slot not in layout.network.rough
            if not (needed or mode.traced or mode.hosted):
                cases.append((f"type(x) is float and {SMALLEST} < x < {LARGEST}", "pass"))
            cases.append(("type(x) is float and -1e99 < x < 1e99", "x = decimal_of(digits_of(x))"))
        if member.type in READY:
            cases.append((READY[member.type], "pass"))
        if not field.required:
            default = f"x = {source.constant(member.default)}; data[{key}] = {as_plain(member, 'x')}"
            cases.insert(0, ("x is None and exact", "pass" if member.default is None else default))
        for at, (test, statement) in enumerate(cases):
            line(f"{'elif' if at else 'if'} {test}: {statement}")
        line(f"else: {read}" if cases else read)
    _write_slots(source, layout, slot, "x")


def _write_json_fact(source: Source, layout: Layout) -> None:
    _write_birth(source, layout)
    fields = {slot: field for slot, field in layout.fields.items() if isinstance(field, JsonField)}
    if not all(field.required for field in fields.values()):
        declared, none_respelt = map(source.constant, (layout.keys.declared, layout.keys.none_respelt))
        source.line(f"f.exact = exact = {declared}.issuperset(data) or {none_respelt}(data)")
    for slot, field in fields.items():
        _write_json_member(source, layout, slot, field)
    for slot, member in layout.clock.items():
        _write_slots(source, layout, slot, "s.now" if member is NOW else "s.now.date()")
    _write_arrival(source, layout, given=True)


def build_values_loader(layout: Layout, module: Module) -> Any:
    source = Source("s", "data")
    _write_json_fact(source, layout)
    return source.build(module)


def build_json_loader(layout: Layout, module: Module, loader_of: Callable[[FactType], str]) -> Any:
    """Takes one mapping or a list of them. A nested type's are already the run's own, and have a parent."""
    nested = layout.type.parent is not None
    source = Source("s", "items", *["parent"] * nested)
    line, name = source.line, source.constant(layout.key_of(layout.type) if nested else layout.type.name)
    line("if type(items) is dict: items = (items,)")
    line("elif type(items) is not list: items = as_list(items)")
    line("loaded = []")
    with source.block("try"), source.block("for data in items"):
        if nested:
            line("position = len(loaded) + 1")
            line("if type(data) is not dict: an_object(data)")
        elif layout.flat and not layout.hosted:
            line("data = data.copy() if type(data) is dict else own_copy(data)")
        else:
            line("data = own_tree(data)")
        _write_json_fact(source, layout)
        for child in layout.nested:
            line(f"{loader_of(child)}(s, {source.constant(layout.path_to(child).items)}(data), f)")
        line("loaded.append(data)")
    line(f"except Unfit as cause: raise at(f'{{{name}}} #{{len(loaded) + 1}}', cause) from None")
    if not nested:
        line(f"if {name} in s.facts: s.facts[{name}] += loaded")
        line(f"elif loaded: s.facts[{name}] = loaded")
    return source.build(module)


def write_json_constructor(layout: Layout, names: Sequence[str]) -> Source:
    arguments = {name: f"a{at}" for at, name in enumerate(names)}
    source = Source("s", "parent", *arguments.values())
    line, constant = source.line, source.constant
    values, entries, dotted = {}, [], []
    for slot, field in layout.fields.items():
        member = field.member
        values[slot] = value = arguments.get(member.name) or constant(member.default)
        if member.name in arguments and member.default is not None:
            line(f"if {value} is None: {value} = {constant(member.default)}")
        if member.name in arguments or member.default is not None:
            if isinstance(field, JsonField) and field.key:
                entries.append(f"{constant(field.key)}: {as_plain(member, value)}")
            else:
                dotted.append(f"{constant(field.write)}(data, {value})")
    line("; ".join([f"data = {{{', '.join(entries)}}}", *dotted]))
    if layout.type.parent is None:
        name = constant(layout.type.name)
        line(f"if {name} in s.facts: s.facts[{name}].append(data)")
        line(f"else: s.facts[{name}] = [data]")
    else:
        line(f"position = parent.layout.path_to({constant(layout.type)}).append(parent.data, data)")
    if layout.is_unseen:
        line("s.count += 1")
        return source
    _write_birth(source, layout)
    line("f.exact = True")
    for slot, value in values.items():
        _write_slots(source, layout, slot, value)
    _write_arrival(source, layout, given=False)
    return source


def build_maker(layout: Layout, module: Module, *, given: bool) -> Any:
    """Makes a fact of an element or an object."""
    source = Source("s", "data", "parent", "position")
    _write_birth(source, layout)
    if layout.storage is Kind.XML:
        # Loading lxml would slow the start of every run on JSON.
        from engine.facts.xml_facts import XmlRow

        read = source.constant(XmlRow(list(layout.fields.values()), given=given).read)
        source.line(f"{tuple_of([f'x{slot}' for slot in layout.fields])} = {read}(data)")
    for slot in layout.stored:
        if layout.storage is Kind.CLASS:
            write_read(source, layout.fields[slot], "data")
        _write_slots(source, layout, slot, "x" if layout.storage is Kind.CLASS else f"x{slot}")
    _write_arrival(source, layout, given=given)
    source.line("return f")
    return source.build(module)
