from pathlib import Path

import pytest
from lxml import etree

from engine.brl.exporting import export_brl
from engine.brl.importing import import_brl, read_brl
from engine.language.parser import parse
from rulewright import Ruleset

CORPUS = Path(__file__).parents[3] / "shared" / "brl"
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="Microsoft's real files are not at hand")


def imported(xml):
    return import_brl(read_brl(xml))[-1]


def exported(text):
    return export_brl(parse(text), "Untitled")


def text_of(xml):
    """Of BRL that is wholly understood, and comes back the same from an export."""
    first = imported(xml)
    assert first.report.not_understood == [], first.text
    export = exported(first.text)
    assert export.left_out == [], first.text
    assert imported(export.xml).text == first.text
    return first.text


def order(content, attributes=""):
    return etree.fromstring(f'<s:Order xmlns:s="urn:shop" {attributes}>{content}</s:Order>')


def run(xml, *inputs, **host):
    return Ruleset.parse(text_of(xml), **host).run(*inputs)


def found(result, path):
    """The texts at a path in the first document."""
    return [
        each if isinstance(each, str) else each.text
        for each in etree.fromstring(result.documents[0]).xpath(path)
    ]
