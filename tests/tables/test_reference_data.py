from decimal import Decimal

import pytest

from engine.errors import InputError, RulesError
from engine.language.parser import parse
from engine.language.uses import rename
from engine.ruleset import Ruleset
from tests.tables.shop import TYPES, run

RATES = """
FACT Rate
  Region: text
  Vat: decimal DEFAULT 20%
  Note: text OPTIONAL
DATA Rate
  | Region | Vat |
  | DE     | 19% |
  | =UK    |     |
"""
LOOKUP = 'RULE "Vat" IF Rate.Region = Order.Region THEN Order.Fee = Rate.Vat\n'


def test_every_run_sees_the_rows_and_no_result_lists_them():
    assert run(RATES + LOOKUP, Region="DE").facts == {"Order": [{"Region": "DE", "Fee": Decimal("0.19")}]}
    assert run(RATES + LOOKUP, Region="=UK").facts["Order"][0]["Fee"] == Decimal("0.2")
    assert run(RATES + LOOKUP, Region="US").fired == []


def test_an_input_cannot_add_to_reference_data():
    with pytest.raises(InputError, match="Rate"):
        Ruleset.parse(TYPES + RATES + LOOKUP).run({"Rate": {"Region": "US"}})


@pytest.mark.parametrize(
    "action",
    [
        "Rate.Vat = 1",
        "Update(Rate)",
        "Assert(Rate)",
        "Retract(Rate)",
        "RetractByType(Rate)",
        "Assert new Rate()",
    ],
)
def test_no_rule_may_change_it(action):
    with pytest.raises(RulesError, match="Rate is reference data"):
        Ruleset.parse(f'{RATES}RULE "R" IF true THEN {action}')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RATES + 'TABLE "T"\n| THEN Rate.Vat |\n| 1 |', "Rate is reference data"),
        (RATES + "FACT Special EXTENDS Rate", "stands alone"),
        (RATES + "FACT Part IN Rate", "stands alone"),
        (RATES.replace("FACT Rate", "FACT Rate XML"), "cannot be XML"),
        (RATES + "DATA Rate\n| Region |", "already has its DATA"),
        (RATES.replace("DATA Rate", "DATA Rates"), "Did you mean Rate"),
        (RATES.replace("| Vat |", "| VAT |"), "Did you mean Vat"),
        (RATES.replace("| Region |", "| Note |"), "No column gives Region"),
        (RATES.replace("| DE ", "| "), "line 8, .* Region needs a value"),
        (RATES.replace("19%", "high"), "line 8, column 14: Expected a number"),
    ],
)
def test_data_that_does_not_fit_is_refused(text, message):
    with pytest.raises(RulesError, match=message):
        Ruleset.parse(text)


def test_renaming_reaches_the_data():
    declarations = parse(RATES).declarations
    assert "| Region | Tax |" in rename(declarations, "Rate", "Vat", "Tax")[1]
    assert rename(declarations, "Rate", None, "Levy")[1].startswith("DATA Levy")
