"""A decision table in a run: the rows that fired, and the closest ones for facts that it left out."""

from collections.abc import Iterator, Sequence
from heapq import nsmallest
from itertools import islice, product
from typing import Any

from msgspec import Struct

from engine.analysis.candidates import EFFORT, KEPT, Near, relative_gap
from engine.analysis.history import History, Life
from engine.analysis.scene import UNANSWERED, Bound, Scene, is_number
from engine.language.footprints import ranged_types
from engine.language.program import Program, Table
from engine.language.types import Scalar
from engine.regions.space import Box, Dimension, Sort, Space
from engine.tracing.events import Facts, Fired
from engine.tracing.mask import hidden
from engine.tracing.phrases import show
from engine.translator.probe import Probe

type Closest = list[tuple[int, Near]]


def subjects(program: Program) -> list[str]:
    """Every name that why-not takes."""
    return [table.name for table in program.tables] + [rule.name for rule in program.rules]


def firings_of(history: History, table: Table) -> list[tuple[int, Fired]]:
    """Each with its row's number, from 1."""
    numbers = {row.name: number for number, row in enumerate(table.rules, 1)}
    return [(numbers[firing.rule], firing) for firing in history.firings if firing.rule in numbers]


class Miss(Struct, frozen=True):
    """Facts that no row took: what they gave the IF columns, and the closest rows by number."""

    inputs: str
    closest: Closest


class RowSearch:
    """Rows are compared as regions, since compiling the tests of thousands would take seconds."""

    def __init__(
        self, history: History, probe: Probe, table: Table, taken: Sequence[Facts], only: Life | None
    ) -> None:
        self._history, self._probe, self._table, self._taken = history, probe, table, taken
        self._only = only
        self._ties = table.rules[0].tests[: table.ties]
        self.exhaustive = True

    def misses(self) -> list[Miss]:
        """The best for each of the first few facts that are in no firing of the table."""
        left_out = list(islice(self._left_out(), KEPT)) if self._table.rules[0].enabled else []
        if not left_out:
            return []
        self._prepare()
        found = [miss for pools in left_out if (miss := self._best(pools))]
        unique = list({miss.closest[0][1].facts: miss for miss in found}.values())
        return unique if len(unique) == 1 else [Miss(each.inputs, each.closest[:1]) for each in unique]

    def _prepare(self) -> None:
        table, space = self._table, Space()
        space.enter(table.bindings)
        regions = enumerate((space.region(row.tests[table.ties :]) for row in table.rules), 1)
        self._regions = [(row, region) for row, region in regions if region]
        self._dimensions = {dimension for _, region in self._regions for box in region for dimension in box}
        nodes = [node for each in self._dimensions for node in (each.node, each.other) if node]
        self._ranged = ranged_types([*nodes, *(column.subject for column in table.inputs)])
        self._scenes: dict[int, Scene] = {}

    def _left_out(self) -> Iterator[list[list[Life]]]:
        """For each such fact, the facts to try in each binding. Reference data is there to be left out."""
        bindings, used = self._table.bindings, {number for facts in self._taken for number in facts}
        pools = [list(self._history.of_type(binding.type)) for binding in bindings]
        places = [at for at, binding in enumerate(bindings) if binding.type.rows is None]
        if not places and not self._taken:
            yield pools
        for at in places:
            lives = (life for life in pools[at] if life is self._only or not self._only)
            yield from ([*pools[:at], [life], *pools[at + 1 :]] for life in lives if life.number not in used)

    def _best(self, pools: list[list[Life]]) -> Miss | None:
        tried, effort = [], EFFORT
        for lives in product(*pools):
            if effort <= 0:
                self.exhaustive = False
                break
            effort -= 3
            facts, step = tuple(life.number for life in lives), self._last_together(lives)
            if step is None:
                continue
            scene = self._scene(step)
            bound = scene.bind(facts)
            if all(scene.value(tie, bound) for tie in self._ties):
                effort -= len(self._regions)
                tried.append(self._closest(scene, bound, facts, step))
        closest = min(filter(None, tried), key=lambda each: _rank(each[0]), default=None)
        return Miss(self._inputs(closest[0][1]), closest) if closest else None

    def _last_together(self, lives: Sequence[Life]) -> int | None:
        history = self._history
        gone = [life.presence[-1].step for life in lives if not life.present_before(len(history.events))]
        step = max(0, min(gone) - 1) if gone else history.steps
        return step if all(life.present_before(history.end_of(step)) for life in lives) else None

    def _scene(self, step: int) -> Scene:
        if step not in self._scenes:
            self._scenes[step] = Scene(self._history, self._probe, self._history.end_of(step), self._ranged)
        return self._scenes[step]

    def _closest(self, scene: Scene, bound: Bound, facts: Facts, step: int) -> Closest:
        point = {each: _coordinate(scene, each, bound) for each in self._dimensions}
        # How near a masked number lies to a row would give it away.
        numbers = {
            each: value
            for each, value in point.items()
            if is_number(value) and each.sort is Sort.PLAIN and not scene.history.mask.reveals(each.node)
        }

        def near(box: Box) -> Near:
            failed = [
                each for each, values in box.items() if point[each] is UNANSWERED or point[each] not in values
            ]
            distance = sum(_distance(numbers.get(each), box[each].cuts) for each in failed)
            return Near(len(failed), distance, facts, step)

        rows = (min(((row, near(box)) for box in region), key=_rank) for row, region in self._regions)
        return nsmallest(KEPT, rows, key=_rank)

    def _inputs(self, near: Near) -> str:
        scene = self._scene(near.step)
        bound, parts = scene.bind(near.facts), []
        for column in self._table.inputs:
            value = scene.value(column.subject, bound)
            shown = show(hidden(value) if scene.history.mask.reveals(column.subject) else value)
            parts.append(f"{column.text} is {'not known' if value is UNANSWERED else shown}")
        return ", ".join(dict.fromkeys(parts))


def _rank(entry: tuple[int, Near]) -> tuple[int, float]:
    return entry[1].failed, entry[1].distance


def _coordinate(scene: Scene, dimension: Dimension, bound: Bound) -> object:
    value: Any = scene.value(dimension.node, bound)
    if dimension.other is None:
        return value
    other = scene.value(dimension.other, bound)
    if any(each is UNANSWERED for each in (value, other)):
        return UNANSWERED
    if value is None or other is None:
        return None
    if not isinstance(dimension.node.type, Scalar):
        return int(value != other)
    return (value > other) - (value < other)


def _distance(value: Any, cuts: Sequence[tuple[Any, int]]) -> float:
    return 1 if value is None or not cuts else relative_gap(value, [edge for edge, _ in cuts])
