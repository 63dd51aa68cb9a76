"""Files that Microsoft's tools wrote. They are other people's, so they lie outside the project."""

import pytest
from lxml import etree

from engine.brl.elements import children
from engine.brl.importing import import_brl, read_brl, use_vocabularies
from engine.brl.reading.definitions import definitions_in
from engine.language import model
from engine.language.parser import parse
from rulewright import Ruleset
from rulewright.cli import perform
from tests.brl import markup as b
from tests.brl.trips import CORPUS, exported, found, imported, needs_corpus

pytestmark = needs_corpus
FILES = sorted(CORPUS.glob("*/*.xml"))


def everything():
    return [each for path in FILES for each in read_brl(path.read_bytes())]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_no_rule_is_lost_and_an_export_gives_the_same_text(path):
    for each in import_brl(read_brl(path.read_bytes())):
        rules = [node.name for node in parse(each.text).declarations if isinstance(node, model.Rule)]
        assert rules == [rule.get("name") for rule in children(each.element, "rule")]
        assert each.report.not_understood == []
        assert imported(exported(each.text).xml).text == each.text
    assert perform(["check", str(path)]) == 0


def test_all_together_become_files_that_pass_the_check(tmp_path):
    files = [str(path) for path in FILES if "LatestVocabs" not in path.name and ".at-" not in path.name]
    assert perform(["convert", *files, "--out", str(tmp_path)]) == 0
    written = list(tmp_path.iterdir())
    assert any("\nUSE " in path.read_text(encoding="utf-8") for path in written)
    assert [path.name for path in written if perform(["check", str(path)])] == []


def test_a_rule_for_every_method_of_the_vocabularies():
    vocabularies = {each.get("id"): each for each in everything() if each.get("id")}
    classes, rules = {}, []
    for key, definition in (pair for each in vocabularies.values() for pair in definitions_in(each)):
        body = definition.body
        if body.get("member"):
            info = body.find("{*}classinfo")
            name = info.get("class")
            owner = classes.setdefault(name, b.Objects(name, info.findtext("{*}namespace")))
            types = (each.get("type") for each in body.iterfind("{*}argument/*"))
            values = [{"string": "a", "boolean": True, "object": "a"}.get(of, 1) for of in types]
            call = owner(
                body.get("member"), *values, link=[b.el("vocabularylink", uri=definition.uri, element=key)]
            )
            as_test = body.get("type") != "void"
            sample = {"string": "a", "boolean": True}.get(body.get("type"), 1)
            parts = [b.compare(call, "equal", sample)] if as_test else [b.ALWAYS, call]
            rules.append(b.rule(f"R{len(rules)}", *parts))
    *shared, ruleset = import_brl([*vocabularies.values(), *read_brl(b.policy(classes.values(), *rules))])
    uses = [model.Use(each.heading.text, each.heading.version, parse(each.text)) for each in shared]
    text = use_vocabularies(ruleset, uses).text
    assert (
        len(Ruleset.parse(text, vocabularies=[each.text for each in shared]).program.rules)
        == len(rules)
        > 400
    )


def sample(name):
    return etree.parse(CORPUS / "clarenceb" / "samples" / name)


def test_the_results_of_the_sample_ruleset():
    ruleset = Ruleset.load(CORPUS / "clarenceb" / "SampleRuleSet.xml")
    assert found(ruleset.run(sample("SchemaUser.xml")), "Status/*") == ["true", "5"]
    purchase = {"ContosoPurchase": {"PurchaseAmount": 1100, "ZipCode": "98052"}}
    result = ruleset.run(sample("SchemaUser.xml"), purchase)
    assert (found(result, "Status/Discount"), result.facts["ContosoPurchase"][0]["TaxRate"]) == (["15"], 10)


@pytest.mark.parametrize(
    ("version", "name", "status"),
    [
        (".at-6a82195", "SamplePO.xml", "Approved"),
        (".at-6a82195", "SamplePO2.xml", None),
        ("", "SamplePO.xml", "Rejected"),
        ("", "SamplePO2.xml", "Rejected"),
    ],
)
def test_the_results_of_the_purchase_orders(version, name, status):
    ruleset = Ruleset.load(CORPUS / "clarenceb" / f"ProcessPurchaseOrderRuleSet{version}.xml")
    assert found(ruleset.run(sample(name)), "Status") == [status or sample(name).findtext("Status")]
