"""Where a chart's marks go, in percent of its area, so that it fits any width without stretching its text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import floor, log10

from tracking.figures import Slot

GRID_LINES = 2


@dataclass(frozen=True)
class Mark:
    slot: Slot
    x: float
    width: float
    y: float

    @property
    def middle(self) -> float:
        return self.x + self.width / 2

    @property
    def height(self) -> float:
        return 100 - self.y


@dataclass(frozen=True)
class Chart:
    # The value and the height of each grid line.
    grid: list[tuple[float, float]]
    series: list[list[Mark]]

    @property
    def strokes(self) -> list[list[tuple[Mark, Mark]]]:
        return [list(pairwise(marks)) for marks in self.series]


def chart(slots: Sequence[Slot], *measures: Callable[[Slot], float | None]) -> Chart:
    values = [[measure(slot) for slot in slots] for measure in measures]
    step = _round_up(max((value or 0) for series in values for value in series) / GRID_LINES)
    top, pitch = step * GRID_LINES, 100 / len(slots)
    return Chart(
        [(step * line, 100 - 100 * line / GRID_LINES) for line in range(GRID_LINES + 1)],
        [
            [
                # However small beside the others, a value stays visible.
                Mark(slot, pitch * (at + 0.14), pitch * 0.72, 100 - max(1.5, 100 * value / top))
                for at, (slot, value) in enumerate(zip(slots, series, strict=True))
                if value
            ]
            for series in values
        ],
    )


def _round_up(value: float) -> int:
    power: int = 10 ** floor(log10(max(1, value)))
    return next(power * factor for factor in (1, 2, 3, 4, 5, 6, 8, 10) if power * factor >= value)
