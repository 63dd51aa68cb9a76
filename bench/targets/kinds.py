"""XML and Python objects beside JSON facts, and what CACHED is worth."""

from dataclasses import dataclass
from functools import partial

from lxml import etree

from bench.targets import Rows, seconds
from engine.facts.xml import parse_document
from engine.ruleset import Ruleset

XML_RULES = """
FACT Order XML
  Total: decimal
FACT Line IN Order AT "Lines/Line"
  Sku: text AT "@sku"
  Quantity: integer
  Price: decimal
  Review: boolean
RULE "Review" IF Line.Quantity > 90 THEN Line.Review = true
RULE "Total" IF EXISTS(Line) THEN Order.Total = SUM(Line.Quantity * Line.Price FOR Line)
"""
LINE = '<Line sku="s{0}"><Quantity>{1}</Quantity><Price>{2}.95</Price><Note>{3}</Note></Line>\n'
OBJECT_RULES = """
FACT Customer {kind}
  id: integer {caching}
  limit: integer {caching}
FACT Order {kind}
  customer: integer {caching}
  amount: integer {caching}
  held: boolean {caching}
RULE "Hold" IF Order.customer = Customer.id AND Order.amount > Customer.limit THEN Order.held = true
"""
SCORED_RULES = """
FACT Applicant CLASS
  score: integer {caching}
  band: integer {caching}
""" + "".join(f'RULE "{at}" IF Applicant.score < {at} THEN Applicant.band = {at}\n' for at in range(20))


@dataclass
class Customer:
    id: int
    limit: int


@dataclass
class Order:
    customer: int
    amount: int
    held: bool = False


class Applicant:
    band = 0

    @property
    def score(self) -> int:
        """Stands for a property that has work to do."""
        return sum(range(200))


def kinds() -> Rows:
    lines = "".join(LINE.format(at, at % 100, at % 500, "a note " * 18) for at in range(50_000))
    data = f"<Order><Lines>\n{lines}</Lines></Order>".encode()
    run = Ruleset.parse(XML_RULES).run
    ratio = seconds(lambda: run(parse_document(data))) / seconds(
        lambda: etree.tostring(etree.fromstring(data))
    )
    yield f"XML: {len(data) / 1e6:.0f} MB, 50,000 nested facts", f"{ratio:.1f}x lxml's parse and write", "4x"
    yield from _objects()
    applicants = [Applicant() for _ in range(1000)]
    fresh, cached = (
        seconds(
            partial(Ruleset.parse(SCORED_RULES.format(caching=each), classes=[Applicant]).run, *applicants)
        )
        for each in ("SIDE EFFECTS", "CACHED")
    )
    yield "CACHED on a property that 20 rules test", f"{fresh / cached:.1f}x faster", ""


def _objects() -> Rows:
    customers = [Customer(at, 500 + at % 500) for at in range(1000)]
    orders = [Order(at % 1000, at * 7 % 1000) for at in range(50_000)]
    mappings = {
        "Customer": [vars(each).copy() for each in customers],
        "Order": [vars(o).copy() for o in orders],
    }
    plain = seconds(partial(Ruleset.parse(OBJECT_RULES.format(kind="", caching="")).run, mappings))
    for caching, target in (("CACHED", "1x"), ("SIDE EFFECTS", "")):
        ruleset = Ruleset.parse(OBJECT_RULES.format(kind="CLASS", caching=caching), classes=[Customer, Order])
        ratio = seconds(partial(ruleset.run, *customers, *orders)) / plain
        yield f"a join on 51,000 objects, {caching}", f"{ratio:.1f}x the time on JSON", target
