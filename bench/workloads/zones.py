"""An inequality join: each parcel's postcode lies in one of many ranges, the last of them open-ended."""

from random import Random

from bench.contest import Contest
from bench.workloads.deriving import deriving, rows_are

WIDTH = 50
TYPES = {"Parcel": "id postcode", "Zone": "id low high", "Route": "parcel zone"}
RULES = """
RULE "Route" IF Parcel.postcode >= Zone.low AND Parcel.postcode < Zone.high
THEN Assert new Route(parcel = Parcel.id, zone = Zone.id)
"""
CLIPS_RULES = [
    """(defrule route (Zone (id ?zone) (low ?low) (high ?high))
        (Parcel (postcode ?code&:(>= ?code ?low)&:(< ?code ?high)) (id ?parcel))
        => (assert (Route (parcel ?parcel) (zone ?zone))))"""
]


def contest(size: int) -> Contest:
    below = Random(9).randrange
    zones = [{"id": at, "low": at * WIDTH, "high": (at + 1) * WIDTH} for at in range(size // 20)]
    zones[-1]["high"] = 999_999_999
    parcels = [{"id": at, "postcode": below(len(zones) * WIDTH)} for at in range(size)]
    is_right = rows_are([(parcel["id"], parcel["postcode"] // WIDTH) for parcel in parcels], "parcel", "zone")
    facts = {"Zone": zones, "Parcel": parcels}
    return deriving(facts, "Route", is_right, types=TYPES, rules=RULES, clips_rules=CLIPS_RULES)
