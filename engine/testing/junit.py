"""Verdicts as JUnit XML, which CI systems show."""

from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from engine.facts.xml import NOT_IN_XML
from engine.testing.judging import Verdict
from engine.testing.model import SavedTest


class Suite(NamedTuple):
    """The tests of one ruleset. `error` says why none could run."""

    name: str
    verdicts: Sequence[Verdict] = ()
    skipped: Sequence[SavedTest] = ()
    error: str = ""


def junit_xml(suites: Sequence[Suite]) -> bytes:
    root = Element("testsuites", name="rulewright")
    for suite in suites:
        _add_suite(root, suite)
    for element in (*root, root):
        for name, path in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(name, str(len(element.findall(f".//{path}"))))
    indent(root)
    text = NOT_IN_XML.sub("\ufffd", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _add_suite(root: Element, suite: Suite) -> None:
    seconds = sum(verdict.seconds for verdict in suite.verdicts)
    element = SubElement(
        root, "testsuite", name=suite.name, skipped=str(len(suite.skipped)), time=f"{seconds:.3f}"
    )

    def add_case(name: str, seconds: float = 0) -> Element:
        return SubElement(element, "testcase", classname=suite.name, name=name, time=f"{seconds:.3f}")

    if suite.error:
        SubElement(add_case("Loading"), "error", message=suite.error.partition("\n")[0]).text = suite.error
    for verdict in suite.verdicts:
        case = add_case(verdict.name, verdict.seconds)
        if failures := list(map(str, verdict.failures)):
            SubElement(case, "failure", message=failures[0]).text = "\n".join(failures)
    for test in suite.skipped:
        SubElement(add_case(test.name), "skipped", message=test.skip)
