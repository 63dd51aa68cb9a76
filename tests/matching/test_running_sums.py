"""A sum that is kept up must equal one added afresh, however its facts come to change."""

from decimal import Decimal
from random import Random

import pytest

from rulewright import Ruleset

RULES = """
FACT Loan
  Id: integer
  Desk: integer OPTIONAL
  Amount: {type} OPTIONAL
FACT Change
  Id: integer
  Desk: integer OPTIONAL
  Amount: {type} OPTIONAL
FACT Total
  Sum: {type}
  Mean: decimal OPTIONAL
RULE "Change" FOR Change, Loan IF Change.Id = Loan.Id
THEN Loan.Amount = Change.Amount; Loan.Desk = Change.Desk; Retract(Change)
  Assert new Total(
    Sum = SUM(each.Amount FOR each: Loan WHERE each.Desk = 1),
    Mean = AVG(each.Amount FOR each: Loan WHERE each.Desk = Change.Desk))
"""


@pytest.mark.parametrize(("type", "unit"), [("integer", 1), ("decimal", Decimal("0.25"))])
def test_amounts_change_go_missing_and_move_between_groups(type, unit):
    choose = Random(1).choice
    amounts = [None, 0, -3 * unit, unit, 7 * unit]
    changes = [
        {"Id": choose(range(3)), "Desk": choose([None, 1, 1, 1, 2]), "Amount": choose(amounts)}
        for _ in range(300)
    ]
    loans, expected = {at: {"Id": at, "Desk": 1, "Amount": unit} for at in range(3)}, []
    totals = Ruleset.parse(RULES.format(type=type)).run({"Loan": [*loans.values()], "Change": changes})

    def amounts_at(desk):
        found = [loan["Amount"] for loan in loans.values() if desk and loan["Desk"] == desk]
        return [amount for amount in found if amount is not None]

    for change in changes:
        loans[change["Id"]] = change
        beside = amounts_at(change["Desk"])
        expected.append(
            {"Sum": sum(amounts_at(1)), "Mean": Decimal(sum(beside)) / len(beside) if beside else None}
        )
    assert totals.facts["Total"] == expected
