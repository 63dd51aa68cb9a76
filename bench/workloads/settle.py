"""Many Retracts: a payment cancels its invoice, and what is left unpaid gets a reminder."""

from random import Random

from bench.contest import Contest
from bench.workloads.deriving import deriving, rows_are

TYPES = {"Invoice": "id amount", "Payment": "invoice amount", "Reminder": "invoice"}
RULES = """
RULE "Settle" PRIORITY 1 IF Payment.invoice = Invoice.id AND Payment.amount >= Invoice.amount
THEN Retract(Payment); Retract(Invoice)
RULE "Remind" IF Invoice.amount > 0 THEN Assert new Reminder(invoice = Invoice.id)
"""
CLIPS_RULES = [
    """(defrule settle (declare (salience 1)) ?invoice <- (Invoice (id ?id) (amount ?due))
        ?payment <- (Payment (invoice ?id) (amount ?paid&:(>= ?paid ?due)))
        => (retract ?payment ?invoice))""",
    "(defrule remind (Invoice (id ?id) (amount ?due&:(> ?due 0))) => (assert (Reminder (invoice ?id))))",
]


def contest(size: int) -> Contest:
    random = Random(11)
    invoices = [{"id": at, "amount": random.randrange(2, 1000)} for at in range(size)]
    paid = random.sample(invoices, size * 9 // 10)
    payments = [{"invoice": each["id"], "amount": each["amount"] - (each["id"] % 10 == 0)} for each in paid]
    unpaid = set(range(size)) - {each["id"] for each in paid if each["id"] % 10}
    is_right = rows_are([(number,) for number in unpaid], "invoice")
    facts = {"Invoice": invoices, "Payment": payments}
    return deriving(facts, "Reminder", is_right, types=TYPES, rules=RULES, clips_rules=CLIPS_RULES)
