"""A ruleset's bindings: the fact type and the instance that each `ref` stands for."""

from decimal import Decimal

from engine.brl import dotnet
from engine.brl.elements import NotUnderstood, children, parts
from engine.brl.naming import free_name, identifier
from engine.brl.reading.catalogue import Catalogue, FactType
from engine.brl.reading.sources import Source, built_in, read_source
from engine.brl.report import Report
from engine.facts.xml_paths import Element
from engine.language.words import MAX_SETTING_DIGITS


class Bindings:
    def __init__(self, ruleset: Element, catalogue: Catalogue, report: Report) -> None:
        self._catalogue = catalogue
        self._report = report
        self._bound: dict[str, tuple[Element, Source]] = {}
        self._hinted: set[tuple[str, FactType]] = set()
        for element in (each for group in children(ruleset, "bindings") for each in parts(group)):
            try:
                source = read_source(element)
            except NotUnderstood as cause:
                report.not_understood.append(f"{cause}.")
                continue
            self._bound[element.get("ref", "")] = element, source
            # The others name an enum, or a class of .NET's own that may turn out not to be needed.
            if (element.get("instance") or source.key[0] != "class") and not source.primitive:
                self.type_of(element.get("ref", ""), source)

    def source(self, ref: str) -> Source:
        if ref in self._bound:
            return self._bound[ref][1]
        if dotnet.type_named(ref):
            return built_in(ref)
        raise NotUnderstood(f"It refers to the binding “{ref}”, which the file does not explain")

    def type_of(self, ref: str, source: Source) -> FactType:
        fact_type = self._catalogue.type_of(source)
        if ref in self._bound and (ref, fact_type) not in self._hinted:
            self._hinted.add((ref, fact_type))
            self._take_hints(self._bound[ref][0], fact_type)
        return fact_type

    def name(self, ref: str, fact_type: FactType) -> str:
        """What a rule calls it: the type's name for instance 0, and otherwise an alias."""
        instance = self._bound[ref][0].get("instance", "0").strip() if ref in self._bound else "0"
        if instance in ("", "0"):
            return fact_type.name
        return free_name(self._catalogue.names, fact_type.name + identifier(f"_{instance}"))

    def _take_hints(self, element: Element, fact_type: FactType) -> None:
        instances, selectivity = whole_number(element.get("instances", "")), _percentage(element)
        kept = fact_type.instances, fact_type.selectivity
        if kept == (None, None):
            fact_type.instances, fact_type.selectivity = instances, selectivity
        elif (instances, selectivity) not in (kept, (None, None)):
            self._report.mapped.append(
                f"The bindings of {fact_type.name} differ in instances or selectivity. The first counts."
            )


def whole_number(text: str) -> int | None:
    digits = text.strip()
    return int(digits) if digits.isdecimal() and len(digits) <= MAX_SETTING_DIGITS else None


def _percentage(element: Element) -> str | None:
    try:
        share = Decimal(dotnet.spelling(dotnet.literal(element.get("selectivity", ""), "double")) or "")
    except NotUnderstood:
        return None
    return f"{share.scaleb(2).normalize():f}" if 0 <= share <= 1 else None
