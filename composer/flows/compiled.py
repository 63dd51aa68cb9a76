"""A stored flow as the engine sees it, kept by the digest of its text."""

from threading import Condition

from cachetools import LRUCache, cached

from composer.models import Version
from composer.services.pieces import digest_of
from engine.errors import Problem, RulesError
from engine.flows.checker import check_flow
from engine.flows.definition import MAX_STATES, Flow

CACHED_STATES = 10 * MAX_STATES
# A flow weighs its states and this many more, which also bounds the number of small ones.
LEAST_WEIGHT = 50


@cached(
    LRUCache(CACHED_STATES, getsizeof=lambda flow: len(flow.states) + LEAST_WEIGHT),
    key=lambda version: version.digest,
    condition=Condition(),
)
def flow_of(version: Version) -> Flow:
    return check_flow(version.source.text)


@cached(LRUCache(8), key=digest_of, condition=Condition())
def examined(text: str) -> tuple[Flow | None, list[Problem]]:
    """The flow, or else its mistakes."""
    try:
        return check_flow(text), []
    except RulesError as error:
        return None, error.problems
