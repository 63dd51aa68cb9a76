"""A flow as boxes and arrows, for templates/flows/drawing.html."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from unicodedata import east_asian_width

from composer.flows.layout import Route, Spot, arrange
from engine.flows import definition as d
from engine.flows.expressions import Literal

MOST_STATES = 300
# In pixels. A character's width is a guess, on the generous side.
CHARACTER = 7
SMALL_CHARACTER = 6.1
LONGEST_TEXT = 32
LEAST_WIDTH = 120
BOX_HEIGHT = 46
LINE = 16
PADDING = 14
DOT = 12


@dataclass
class Box:
    state: d.State
    title: str
    note: str
    writes: str
    spot: Spot
    lanes: list[Drawing]

    @property
    def left(self) -> float:
        return self.spot.x - self.middle

    @property
    def middle(self) -> float:
        return self.spot.width / 2


@dataclass
class Link:
    """From or to no state, it is the machine's start or end."""

    source: d.State | None
    target: d.State | None
    caught: bool
    title: str
    label: str
    route: Route


@dataclass
class Drawing:
    """Of one machine. `x` and `y` are its place within the box that holds it."""

    boxes: list[Box] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    start: Spot = field(default_factory=lambda: Spot(DOT, DOT))
    end: Spot | None = None
    width: float = 0
    height: float = 0
    x: float = 0
    y: float = 0


@dataclass
class Fared:
    """How a state has fared in an execution. `tone` is a class of the style sheet."""

    word: str
    tone: str
    visits: int


@dataclass
class Trail:
    """The path that an execution has taken. A way out is a state's number, a name, and whether by a Catch."""

    states: dict[int, Fared]
    ways: set[tuple[int, str, bool]]


@lru_cache(maxsize=16)
def drawing_of(flow: d.Flow) -> Drawing | None:
    """None if it is too large to be of use."""
    return _drawn(flow.machine) if len(flow.states) <= MOST_STATES else None


def _drawn(machine: d.Machine) -> Drawing:
    boxes = {name: _box(state) for name, state in machine.states.items()}
    drawing, end = Drawing(list(boxes.values())), Spot(DOT, DOT)
    first = boxes[machine.start]
    drawing.links.append(Link(None, first.state, False, "", "", Route(drawing.start, first.spot)))
    for box in boxes.values():
        alike: dict[tuple[str | None, bool], list[str]] = defaultdict(list)
        for way in box.state.exits():
            alike[way.target, way.caught].append(way.label)
        for (name, caught), labels in alike.items():
            title = " or ".join(labels)
            label, target = _shortened(title), boxes[name] if name else None
            place = Spot(_columns(label) * SMALL_CHARACTER + 8, LINE) if label else Spot()
            route = Route(box.spot, target.spot if target else end, place)
            drawing.links.append(
                Link(box.state, target.state if target else None, caught, title, label, route)
            )
            drawing.end = drawing.end if target else end
    spots = [drawing.start, *(box.spot for box in drawing.boxes)]
    drawing.width, drawing.height = arrange(spots, [link.route for link in drawing.links])
    return drawing


def _box(state: d.State) -> Box:
    title, note = _shortened(state.name), _shortened(_note(state))
    writes = _shortened(f"writes {', '.join(state.writes)}") if state.writes else ""
    texts = _columns(title) * CHARACTER, _columns(note) * SMALL_CHARACTER, _columns(writes) * SMALL_CHARACTER
    spot = Spot(max(LEAST_WIDTH, max(texts) + 2 * PADDING), BOX_HEIGHT + LINE * bool(writes))
    if lanes := [_drawn(machine) for machine in state.inner]:
        edges = [0, *accumulate(lane.width + PADDING for lane in lanes)]
        spot.width = max(spot.width, edges[-1] + PADDING)
        for lane, edge in zip(lanes, edges, strict=False):
            lane.x, lane.y = edge + (spot.width - edges[-1] + PADDING) / 2, spot.height + 4
        spot.height += max(lane.height for lane in lanes) + PADDING + 4
    return Box(state, title, note, writes, spot, lanes)


def _note(state: d.State) -> str:
    match state:
        case d.Task():
            return state.action + (" · callback" if state.mode is d.Mode.CUSTOM_CALLBACK else "")
        case d.Wait(seconds=Literal(value=seconds)):
            return f"Wait {seconds} s"
        case d.Map(distributed=True):
            return "Distributed Map"
    return state.type


def _columns(text: str) -> int:
    return len(text) + sum(east_asian_width(letter) in "WF" for letter in text)


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "…"
