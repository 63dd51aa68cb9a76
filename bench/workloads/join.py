"""Orders joined to 1,000 customers by 20 rules, each with two NOT EXISTS, that assert alerts."""

from random import Random

from bench.contest import Contest
from bench.workloads.deriving import deriving, rows_are

CUSTOMERS, TIERS, CATEGORIES = 1000, 4, 5
TYPES = {
    "Customer": "id tier limit",
    "Exemption": "customer category",
    "Order": "id customer category amount",
    "Alert": "order kind",
}
RULE = """
RULE "Alert {kind}"
IF Customer.tier = {tier}
  AND NOT EXISTS(Exemption WHERE Exemption.customer = Customer.id AND Exemption.category = {category})
  AND Order.customer = Customer.id AND Order.category = {category}
  AND Order.amount > {floor} AND Order.amount > Customer.limit
  AND NOT EXISTS(Alert WHERE Alert.order = Order.id)
THEN Assert new Alert(order = Order.id, kind = {kind})
"""
CLIPS_RULE = """(defrule alert-{kind}
    (Customer (tier {tier}) (id ?customer) (limit ?limit))
    (not (Exemption (customer ?customer) (category {category})))
    (Order (customer ?customer) (category {category}) (amount ?a&:(> ?a {floor})&:(> ?a ?limit)) (id ?order))
    (not (Alert (order ?order)))
    => (assert (Alert (order ?order) (kind {kind}))))"""
KINDS = [
    {"kind": kind, "tier": kind % TIERS, "category": kind // TIERS, "floor": 200 + 10 * kind}
    for kind in range(TIERS * CATEGORIES)
]


def contest(size: int) -> Contest:
    below = Random(3).randrange
    customers = [{"id": number, "tier": below(TIERS), "limit": below(900)} for number in range(CUSTOMERS)]
    exempt = {
        (number, category) for number in range(CUSTOMERS) for category in range(CATEGORIES) if not below(10)
    }
    orders = [
        {"id": number, "customer": below(CUSTOMERS), "category": below(CATEGORIES), "amount": below(1000)}
        for number in range(size)
    ]
    alerts = []
    for order in orders:
        customer = customers[order["customer"]]
        rule = KINDS[order["category"] * TIERS + customer["tier"]]
        is_large = order["amount"] > max(rule["floor"], customer["limit"])
        if is_large and (customer["id"], order["category"]) not in exempt:
            alerts.append((order["id"], rule["kind"]))
    exemptions = [{"customer": number, "category": category} for number, category in sorted(exempt)]
    return deriving(
        {"Customer": customers, "Exemption": exemptions, "Order": orders},
        "Alert",
        rows_are(alerts, "order", "kind"),
        types=TYPES,
        rules="".join(map(RULE.format_map, KINDS)),
        clips_rules=list(map(CLIPS_RULE.format_map, KINDS)),
        java="Join",
        java_arguments=[[list(kind.values()) for kind in KINDS]],
    )
