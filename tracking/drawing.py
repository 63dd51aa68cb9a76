"""Lays graphs out for SVG: the network in columns, and feeding rules as arcs along a list."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean
from textwrap import wrap

from engine.analysis.outline import Graph, Node

# In pixels. The text is monospaced, so its width is known without measuring it.
CHARACTER = 7.3
LINE = 17
PADDING = 10
COLUMN_GAP = 52
ROW_GAP = 12
MARGIN = 14
LONGEST_LINE = 30
MOST_LINES = 8
ARC_REACH = 150


@dataclass(eq=False)
class Box:
    """With no node, a place where a link passes through a column."""

    node: Node | None = None
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0
    # Each with its distance from the top, and whether it belongs to the title.
    lines: list[tuple[str, int, bool]] = field(default_factory=list)

    @property
    def middle(self) -> float:
        return self.y + self.height / 2


@dataclass(frozen=True)
class Link:
    path: str
    title: str = ""
    backward: bool = False


@dataclass(frozen=True)
class Drawing:
    boxes: list[Box]
    links: list[Link]
    width: int
    height: int


def _box(node: Node) -> Box:
    notes = [*node.lines, *([f"shared by {node.sharers:,} rules"] if node.sharers > 1 else [])]
    texts = [(line, True) for line in wrap(node.title, LONGEST_LINE, max_lines=MOST_LINES, placeholder="…")]
    texts += [
        (line, False)
        for note in notes
        for line in wrap(note, LONGEST_LINE, max_lines=MOST_LINES, placeholder="…")
    ]
    return Box(
        node,
        width=round(max((len(text) for text, _ in texts), default=0) * CHARACTER) + 2 * PADDING,
        height=len(texts) * LINE + 14,
        lines=[(text, 20 + at * LINE, in_title) for at, (text, in_title) in enumerate(texts)],
    )


def _finished(boxes: list[Box], links: list[Link], room_right: float = 0) -> Drawing:
    width = max((box.x + box.width for box in boxes), default=0) + room_right + MARGIN
    height = max((box.y + box.height for box in boxes), default=0) + MARGIN
    return Drawing([box for box in boxes if box.node], links, round(width), round(height))


def in_columns(graph: Graph) -> Drawing:
    boxes = {node: _box(node) for node in graph.nodes}
    depths = _depths(graph)
    columns: list[list[Box]] = [[] for _ in range(max(depths.values(), default=0) + 1)]
    for node, box in boxes.items():
        columns[depths[node]].append(box)
    # Links from one node run together until they have to part.
    passes: dict[tuple[Node, int], Box] = {}
    hops: dict[tuple[Box, Box], None] = {}
    for source, target in graph.links:
        between = [passes.setdefault((source, at), Box()) for at in range(depths[source] + 1, depths[target])]
        hops.update(dict.fromkeys(pairwise([boxes[source], *between, boxes[target]])))
    for (_, at), box in passes.items():
        columns[at].append(box)
    _place(columns, list(hops))
    return _finished([box for column in columns for box in column], [_curve(*hop) for hop in hops])


def _depths(graph: Graph) -> dict[Node, int]:
    depths = {node: 0 if node.kind == "type" else 1 for node in graph.nodes}
    # A node's links come after those of the nodes before it.
    for source, target in graph.links:
        depths[target] = max(depths[target], depths[source] + 1)
    last = max(depths.values(), default=0)
    return {node: last if node.kind == "rule" else depth for node, depth in depths.items()}


def _place(columns: list[list[Box]], hops: list[tuple[Box, Box]]) -> None:
    """The last column keeps its order, and each box before it goes level with those that it leads to."""
    following = defaultdict(list)
    for source, target in hops:
        following[source].append(target)
    x: float = MARGIN
    for column in columns:
        width = max((box.width for box in column), default=0)
        for box in column:
            box.x, box.width = x, width
        x += width + COLUMN_GAP
    for column in reversed(columns):
        wanted = {box: fmean([each.middle for each in following[box]] or [0]) for box in column}
        _stack(sorted(column, key=wanted.__getitem__), wanted)
    top = min((box.y for column in columns for box in column), default=0)
    for column in columns:
        for box in column:
            box.y += MARGIN - top


def _stack(column: list[Box], wanted: dict[Box, float]) -> None:
    """Boxes that would overlap form a group, which lies where its members want to be on average."""
    groups: list[tuple[float, float, list[Box]]] = []
    for box in column:
        top, height, members = wanted[box] - box.height / 2, box.height + ROW_GAP, [box]
        while groups and groups[-1][0] + groups[-1][1] > top:
            above_top, above_height, above = groups.pop()
            top = fmean([above_top, top - above_height], [len(above), len(members)])
            height, members = above_height + height, above + members
        groups.append((top, height, members))
    for top, _, members in groups:
        for box in members:
            box.y, top = round(top), top + box.height + ROW_GAP


def _curve(source: Box, target: Box) -> Link:
    start, bend = source.x + source.width, source.x + source.width + COLUMN_GAP / 2
    through = "" if target.node else f" h{target.width}"
    high, low = source.middle, target.middle
    return Link(f"M{start},{high} C{bend},{high} {bend},{low} {target.x},{low}{through}")


def in_arcs(graph: Graph) -> Drawing:
    """Links to a later node bow to the right, and the others to the left."""
    boxes = {node: _box(node) for node in graph.nodes}
    places = {node: at for at, node in enumerate(graph.nodes)}

    def reach(source: Node, target: Node) -> float:
        return 34 + ARC_REACH * (1 - 0.88 ** abs(places[source] - places[target]))

    backward = [reach(*link) for link in graph.links if places[link[1]] <= places[link[0]]]
    width = max((box.width for box in boxes.values()), default=0)
    y: float = MARGIN
    for box in boxes.values():
        box.x, box.y, box.width = MARGIN + round(0.75 * max(backward, default=0)), y, width
        y += box.height + ROW_GAP
    links = []
    for (source, target), through in graph.links.items():
        back = places[target] <= places[source]
        x = boxes[source].x + (0 if back else width)
        bow = round(x + reach(source, target) * (-1 if back else 1))
        start, end = boxes[source].middle + 7, boxes[target].middle - 7
        title = f"{source.title} feeds {target.title} through {through}"
        links.append(Link(f"M{x},{start} C{bow},{start} {bow},{end} {x},{end}", title, back))
    return _finished(
        list(boxes.values()), links, 0.75 * max((reach(*link) for link in graph.links), default=0)
    )
