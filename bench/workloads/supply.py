"""A four-way join written in the worst order: no two neighbouring types share a key. CLIPS gets the best."""

from random import Random

from bench.contest import Contest
from bench.workloads.deriving import deriving, rows_are

TYPES = {
    "Supplier": "id country",
    "Customer": "id country",
    "Product": "id supplier",
    "Sale": "id customer product",
    "Domestic": "sale",
}
RULES = """
RULE "Domestic sale" FOR Supplier, Customer, Product, Sale
IF Supplier.country = Customer.country AND Product.supplier = Supplier.id
  AND Sale.product = Product.id AND Sale.customer = Customer.id
THEN Assert new Domestic(sale = Sale.id)
"""
CLIPS_RULES = [
    """(defrule domestic (Supplier (id ?s) (country ?country)) (Product (supplier ?s) (id ?p))
        (Sale (product ?p) (customer ?c) (id ?sale)) (Customer (id ?c) (country ?country))
        => (assert (Domestic (sale ?sale))))"""
]


def contest(sales: int) -> Contest:
    below = Random(7).randrange
    suppliers = [{"id": at, "country": below(5)} for at in range(sales // 100)]
    customers = [{"id": at, "country": below(5)} for at in range(sales // 10)]
    products = [{"id": at, "supplier": below(len(suppliers))} for at in range(sales // 20)]
    sold = [
        {"id": at, "customer": below(len(customers)), "product": below(len(products))} for at in range(sales)
    ]
    domestic = [
        (sale["id"],)
        for sale in sold
        if customers[sale["customer"]]["country"]
        == suppliers[products[sale["product"]]["supplier"]]["country"]
    ]
    facts = {"Supplier": suppliers, "Customer": customers, "Product": products, "Sale": sold}
    return deriving(
        facts, "Domestic", rows_are(domestic, "sale"), types=TYPES, rules=RULES, clips_rules=CLIPS_RULES
    )
