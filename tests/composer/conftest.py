import pytest

SHOP = """\
RULESET "Shop"

# What every rule reads.

FACT Order  # one basket
  # Before tax.
  Total: decimal
  Label: text OPTIONAL
CONST Large = 100

# Big spenders first.
RULE "Big" PRIORITY 10
IF Order.Total > Large  # not at exactly
THEN Order.Label = "big"

RULE "Small"
IF Order.Total <= Large
THEN Order.Label = "small"


RULE "Free"
IF Order.Total = 0
THEN Order.Label = "free"
"""


@pytest.fixture
def shop_text():
    return SHOP


@pytest.fixture
def shop(make_ruleset):
    return make_ruleset(SHOP, "Shop")
