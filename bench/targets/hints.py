"""What Instances and Selectivity are worth where the planner's guesses are wrong."""

from collections.abc import Mapping
from functools import partial
from random import Random

from bench.contest import WrongAnswer
from bench.targets import Rows, seconds
from engine.ruleset import Ruleset

WATCH_RULES = """
FACT Payment {}
  id: integer
  account: integer
  amount: integer
FACT Watch {}
  account: integer
  usual: integer
FACT Alert
  payment: integer
  level: integer
""" + "".join(
    f'RULE "Level {level}" IF Payment.account = Watch.account AND Payment.amount > Watch.usual * {level}\n'
    f"THEN Assert new Alert(payment = Payment.id, level = {level})\n"
    for level in range(1, 21)
)
OVERSTOCK_RULES = """
FACT Subscriber {}
  id: integer
  status: text
  follows: integer
FACT Product {}
  id: integer
  category: integer
  weeks_of_stock: integer
FACT Offer
  subscriber: integer
  product: integer
RULE "Offer overstock"
IF Subscriber.status = "active" AND Product.category = Subscriber.follows AND Product.weeks_of_stock > 26
THEN Assert new Offer(subscriber = Subscriber.id, product = Product.id)
"""


def hints() -> Rows:
    yield "Instances: 50,000 payments, 25 watched accounts", _watch_list(), ""
    yield "Selectivity: one product in 1,000 is overstocked", _overstock(), ""


def _watch_list() -> str:
    """Knowing no sizes, each of 20 rules walks the payments. Told them, it walks the watch list."""
    below = Random(13).randrange
    payments = [{"id": at, "account": below(5_000), "amount": below(1_000)} for at in range(50_000)]
    watches = [{"account": at * 200, "usual": 50 + below(500)} for at in range(25)]
    return _gain(WATCH_RULES, {"Payment": payments, "Watch": watches}, "INSTANCES 50000", "INSTANCES 25")


def _overstock() -> str:
    """The planner takes an equality to pass few facts and a range to pass half. Here it is the other way."""
    below = Random(14).randrange
    subscribers = [
        {"id": at, "status": "active" if below(20) else "paused", "follows": below(20)} for at in range(5_000)
    ]
    products = [
        {"id": at, "category": below(20), "weeks_of_stock": below(12) if at % 1_000 else 40}
        for at in range(20_000)
    ]
    facts = {"Subscriber": subscribers, "Product": products}
    return _gain(OVERSTOCK_RULES, facts, "SELECTIVITY 95%", "SELECTIVITY 0.1%")


def _gain(rules: str, facts: Mapping[str, object], *given: str) -> str:
    unhinted, hinted = (partial(Ruleset.parse(rules.format(*each)).run, facts) for each in (("", ""), given))
    if unhinted() != hinted():
        raise WrongAnswer(f"{' and '.join(given)} changed the result.")
    before, after = seconds(unhinted), seconds(hinted)
    return f"{before / after:.1f}x faster: {before * 1e3:.0f} to {after * 1e3:.0f} ms"
