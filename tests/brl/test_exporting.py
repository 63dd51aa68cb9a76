import pytest

from engine.errors import RulesError
from rulewright import Ruleset
from tests.brl.trips import exported, found, imported, order, text_of

SHOP = """\
RULESET "Shop" VERSION 2.1
NAMESPACE s = "urn:shop"
CONST Large = 100 PHRASE "a large order"
CONST Regions = ["EU", "UK"]
VALUE Note: text OPTIONAL
ACTION Send(text)
FACT Order XML AT "/s:Order"
  Total: decimal PHRASE "the order's total"
  Region: text
  Label: text
  Flag: boolean
FACT Line IN Order
  Count: integer
RULE "Kept" PRIORITY 3
IF Order.Total > Large AND Order.Region IN Regions AND NOT Order.Region STARTS WITH "U"
THEN Order.Label = "big " + Order.Region
"""


@pytest.mark.parametrize(("total", "region"), [(101, "EU"), (100, "EU"), (101, "UK"), (101, "US")])
def test_an_export_of_rules_written_here_gives_the_same_results(total, region):
    text = text_of(exported(SHOP).xml)
    given = order(f"<Total>{total}</Total><Region>{region}</Region><Label>none</Label>")
    labels = [found(Ruleset.parse(each).run(given), "Label") for each in (SHOP, text)]
    assert labels == [["big EU" if (total, region) == (101, "EU") else "none"]] * 2
    assert all(each in text for each in ("VERSION 2.1", "PRIORITY 3", "a large order", "the order's total"))


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("IF COUNT(Line) > 1 THEN Order.Flag = true", "uses COUNT over many facts"),
        ("IF Line.Count > 1 THEN Order.Flag = true", "keeps nested facts with their parent"),
        ('GROUP "g" IF true THEN Order.Flag = true', "is in a GROUP"),
        ('IF true THEN Note = "a"', "sets the VALUE Note"),
        ('IF true THEN Send("a")', "calls the ACTION Send"),
        ("IF true THEN Order.Label = Upper(Order.Region)", "uses Upper"),
        ("IF true THEN Order.Total = 0", "counts on “Kept” seeing the new Total"),
        ("IF Order.Totl > 1 THEN Halt", "has a mistake"),
    ],
)
def test_each_rule_that_brl_cannot_express_is_named(rule, cause):
    export = exported(f'{SHOP}RULE "Lost" {rule}')
    (sentence,) = export.left_out
    assert sentence.startswith(f"The rule “Lost” {cause}")
    assert f"Left out: {sentence}" in export.xml
    assert imported(export.xml).report.mapped[0] == "1 rule."


def test_a_mistake_in_a_declaration_stops_the_export():
    with pytest.raises(RulesError, match="decimel"):
        exported(SHOP.replace("decimal", "decimel"))
