"""Imports a BRL file: each ruleset and vocabulary in it as rule text, with a report."""

from collections.abc import Iterable, Sequence

from lxml import etree
from msgspec import Struct
from msgspec.structs import replace

from engine.brl.elements import NAMESPACE, children, parts, tag
from engine.brl.origins import companion_description
from engine.brl.reading import findings
from engine.brl.reading.catalogue import Catalogue
from engine.brl.reading.definitions import Glossary, uri_of
from engine.brl.reading.headings import read_configuration, read_heading
from engine.brl.reading.rulesets import read_rules
from engine.brl.reading.vocabularies import VocabularyReader
from engine.brl.report import Report
from engine.errors import InputError, RulewrightError
from engine.facts.xml import parse_document
from engine.facts.xml_paths import Element
from engine.language import model as m
from engine.language.adopting import adopt
from engine.language.checker import diagnose
from engine.language.parser import parse
from engine.language.printer import print_ruleset
from engine.language.sharing import link, version_order
from engine.wording import counted

MAX_BYTES = 50_000_000

_RULESET_PARTS = ("version", "configuration", "bindings", "rule")


class BrlError(RulewrightError):
    """The file is not BRL."""


class Imported(Struct):
    element: Element
    heading: m.Title
    text: str
    report: Report
    # The ids of the vocabulary versions that a ruleset links to.
    links: list[str] = []

    @property
    def uri(self) -> str:
        return uri_of(self.element)

    @property
    def xml(self) -> str:
        return etree.tostring(self.element, encoding="unicode", with_tail=False)

    @property
    def label(self) -> str:
        kind, version = "vocabulary" if self.heading.vocabulary else "ruleset", self.heading.version
        return f"{kind} “{self.heading.text}”" + (f" {version}" if version else "")


def read_brl(data: bytes | str) -> list[Element]:
    """Its rulesets and vocabularies."""
    if len(data) > MAX_BYTES:
        raise BrlError(f"it is larger than {MAX_BYTES // 1_000_000} MB, the most that is imported at once")
    try:
        root = parse_document(data).getroot()
    except InputError as error:
        raise BrlError(str(error)) from None
    if tag(root) != "brl":
        raise BrlError(f'this XML starts with <{tag(root)}>, and BRL with <brl xmlns="{NAMESPACE}">')
    for each in parts(root):
        if tag(each) not in ("ruleset", "vocabulary"):
            raise BrlError(f"line {each.sourceline}: <{tag(each)}> is neither a ruleset nor a vocabulary")
    if not parts(root):
        raise BrlError("it holds no ruleset and no vocabulary")
    return parts(root)


def import_brl(documents: Sequence[Element], known: Iterable[Element] = ()) -> list[Imported]:
    """Vocabularies first, and the older version first. `known` vocabularies lend names and phrases too."""
    rulesets = [each for each in documents if tag(each) == "ruleset"]
    vocabularies = [each for each in documents if tag(each) == "vocabulary"]
    at_hand = [*known, *vocabularies]
    glossary, uris = Glossary(at_hand), set(map(uri_of, at_hand))
    companions = {companion_description(read_heading(each).text) for each in rulesets}
    imported = [
        *(_vocabulary(each, glossary) for each in vocabularies if each.get("description") not in companions),
        *(_ruleset(each, glossary, uris) for each in rulesets),
    ]
    return sorted(
        imported, key=lambda each: (not each.heading.vocabulary, version_order(each.heading.version))
    )


def newest(imported: Sequence[Imported], name: str | None = None) -> Imported:
    """A ruleset if there is one."""
    found = [each for each in imported if name in (None, each.heading.text)]
    if not found:
        raise BrlError(f"it holds nothing called “{name}”, only {', '.join([e.label for e in imported])}")
    return found[-1]


def use_vocabularies(imported: Imported, uses: Iterable[m.Use]) -> Imported:
    """Lets each linked vocabulary stand for what it declares, unless the two disagree."""
    used: dict[str, m.Ruleset | str] = {}
    text, report = imported.text, replace(imported.report, mapped=list(imported.report.mapped))

    def faults(text: str) -> int:
        return sum(map(len, diagnose(link(parse(text), lambda use: used[use.name]).declarations)))

    for use in sorted(uses, key=lambda use: version_order(use.version), reverse=True):
        if use.name in used:
            continue
        used[use.name] = use.found
        if faults(adopted := adopt(text, use)) <= faults(text):
            text = adopted
            report.mapped.append(f"It uses version {use.version} of the vocabulary “{use.name}”.")
        else:
            report.mapped.append(f"It keeps its own declarations, as the vocabulary “{use.name}” differs.")
    return replace(imported, text=text, report=report)


def _ruleset(element: Element, glossary: Glossary, uris: set[str]) -> Imported:
    report, catalogue, heading = Report(), Catalogue(), read_heading(element)
    limits = read_configuration(element, report)
    rules = read_rules(element, catalogue, glossary, report)
    repeats = [m.Repeats()] * any(each.kind == "XML" for each in catalogue.types.values())
    text = print_ruleset(
        m.Ruleset((heading, m.Chaining(), *repeats, *limits, *catalogue.declarations(), *rules))
    )
    declarations, links = parse(text).declarations, findings.linked_vocabularies(element)
    strays = {tag(each) for each in parts(element)}.difference(_RULESET_PARTS)
    report.not_understood += [f"The ruleset's <{name}> is left out." for name in sorted(strays)]
    findings.report_problems(element, declarations, report)
    findings.report_types(catalogue, report)
    findings.report_needs(catalogue, report)
    findings.report_rules(declarations, report)
    findings.report_unconfirmed(element, report)
    if missing := set(links) - uris:
        report.mapped.append(
            f"It links to {counted(len(missing), 'vocabulary version')} that it came without. The rules are "
            "whole all the same; import it together with them for their names and phrases."
        )
    return Imported(element, heading, text, report, links)


def _vocabulary(element: Element, glossary: Glossary) -> Imported:
    report, heading = Report(), read_heading(element)
    reader = VocabularyReader(element, glossary, report)
    text = print_ruleset(m.Ruleset((heading, *reader.catalogue.declarations())))
    read = len(list(children(element, "vocabularydefinition"))) - len(reader.unread)
    report.mapped.insert(0, f"{counted(read, 'definition')}.")
    findings.report_problems(element, parse(text).declarations, report)
    findings.report_types(reader.catalogue, report)
    findings.report_unconfirmed(element, report)
    return Imported(element, heading, text, report)
