"""Exports a ruleset or a vocabulary as BRL, as far as BRL can express it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from lxml import etree
from msgspec import Struct

from engine.brl.origins import BareValue, Saved, as_description, companion_description, origin_in
from engine.brl.writing.bindings import BindingWriter, Bound
from engine.brl.writing.definitions import DefinitionWriter
from engine.brl.writing.markup import Inexpressible, element
from engine.brl.writing.rules import RuleWriter
from engine.brl.writing.values import Setting
from engine.errors import RulesError
from engine.facts.xml_paths import Element
from engine.language import model as m
from engine.language.checker import examine
from engine.language.printer import print_ruleset
from engine.language.sharing import heading_in, version_order
from engine.language.vocabulary import Vocabulary


class Exported(Struct):
    """`left_out` has a sentence on each rule or declaration that the XML lacks."""

    xml: str
    left_out: list[str]
    notes: list[str]


def export_brl(ruleset: m.Ruleset, name: str) -> Exported:
    """`name` serves where the text has no title. Raises RulesError for a mistake outside the rules."""
    declarations = ruleset.declarations
    program, problems = examine(declarations)
    faulty = [(node, found) for node, found in zip(declarations, problems, strict=True) if found]
    if fatal := [problem for node, found in faulty if not _can_be_left_out(node) for problem in found]:
        raise RulesError(fatal)
    heading, names = heading_in(declarations) or m.Title(name), Vocabulary(declarations)
    bindings = BindingWriter(names)
    definitions = DefinitionWriter(names, bindings, print_ruleset(ruleset))
    left_out = [f"The rule “{getattr(node, 'name', '')}” has a mistake." for node, _ in faulty]
    if heading.vocabulary:
        left_out += _define_all(names, bindings, definitions)
        documents = [_vocabulary(heading.text, _description(heading), heading, definitions)]
    else:
        bindings.bind_all()
        imported = Saved.found_in(heading.above) is not None
        writer = RuleWriter(
            Setting(names, bindings, definitions, imported, _plain_uses(declarations)), program
        )
        rules = []
        for node, found in zip(declarations, problems, strict=True):
            try:
                rules += [writer.write(node)] if isinstance(node, m.Rule) and not found else []
            except Inexpressible as cause:
                left_out.append(f"The rule “{getattr(node, 'name', '')}” {cause}.")
            if isinstance(node, m.Table) and not found:
                left_out.append(f"The table “{node.name}” is a decision table.")
        limit = program.firing_limit
        configuration = element(
            "configuration", element("maxexecutionloopdepth", text=str(limit)) if limit else None
        )
        documents = [
            element(
                "ruleset", *_versions(heading), configuration, bindings.element, *rules, name=heading.text
            )
        ]
        if definitions.written:
            description = companion_description(heading.text)
            documents.append(_vocabulary(f"{heading.text} names", description, heading, definitions))
    return Exported(_text(documents, left_out), left_out, list(_notes(names, bindings)))


def _can_be_left_out(node: m.Declaration) -> bool:
    return m.is_rule(node) or isinstance(node, m.Table)


def _plain_uses(declarations: Sequence[m.Declaration]) -> set[str]:
    uses: Counter[str] = Counter()
    for node in (part for rule in declarations if isinstance(rule, m.Rule) for part in m.walk(rule)):
        match node:
            case m.Access(owner, member):
                uses[f"{owner}.{member}"] += 1
            case m.Call("Number", [m.Access(owner, member)]):
                uses[f"{owner}.{member}"] -= 1
    return set(+uses)


def _define_all(names: Vocabulary, bindings: BindingWriter, definitions: DefinitionWriter) -> Iterator[str]:
    for node in names.declarations:
        if isinstance(node, m.Value | m.Function):
            yield f"{node.name} belongs to no fact type."
        elif isinstance(node, m.Const):
            try:
                definitions.constant(node)
            except Inexpressible as cause:
                yield f"{node.name} {cause}."
        elif isinstance(node, m.Fact):
            yield from _define_type(bindings.types[node.name], definitions)


def _define_type(bound: Bound, definitions: DefinitionWriter) -> Iterator[str]:
    if bound.node.phrase or not bound.node.members or isinstance(bound.origin, BareValue):
        definitions.fact(bound)
    for member in () if isinstance(bound.origin, BareValue) else bound.node.members:
        assigned = isinstance(member, m.Member) and bool(member.setting or member.choices)
        try:
            if member.phrase or not assigned or bound.type.kind != "CLASS":
                definitions.member(bound, member)
            if assigned:
                definitions.member(bound, member, assigns=True)
        except Inexpressible as cause:
            yield f"A rule on {bound.node.name}.{member.name} {cause}."


def _description(heading: m.Title) -> str:
    """The comments over the first version."""
    first = next((index for index, each in enumerate(heading.above) if Saved.found_in([each])), None)
    return as_description(heading.above[:first])


def _versions(heading: m.Title) -> list[Element]:
    """The history in the comments, and last the heading's own version."""
    history: list[tuple[Saved, list[str]]] = []
    for comment in heading.above:
        if (saved := Saved.found_in([comment])) and saved.number.replace(".", "", 1).isdecimal():
            history.append((saved, []))
        elif history:
            history[-1][1].append(comment)
    if not history or (heading.version and history[-1][0].number != heading.version):
        history.append((Saved(heading.version or "1.0", datetime.now(UTC).isoformat(), "Rulewright"), []))
    return [
        element(
            "version",
            major=version_order(saved.number)[0],
            minor=version_order(saved.number)[1],
            description=as_description(comments),
            modifiedby=saved.author,
            date=saved.date,
        )
        for saved, comments in history
    ]


def _vocabulary(name: str, description: str, heading: m.Title, definitions: DefinitionWriter) -> Element:
    parts = *_versions(heading), *definitions.written.values()
    return element("vocabulary", *parts, id=definitions.uri, name=name, uri="", description=description)


def _notes(names: Vocabulary, bindings: BindingWriter) -> Iterator[str]:
    new = [each for each in bindings.types.values() if not origin_in(each.node.above)]
    if documents := [each.node.name for each in new if each.type.kind == "XML"]:
        yield f"Set the document type and the schema of: {', '.join(documents)}."
    if classes := [each.node.name for each in new if each.type.kind != "XML" and each.type.rows is None]:
        yield f"Set the .NET namespace and assembly of these, now classes: {', '.join(classes)}."
    if tables := [name for name, each in names.types.items() if each.rows is not None]:
        yield f"These are written as database tables, without their rows: {', '.join(tables)}."


def _text(documents: list[Element], left_out: list[str]) -> str:
    root = element("brl", *documents)
    for sentence in reversed(left_out):
        root.insert(0, etree.Comment(f" Left out: {sentence.replace('--', '- -').replace('--', '- -')} "))
    etree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{etree.tostring(root, encoding="unicode")}\n'
