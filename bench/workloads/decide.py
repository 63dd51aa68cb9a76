"""One order against a price list, with a rule for each region, tier and band of amounts."""

from functools import partial
from itertools import product
from random import Random
from typing import Any, NamedTuple

from bench import drools
from bench.contest import CLIPS, US, ZEN, Contest, Engine
from bench.peers import Clips, zen_node
from engine.ruleset import Ruleset

BAND = 100
TYPES = """
FACT Order
  region: text
  tier: text
  amount: decimal
  discount: integer DEFAULT 0
"""


class Row(NamedTuple):
    region: str
    tier: str
    low: int
    discount: int


def price_list(regions: int, tiers: int, bands: int) -> list[Row]:
    cells = product(range(regions), range(tiers), range(bands))
    return [Row(f"r{r}", f"t{t}", band * BAND, number) for number, (r, t, band) in enumerate(cells, 1)]


def contest(regions: int, tiers: int, bands: int, *, as_table: bool = False) -> Contest:
    rows = price_list(regions, tiers, bands)
    discounts = {row[:3]: row.discount for row in rows}
    random = Random(1)
    # About one order in eleven is above every band.
    orders = [
        {"region": row.region, "tier": row.tier, "amount": random.randrange(bands * BAND * 110) / 100}
        for row in random.choices(rows, k=1000)
    ]

    def is_right(order: dict[str, Any], discount: object) -> bool:
        return discount == discounts.get((order["region"], order["tier"], order["amount"] // BAND * BAND), 0)

    return Contest(
        orders,
        {US: _ours(table_text(rows) if as_table else rules_text(rows)), CLIPS: _clips(rows), ZEN: _zen(rows)},
        is_right,
        drools=partial(_drools, rows),
    )


def rules_text(rows: list[Row]) -> str:
    return TYPES + "".join(
        f'RULE "Discount {discount}" IF Order.region = "{region}" AND Order.tier = "{tier}"'
        f" AND Order.amount >= {low} AND Order.amount < {low + BAND} THEN Order.discount = {discount}\n"
        for region, tier, low, discount in rows
    )


def table_text(rows: list[Row]) -> str:
    heading = "| IF Order.region | IF Order.tier | IF Order.amount | THEN Order.discount |\n"
    lines = [
        f"| {row.region} | {row.tier} | [{row.low}..{row.low + BAND}) | {row.discount} |\n" for row in rows
    ]
    return TYPES + 'TABLE "Discounts" FIRST\n' + heading + "".join(lines)


def _ours(text: str) -> Engine:
    run = Ruleset.parse(text).run
    return lambda order: run({"Order": order}).facts["Order"][0]["discount"]


def _clips(rows: list[Row]) -> Engine:
    rules = [
        f'(defrule discount-{discount} (Order (region "{region}") (tier "{tier}")'
        f" (amount ?a&:(>= ?a {low})&:(< ?a {low + BAND}))) => (bind ?*discount* {discount}))"
        for region, tier, low, discount in rows
    ]
    entry = """(deffunction decide (?region ?tier ?amount)
        (bind ?*discount* 0)
        (bind ?order (assert (Order (region ?region) (tier ?tier) (amount ?amount))))
        (run) (retract ?order) ?*discount*)"""
    peer = Clips({"Order": "region tier amount"}, ["(defglobal ?*discount* = 0)", *rules, entry])
    decide = peer.function("decide")
    return lambda order: decide(order["region"], order["tier"], order["amount"])


def _zen(rows: list[Row]) -> Engine:
    def columns(*names: str) -> list[dict[str, str]]:
        return [{"id": name, "name": name, "field": name} for name in names]

    table = {
        "hitPolicy": "first",
        "inputs": columns("region", "tier", "amount"),
        "outputs": columns("discount"),
        "rules": [
            {
                "_id": str(discount),
                "region": f'"{region}"',
                "tier": f'"{tier}"',
                "amount": f"[{low}..{low + BAND})",
                "discount": str(discount),
            }
            for region, tier, low, discount in rows
        ],
    }
    evaluate = zen_node("decisionTableNode", table)
    return lambda order: evaluate(order)["result"].get("discount", 0)


def _drools(rows: list[Row]) -> Engine:
    decide = drools.compiled("Decide", *zip(*rows, strict=True), BAND)
    return lambda order: decide(order["region"], order["tier"], order["amount"])
