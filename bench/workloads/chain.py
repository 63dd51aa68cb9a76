"""The loan example: one rule asserts a credit rating, which lets another approve the application.

The answer is the rating and the approved SSN, each 0 where there is none.
"""

from random import Random
from typing import Any

from bench import drools
from bench.contest import CLIPS, US, ZEN, Contest, Engine
from bench.peers import Clips, zen_node
from engine.ruleset import Ruleset

type Request = dict[str, dict[str, Any]]

RULES = """
FACT Application
  SSN: text
  Income: decimal
  Score: integer
FACT Property
  Price: decimal
FACT CreditRating
  SSN: text
  Value: integer
FACT Approval
  SSN: text
RULE "Rate" IF Application.Income / Property.Price < 0.3
THEN Assert new CreditRating(SSN = Application.SSN, Value = Application.Score)
RULE "Approve" IF Application.SSN = CreditRating.SSN AND CreditRating.Value > 725
THEN Assert new Approval(SSN = Application.SSN)
"""
TEMPLATES = {
    "Application": "SSN Income Score",
    "Property": "Price",
    "CreditRating": "SSN Value",
    "Approval": "SSN",
}
CONSTRUCTS = [
    "(defglobal ?*rating* = 0 ?*approved* = 0)",
    """(defrule rate
        (Application (SSN ?ssn) (Income ?income) (Score ?score))
        (Property (Price ?price&:(< (/ ?income ?price) 0.3)))
        => (assert (CreditRating (SSN ?ssn) (Value ?score))) (bind ?*rating* ?score))""",
    """(defrule approve
        (Application (SSN ?ssn)) (CreditRating (SSN ?ssn) (Value ?value&:(> ?value 725)))
        => (assert (Approval (SSN ?ssn))) (bind ?*approved* ?ssn))""",
    """(deffunction decide (?ssn ?income ?score ?price)
        (bind ?*rating* 0) (bind ?*approved* 0)
        (assert (Application (SSN ?ssn) (Income ?income) (Score ?score)) (Property (Price ?price)))
        (run) (retract *) (create$ ?*rating* ?*approved*))""",
]
# ZEN does not chain, so the two steps are put in order by hand.
STEPS = {
    "rating": "Application.Income / Property.Price < 0.3 ? Application.Score : 0",
    "approved": "$.rating > 725 ? Application.SSN : 0",
}


def contest() -> Contest:
    random = Random(2)
    requests = [
        {
            "Application": {
                "SSN": f"s{number}",
                "Income": random.randrange(20_000_00, 90_000_00) / 100,
                "Score": random.randrange(680, 850),
            },
            "Property": {"Price": random.randrange(200_000_00, 400_000_00) / 100},
        }
        for number in range(1000)
    ]
    return Contest(requests, {US: _ours(), CLIPS: _clips(), ZEN: _zen()}, _is_right, RULES, _drools)


def _is_right(request: Request, answer: object) -> bool:
    application = request["Application"]
    rating = application["Score"] if application["Income"] / request["Property"]["Price"] < 0.3 else 0
    return answer == (rating, application["SSN"] if rating > 725 else 0)


def _ours() -> Engine:
    run = Ruleset.parse(RULES).run

    def decide(request: Request) -> object:
        facts = run(request).facts
        return (
            facts["CreditRating"][0]["Value"] if "CreditRating" in facts else 0,
            facts["Approval"][0]["SSN"] if "Approval" in facts else 0,
        )

    return decide


def _clips() -> Engine:
    call = Clips(TEMPLATES, CONSTRUCTS).function("decide")

    def decide(request: Request) -> object:
        given = request["Application"]
        return call(given["SSN"], given["Income"], given["Score"], request["Property"]["Price"])

    return decide


def _zen() -> Engine:
    steps = [{"id": key, "key": key, "value": value} for key, value in STEPS.items()]
    evaluate = zen_node("expressionNode", {"expressions": steps})

    def decide(request: Request) -> object:
        result = evaluate(request)["result"]
        return result["rating"], result["approved"]

    return decide


def _drools() -> Engine:
    call = drools.compiled("Chain")

    def decide(request: Request) -> object:
        given = request["Application"]
        rating = call(given["SSN"], given["Income"], given["Score"], request["Property"]["Price"])
        return (-rating, given["SSN"]) if rating < 0 else (rating, 0)

    return decide
