"""Fills in the report from what was read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from engine.brl.elements import LINK, children, tag
from engine.brl.nesting import offers_in
from engine.brl.origins import BareValue, DotNetClass, DotNetEnum, Selection, Table, WholeDocument
from engine.brl.reading.catalogue import Catalogue, FactType
from engine.brl.reading.members import Member, Method
from engine.brl.report import Report
from engine.errors import Problem
from engine.facts.xml_paths import Element
from engine.language import model as m
from engine.language.checker import diagnose
from engine.wording import counted, first_few

MOST_NAMED = 8
# Read without a real file to go by.
_UNCONFIRMED = {
    *("after", "before", "between", "range", "match", "exists", "assert", "retract", "retractbytype"),
    *("halt", "clear", "createobject", "setdefinition", "rangedefinition"),
}


def _listed(names: Iterable[str]) -> str:
    return first_few(list(dict.fromkeys(names)), MOST_NAMED)


def report_types(catalogue: Catalogue, report: Report) -> None:
    for each in catalogue.types.values():
        origin = str(each.source.origin).removeprefix("# ").partition(" (")[0]
        report.mapped.append(f"{each.name}, with {counted(len(each.members), 'member')}. {origin}.")
    enums = [each.name for each in catalogue.constants.values() if DotNetEnum.found_in(each.above)]
    if named := [each.name for each in catalogue.constants.values() if each.name not in enums]:
        report.mapped.append(f"Constants: {_listed(named)}.")
    if enums:
        report.mapped.append(f"Enum values, as their numbers, since BRL holds no names: {_listed(enums)}.")


def report_needs(catalogue: Catalogue, report: Report) -> None:
    doctypes = (each.source.origin for each in catalogue.types.values())
    for doctype in dict.fromkeys(each.doctype for each in doctypes if isinstance(each, Selection)):
        report.host.append(f"An XML document of the kind that was called {doctype}.")
    for each in catalogue.types.values():
        report.host += _needs(each)
        report.attention += _guesses(each)
    report.attention += _twins(catalogue)


def _needs(fact_type: FactType) -> Iterator[str]:
    name, members = fact_type.name, fact_type.members.values()
    keys = _listed(f'"{each.path}": …' for each in members if isinstance(each, Member) and each.uncached)
    match fact_type.source.origin:
        case BareValue(of):
            yield f'Each {of} that was asserted, as JSON: {{"{name}": {{"Value": …}}}}'
        case Table(table):
            yield f'The rows of {table}, as JSON, {{"{name}": [{{{keys}}}]}}, or as DATA {name}.'
        case DotNetClass("Microsoft.RuleEngine.XmlHelper"):
            yield (
                f'{{"{name}": {{}}}}, or the rules that call it do not fire. Its calls are only listed. '
                "Assigning a member creates its node here, so replace them with assignments, or delete them."
            )
        case DotNetClass():
            methods = [each for each in members if isinstance(each, Method)]
            if asked := [each.called for each in methods if each.result]:
                yield f"An object of a Python class {name}, since rules use the result of {_listed(asked)}."
            else:
                yield f'An object of a Python class {name}, or JSON in its place: {{"{name}": {{{keys}}}}}'
            if done := [each.called for each in methods if not each.result]:
                yield f"The methods of {name}: {_listed(done)}. One that it lacks is listed in calls."


def _guesses(fact_type: FactType) -> Iterator[str]:
    members = [each for each in fact_type.members.values() if isinstance(each, Member)]
    if fields := [each.name for each in members if each.is_field]:
        yield f"Taken for fields of {fact_type.name}, though BRL writes a method alike: {_listed(fields)}."
    unknown = [each.name for each in members if not each.slot.type and not each.may_be_missing]
    if unknown:
        yield f"Nothing tells the type of these members of {fact_type.name}; now text: {_listed(unknown)}."


def _twins(catalogue: Catalogue) -> Iterator[str]:
    by_selector = defaultdict(list)
    for each in catalogue.types.values():
        if each.kind == "XML" and not isinstance(each.source.origin, WholeDocument):
            by_selector[each.source.selector].append(each.name)
    for names in by_selector.values():
        if len(names) > 1:
            yield (
                f"{_listed(names)} select the same elements, and only the document type told them apart. "
                "A document carries no such label here, so each of them sees every such document."
            )


def report_rules(declarations: Sequence[m.Declaration], report: Report) -> None:
    rules = [node for node in declarations if isinstance(node, m.Rule)]
    inactive = sum(not rule.enabled for rule in rules)
    report.mapped.insert(0, counted(len(rules), "rule") + (f", {inactive} disabled." if inactive else "."))
    for offer in offers_in(declarations):
        report.attention.append(
            f"{offer.warning} To combine only related ones, declare: {'; '.join(offer.headings)}"
        )
    if dividing := [f"“{rule.name}”" for rule in rules if any(map(_divides_or_rounds, m.walk(rule)))]:
        report.attention.append(
            "Division keeps its fraction here, and Round makes the whole number that a member needs. "
            f"Microsoft does not document what its engine does. Compare the results of {_listed(dividing)}."
        )


def _divides_or_rounds(node: m.Node) -> bool:
    rounds = isinstance(node, m.Call) and node.name == "Round" and not node.owner
    return rounds or (isinstance(node, m.Arithmetic) and "/" in node.operators)


def report_unconfirmed(element: Element, report: Report) -> None:
    if used := sorted(_UNCONFIRMED.intersection(map(tag, element.iter("*")))):
        names = ", ".join([f"<{name}>" for name in used])
        report.attention.append(
            f"No public file shows how Microsoft writes {names}. Read over what uses them."
        )


def report_problems(element: Element, declarations: Sequence[m.Declaration], report: Report) -> None:
    """What the checker refuses, which includes each gap that the reading left."""
    lines = (each.sourceline or 1 for each in children(element, "rule"))
    for node, problems in zip(declarations, diagnose(declarations), strict=True):
        is_rule = m.is_rule(node)
        line = next(lines) if is_rule else element.sourceline or 1
        for problem in problems:
            cause = problem.message.removeprefix("The import did not understand this. ")
            sentence = f"{'Rule ' * is_rule}“{getattr(node, 'name', '')}”: {cause}"
            report.not_understood.append(sentence)
            report.blocking.append(Problem(sentence, line, 1, code=problem.code))


def linked_vocabularies(ruleset: Element) -> list[str]:
    """Links on operators and functions point at Microsoft's own vocabularies, and are left out."""
    labelled = (each for each in ruleset.iter("{*}function", "{*}constant", "{*}reference", "{*}predicate"))
    links = (link for each in labelled for link in each.iterchildren(f"{{*}}{LINK}"))
    return list(dict.fromkeys([link.get("uri", "").lower() for link in links]))
