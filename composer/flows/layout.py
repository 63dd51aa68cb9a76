"""Arranges a directed graph in rows from top to bottom."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

COLUMN_GAP = 22
ROW_GAP = 20
SWEEPS = 4
# Keeps a link that leads back apart from those that lead on.
BACK_OFFSET = 34


@dataclass(eq=False)
class Spot:
    """`x` is its middle and `y` its top. With no size, it is a place where links pass through a row."""

    width: float = 0
    height: float = 0
    x: float = 0
    y: float = 0
    row: int = 0


@dataclass(eq=False)
class Route:
    source: Spot
    target: Spot
    label: Spot = field(default_factory=Spot)
    backward: bool = False
    # From top to bottom, whichever way it leads.
    spots: list[Spot] = field(default_factory=list)
    path: str = ""


def arrange(spots: Sequence[Spot], routes: Sequence[Route]) -> tuple[float, float]:
    """Places the spots, the first at the top, and draws the routes. Gives the width and height."""
    _rank(spots, routes)
    _thread(routes)
    by_row: dict[int, list[Spot]] = defaultdict(list)
    for spot in dict.fromkeys([*spots, *(spot for route in routes for spot in route.spots)]):
        by_row[spot.row].append(spot)
    rows = [by_row[number] for number in sorted(by_row)]
    _spread(rows, routes)
    left = min(spot.x - spot.width / 2 for row in rows for spot in row)
    bottoms, top = {}, 0.0
    for row in rows:
        for spot in row:
            spot.x, spot.y = spot.x - left, top
        bottoms[row[0].row] = top + max(spot.height for spot in row)
        top = bottoms[row[0].row] + ROW_GAP
    for route in routes:
        route.path = _path(route, bottoms)
    return max(spot.x + spot.width / 2 for row in rows for spot in row), top - ROW_GAP


def _rank(spots: Sequence[Spot], routes: Sequence[Route]) -> None:
    """Every other row is left for labels."""
    leaving: dict[Spot, list[Route]] = defaultdict(list)
    for route in routes:
        leaving[route.source].append(route)
    finished: dict[Spot, None] = {}
    for first in spots:
        trail = {} if first in finished else {first: iter(leaving[first])}
        while trail:
            spot = next(reversed(trail))
            if not (step := next(trail[spot], None)):
                del trail[spot]
                finished[spot] = None
            elif step.target in trail:
                step.backward = True
            elif step.target not in finished:
                trail[step.target] = iter(leaving[step.target])
    for spot in reversed(finished):
        for route in leaving[spot]:
            if not route.backward:
                route.target.row = max(route.target.row, spot.row + 2)


def _thread(routes: Sequence[Route]) -> None:
    """Long routes to one target share their way."""
    passing: dict[tuple[Spot, bool, int], Spot] = {}
    for route in routes:
        source, target = route.source, route.target
        way = -1 if target.row < source.row else 1
        route.label.row = source.row + way
        rows = range(source.row + 2 * way, target.row, way)
        between = [passing.setdefault((target, route.backward, row), Spot(row=row)) for row in rows]
        route.spots = [source, route.label, *between, *([] if target is source else [target])][::way]


def _spread(rows: list[list[Spot]], routes: Sequence[Route]) -> None:
    above: dict[Spot, dict[Spot, float]] = defaultdict(dict)
    below: dict[Spot, dict[Spot, float]] = defaultdict(dict)
    for route in routes:
        for upper, lower in pairwise(route.spots):
            # A sliver to the right, so that a link that leads back sorts to that side.
            above[lower][upper] = below[upper][lower] = 1 if route.backward else 0
    for neighbours in [above, below] * SWEEPS + [above]:
        for row in rows if neighbours is above else reversed(rows):
            wishes = {
                spot: fmean([near.x + by for near, by in neighbours[spot].items()] or [spot.x])
                for spot in row
            }
            row.sort(key=wishes.__getitem__)
            _place(row, [wishes[spot] for spot in row])


def _place(row: list[Spot], wishes: list[float]) -> None:
    """As near their wishes as they can be, in order and without touching."""
    offsets = [0.0]
    for left, right in pairwise(row):
        offsets.append(offsets[-1] + (left.width + right.width) / 2 + COLUMN_GAP)
    blocks: list[list[float]] = []
    for wish, offset in zip(wishes, offsets, strict=True):
        blocks.append([wish - offset])
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    shifts = (fmean(block) for block in blocks for _ in block)
    for spot, offset, shift in zip(row, offsets, shifts, strict=True):
        spot.x = offset + shift


def _path(route: Route, bottoms: dict[int, float]) -> str:
    first, *between, last = route.spots
    aside = BACK_OFFSET if route.backward else 0
    points = [(first.x + aside, first.y + first.height), (first.x + aside, bottoms[first.row])]
    if route.target is route.source:
        x, y = points[0]
        return f"M{x - 18:.0f} {y:.0f}C{x - 24:.0f} {y + 26:.0f} {x + 6:.0f} {y + 26:.0f} {x:.0f} {y:.0f}"
    for spot in between:
        points += [(spot.x, spot.y), (spot.x, bottoms[spot.row])]
    # The last stretch is straight, so that the arrow's head points at the box.
    points += [(last.x + aside, last.y - 5), (last.x + aside, last.y)]
    if route.backward:
        points[1] = points[1][0], points[1][1] + 5
        points.reverse()
    curves = (
        f"C{x0:.0f} {(y0 + y1) / 2:.0f} {x1:.0f} {(y0 + y1) / 2:.0f} {x1:.0f} {y1:.0f}"
        for (x0, y0), (x1, y1) in pairwise(points)
        if y0 != y1
    )
    return f"M{points[0][0]:.0f} {points[0][1]:.0f}{''.join(curves)}"
