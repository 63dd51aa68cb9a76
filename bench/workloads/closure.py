"""Every path through a chain of nodes that has as many short cuts as nodes."""

from itertools import combinations, pairwise
from random import Random

from bench.contest import Contest
from bench.workloads.deriving import deriving, rows_are

RULES = """
RULE "An edge is a path"
IF NOT EXISTS(p: Path WHERE p.start = Edge.start AND p.end = Edge.end)
THEN Assert new Path(start = Edge.start, end = Edge.end)
RULE "A path goes on"
IF Path.end = Edge.start AND NOT EXISTS(p: Path WHERE p.start = Path.start AND p.end = Edge.end)
THEN Assert new Path(start = Path.start, end = Edge.end)
"""
# CLIPS drops a fact that it holds already, and is faster without the NOT.
CLIPS_RULES = [
    "(defrule edge (Edge (start ?a) (end ?b)) => (assert (Path (start ?a) (end ?b))))",
    """(defrule go-on (Path (start ?a) (end ?b)) (Edge (start ?b) (end ?c))
        => (assert (Path (start ?a) (end ?c))))""",
]


def contest(nodes: int) -> Contest:
    random = Random(4)
    paths = list(combinations(range(nodes), 2))
    edges = [*pairwise(range(nodes)), *random.sample([(a, b) for a, b in paths if b > a + 1], nodes)]
    random.shuffle(edges)
    return deriving(
        {"Edge": [{"start": start, "end": end} for start, end in edges]},
        "Path",
        rows_are(paths, "start", "end"),
        types={"Edge": "start end", "Path": "start end"},
        rules=RULES,
        clips_rules=CLIPS_RULES,
        java="Closure",
    )
