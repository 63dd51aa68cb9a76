"""A sum kept up under Updates: loans are drawn one by one, and a desk is flagged as it passes its limit.

CLIPS has no aggregates, so its rules keep a running total by hand.
"""

from collections import Counter
from random import Random

from bench.contest import Contest
from bench.workloads.deriving import deriving, rows_are

DESKS = 10
TYPES = {"Desk": "id limit", "Loan": "id desk amount drawn", "Breach": "desk"}
RULES = """
RULE "Over the limit" PRIORITY 1
IF SUM(Loan.drawn FOR Loan WHERE Loan.desk = Desk.id) > Desk.limit
THEN Assert new Breach(desk = Desk.id)
RULE "Draw" IF Loan.drawn = 0 THEN Loan.drawn = Loan.amount; Update(Loan)
"""
CLIPS_RULES = [
    "(defglobal ?*totals* = (create$ " + "0 " * DESKS + "))",
    """(defrule draw ?loan <- (Loan (drawn 0) (amount ?amount) (desk ?desk)) (Desk (id ?desk) (limit ?limit))
        => (modify ?loan (drawn ?amount))
        (bind ?total (+ (nth$ ?desk ?*totals*) ?amount))
        (bind ?*totals* (replace$ ?*totals* ?desk ?desk ?total))
        (if (> ?total ?limit) then (assert (Breach (desk ?desk)))))""",
]


def contest(size: int) -> Contest:
    below = Random(10).randrange
    desks = [{"id": at, "limit": size * (10 + 9 * at)} for at in range(1, DESKS + 1)]
    loans = [
        {"id": at, "desk": 1 + below(DESKS), "amount": 1 + below(1000), "drawn": 0} for at in range(size)
    ]
    totals: Counter[int] = Counter()
    for loan in loans:
        totals[loan["desk"]] += loan["amount"]
    is_right = rows_are([(desk["id"],) for desk in desks if totals[desk["id"]] > desk["limit"]], "desk")
    facts = {"Desk": desks, "Loan": loans}
    return deriving(facts, "Breach", is_right, types=TYPES, rules=RULES, clips_rules=CLIPS_RULES)
