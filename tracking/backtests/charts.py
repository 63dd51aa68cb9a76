"""An output's totals in words, and its changes as columns or bars, in percent of the chart's size."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from engine.backtest.tally import EDGES, OTHER_MOVES
from tracking.backtests.report import OutputChange

MOST_BARS = 6
LEAST_VISIBLE = 1.5

_TOTALS = {"number": "Total", "boolean": "True in", "facts": "Facts", "call": "Calls"}
_BANDS = [
    f"{EDGES[0]}% or lower",
    *(f"{low:+}% to {high:+}%".replace("+0%", "0") for low, high in pairwise(EDGES)),
    f"over {EDGES[-1]:+}%",
]


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    size: float
    falls: bool = False

    @property
    def short(self) -> str:
        """Narrow enough for a column."""
        return f"{self.count / 1000:.0f}k" if self.count >= 10_000 else str(self.count)

    @property
    def rest(self) -> float:
        return 100 - self.size


@dataclass(frozen=True)
class Figure:
    output: OutputChange

    @property
    def caption(self) -> str:
        return _TOTALS.get(self.output.kind, "")

    @property
    def totals(self) -> list[str]:
        """The live version's, the draft's, and the difference."""
        live, draft = self.output.live_total, self.output.draft_total
        if live is None or draft is None:
            return []
        places = min(4, max(0, *(-int(each.as_tuple().exponent) for each in (live, draft))))
        share = f" ({(draft - live) / abs(live):+.1%})" if live else ""
        return [
            f"{live:,.{places}f}",
            f"{draft:,.{places}f}",
            f"{draft - live:+,.{places}f}{share}" * (live != draft),
        ]

    @property
    def columns(self) -> list[Bar]:
        bands = self.output.bands
        return [
            Bar(label, count, size(count, max(bands)), band <= EDGES.index(0))
            for band, (label, count) in enumerate(zip(_BANDS, bands, strict=False))
        ]

    @property
    def edges(self) -> list[str]:
        return [f"{edge:+}" if edge else "0" for edge in EDGES]

    @property
    def bars(self) -> list[Bar]:
        moves = self.output.moves
        named = dict([move for move in moves.items() if move[0] != OTHER_MOVES][:MOST_BARS])
        if others := sum(moves.values()) - sum(named.values()):
            named[OTHER_MOVES] = others
        return [Bar(label, count, size(count, max(named.values()))) for label, count in named.items()]


def size(count: int, most: int) -> float:
    """However small beside the others, a count stays visible."""
    return round(max(LEAST_VISIBLE, 100 * count / most), 2) if count else 0


def share(count: int, whole: int) -> str:
    """Never 0% or 100% unless it is exactly so."""
    percent = Decimal(100 * count) / (whole or 1)
    if 0 < percent < Decimal("0.1"):
        return "under 0.1%"
    return "over 99.9%" if Decimal("99.9") < percent < 100 else f"{percent:.1f}%".replace(".0%", "%")
