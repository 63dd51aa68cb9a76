from decimal import Decimal
from pathlib import Path

import pytest

from engine.errors import InputError
from engine.facts.files import read_facts
from engine.ruleset import Ruleset

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(example, pattern):
    folder = EXAMPLES / example
    inputs = [read_facts(path.read_bytes(), path.name) for path in sorted(folder.glob(pattern))]
    return Ruleset.load(folder / f"{example}.rules").run(*inputs)


def test_an_income_of_40000_on_225000_is_rated_and_approved():
    result = run("loan", "approved/*.xml")
    application, _, rating = result.documents
    assert result.fired == ["Evaluate income", "Evaluate credit rating"]
    assert "<Approved>true</Approved>" in application
    assert rating == "<CreditRating><SSN>000-12-3456</SSN><Value>750</Value></CreditRating>"
    assert result.calls == [{"action": "SendApprovalLetter", "args": ["Applicant A"]}]


def test_an_income_of_65000_on_225000_is_not_approved():
    result = run("loan", "declined/*.xml")
    assert (result.fired, result.calls) == ([], [])
    assert "Approved" not in result.documents[0]


@pytest.mark.parametrize(
    ("basket", "rule", "discount", "payable"),
    [
        ("gold-customer", "Loyal customer", "0.15", "212.42"),
        ("large-basket", "Large basket", "0.10", "224.91"),
        ("small-basket", "No discount", "0", "35.50"),
    ],
)
def test_a_basket_gets_only_its_best_discount(basket, rule, discount, payable):
    result = run("discounts", f"{basket}.json")
    assert result.fired == [rule, "Amount to pay"]
    assert (result.values["Discount"], result.values["Payable"]) == (Decimal(discount), Decimal(payable))


def test_rules_on_employees_reach_both_kinds():
    result = run("employees", "staff.json")
    regular = [(fact["Status"], fact["Bonus"]) for fact in result.facts["RegularEmployee"]]
    assert regular == [("Established", 4000), ("Established", 2600), ("New", 0)]
    assert result.facts["ContractEmployee"][0]["Status"] == "New"
    assert result.calls == [{"action": "ReviewContract", "args": ["C-1"]}]


def test_each_order_is_priced_from_its_own_lines():
    near, far = run("order", "two-orders.json").facts["Order"]
    assert [line["Net"] for line in near["lines"]] == [Decimal("89.10"), 61]
    assert (near["Shipping"], near["Total"], near["Due"]) == (0, Decimal("150.10"), "2026-04-15")
    assert near["Notes"] == ["10% off PAPER"]
    assert (far["Shipping"], far["Total"]) == (Decimal("12.50"), Decimal("15.80"))


@pytest.mark.parametrize(("quote", "total"), [("family-car", "276.84"), ("young-driver", "1005.91")])
def test_a_motor_quote_is_priced(quote, total):
    assert run("motor", f"{quote}.json").facts["Quote"][0]["Total"] == Decimal(total)


def test_an_invoice_is_paid_or_returned_with_its_mistakes():
    assert run("invoices", "correct/*").values == {"Problems": [], "Decision": "pay"}
    assert run("invoices", "with-mistakes/*").values == {
        "Problems": ["Line 1 should come to 328.00", "An invoice over 250 needs an order number"],
        "Decision": "return",
    }


def test_an_invoice_in_another_namespace_is_told_where_a_member_was_sought():
    invoice = (EXAMPLES / "invoices/correct/invoice.xml").read_bytes().replace(b"BasicComponents-2", b"Other")
    with pytest.raises(InputError, match="Number: it is missing at cbc:ID,"):
        Ruleset.load(EXAMPLES / "invoices/invoices.rules").run(read_facts(invoice, "invoice.xml"))


def test_a_windscreen_is_paid_at_once():
    values = run("claims", "broken-windscreen.json").values
    assert (values["Route"], values["Payout"]) == ("pay", 380)
