"""A budget is handed out to requests, oldest first, and each grant changes the fact that all of them join."""

from itertools import accumulate
from random import Random

from bench.contest import Contest
from bench.workloads.deriving import deriving, rows_are

TYPES = {"Budget": "left", "Request": "id amount open", "Grant": "request"}
RULES = """
RULE "Grant" IF Budget.left > 0 AND Request.open = 1 AND Request.amount <= Budget.left
THEN Budget.left = Budget.left - Request.amount; Request.open = 0; Assert new Grant(request = Request.id)
"""
# CLIPS takes the requests by a counter, which spares it a new join at each grant.
CLIPS_RULES = [
    "(deftemplate Turn (slot id))",
    "(deffacts first (Turn (id 0)))",
    """(defrule grant ?turn <- (Turn (id ?id)) ?request <- (Request (id ?id) (open 1) (amount ?amount))
        ?budget <- (Budget (left ?left&:(<= ?amount ?left)))
        => (modify ?turn (id (+ ?id 1))) (modify ?budget (left (- ?left ?amount))) (modify ?request (open 0))
        (assert (Grant (request ?id))))""",
]


def contest(size: int) -> Contest:
    below = Random(12).randrange
    requests = [{"id": at, "amount": 1 + below(100), "open": 1} for at in range(size)]
    granted = size * 9 // 10
    budget = list(accumulate(request["amount"] for request in requests))[granted - 1]
    is_right = rows_are([(number,) for number in range(granted)], "request")
    facts = {"Budget": [{"left": budget}], "Request": requests}
    return deriving(facts, "Grant", is_right, types=TYPES, rules=RULES, clips_rules=CLIPS_RULES)
