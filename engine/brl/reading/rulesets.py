"""A BRL ruleset as declarations."""

from engine.brl.elements import children, parts, tag
from engine.brl.reading.bindings import Bindings
from engine.brl.reading.catalogue import Catalogue, looks_like_field
from engine.brl.reading.definitions import Glossary
from engine.brl.reading.overlaps import shared_reads
from engine.brl.reading.rules import RuleReader
from engine.brl.reading.values import Setting
from engine.brl.report import Report
from engine.facts.xml_paths import Element
from engine.language import model as m

# Each reading carries what is known of a member's type one comparison further.
MOST_READINGS = 6


def read_rules(ruleset: Element, catalogue: Catalogue, glossary: Glossary, report: Report) -> list[m.Rule]:
    """A later rule may tell a member's type, so the rules are read until they teach nothing new."""
    setting = Setting(catalogue, Bindings(ruleset, catalogue, report), glossary, _fields_read(ruleset))
    elements = list(children(ruleset, "rule"))
    for _ in range(MOST_READINGS):
        known = catalogue.known_types()
        rules = [RuleReader(setting).read(element, number) for number, element in enumerate(elements, 1)]
        if catalogue.known_types() == known:
            break
    for owner, member in shared_reads(catalogue):
        if True not in member.uncached:
            member.uncached.add(True)
            report.mapped.append(
                f"{owner.name}.{member.name} is SIDE EFFECTS, since another fact can write its node."
            )
    return rules


def _fields_read(ruleset: Element) -> set[str]:
    return {
        name
        for element in ruleset.iter("{*}classmember")
        if looks_like_field(name := element.get("member", ""))
        and all(tag(each) != "argument" for each in parts(element))
        and "then" not in [tag(each) for each in element.iterancestors()][:2]
    }
