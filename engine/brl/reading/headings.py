"""The name, the versions and the configuration of a ruleset or a vocabulary."""

from collections.abc import Iterator

from engine.brl.elements import children, content, markup, one_line, parts, tag
from engine.brl.origins import Saved, as_comments
from engine.brl.reading.bindings import whole_number
from engine.brl.report import Report
from engine.facts.xml_paths import Element
from engine.language import model as m
from engine.wording import shorten


def read_heading(element: Element) -> m.Title:
    """`version` may repeat as history, and the last is the current one whatever its number."""
    comments, number = list(as_comments(element.get("description", ""))), None
    for version in children(element, "version"):
        major, minor = (whole_number(version.get(part, "")[:9]) or 0 for part in ("major", "minor"))
        number = f"{major}.{minor}"
        comments.append(str(Saved(number, version.get("date", ""), version.get("modifiedby", ""))))
        comments += as_comments(version.get("description", ""))
    name = one_line(element.get("name", "")) or "Untitled"
    return m.Title(name, number, tag(element) == "vocabulary", above=tuple(comments))


def read_configuration(ruleset: Element, report: Report) -> list[m.Limit]:
    limits = []
    for name, value, shown in (
        each for group in children(ruleset, "configuration") for each in _settings(group)
    ):
        if "loopdepth" in name and (depth := whole_number(value)):
            limits = [m.Limit(depth)]
            report.attention.append(
                f"The loop depth became LIMIT {depth} FIRINGS, which counts every firing of a run. "
                "Raise it if a run with no loop stops there."
            )
        elif "factretriever" in name:
            report.host.append(f"The facts that a fact retriever gave, as inputs or as DATA. It was: {shown}")
        elif "translation" in name:
            report.mapped.append(f"The limit on the time to compile is not needed: {shown}")
        else:
            report.not_understood.append(f"This setting is left out: {shown}")
    return limits


def _settings(configuration: Element) -> Iterator[tuple[str, str, str]]:
    """No public file has one, so a setting may be an attribute, an element, or an element with a name."""
    for name, value in configuration.items():
        yield str(name).lower(), value, f'{name!s}="{shorten(value)}"'
    for element in parts(configuration):
        if tag(element) in ("parameters", "settings"):
            yield from _settings(element)
            continue
        value = element.get("value") or "".join([content(each) for each in element.iter("*")])
        name = tag(element) + element.get("name", "").lower().replace(" ", "")
        yield name, value, one_line(markup(element))[:400]
