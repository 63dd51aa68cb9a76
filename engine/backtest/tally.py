"""A backtest's counts and totals. Each process keeps its own, and they are added up."""

from bisect import bisect_left
from collections.abc import Iterable
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from functools import reduce
from typing import Any

from msgspec import Struct

from engine.analysis.decision import Failure
from engine.backtest.differences import Amounts, Difference, Kind, Output
from engine.tracing.phrases import show

# A number's change in percent falls into the band below the first edge that it does not exceed.
EDGES = (-50, -20, -10, -5, -1, 0, 1, 5, 10, 20, 50)
MOST_MOVES = 100
OTHER_MOVES = "other changes"

_EXACT = Context(prec=200, Emax=MAX_EMAX, Emin=MIN_EMIN)


class OutputTally(Struct):
    """Totals are over the cases that both versions decide. `moves` counts changes such as `false → true`."""

    kind: Kind
    name: str
    member: str
    changed: int = 0
    live_total: Decimal = Decimal(0)
    draft_total: Decimal = Decimal(0)
    bands: dict[int, int] = {}
    moves: dict[str, int] = {}

    def note(self, before: Any, after: Any) -> None:
        match self.kind:
            case "number" if before is not None and after is not None:
                # A change from zero goes to an outermost band.
                share = (
                    _EXACT.divide(after - before, abs(before)) * 100
                    if before
                    else 100 * (1 if after > 0 else -1)
                )
                band = bisect_left(EDGES, share)
                self.bands[band] = self.bands.get(band, 0) + 1
            case "number":
                self._move("null → a number" if before is None else "a number → null")
            case "facts":
                self._move("only in the draft" if after else "only in the live version")
            case "call":
                self._move(
                    "other arguments" if before and after else "newly called" if after else "no longer called"
                )
            case "error":
                self._move("fails only in the draft" if after else "fails only in the live version")
            case _:
                self._move(f"{show(before)} → {show(after)}")

    def add(self, other: OutputTally) -> None:
        self.changed += other.changed
        self.live_total = _EXACT.add(self.live_total, other.live_total)
        self.draft_total = _EXACT.add(self.draft_total, other.draft_total)
        _add_counts(self.bands, other.bands)
        for move, count in other.moves.items():
            self._move(move, count)

    def _move(self, move: str, count: int = 1) -> None:
        move = move if move in self.moves or len(self.moves) < MOST_MOVES else OTHER_MOVES
        self.moves[move] = self.moves.get(move, 0) + count


class Tally(Struct):
    """All counts are of cases. A table's rows go by its name, since their numbers shift."""

    same: int = 0
    changed: int = 0
    # Of `changed`, those that only the draft fails on; of `same`, those that both do.
    newly_failing: int = 0
    always_failing: int = 0
    first_failure: tuple[int, Failure] | None = None
    # By the reason.
    skipped: dict[str, int] = {}
    outputs: dict[str, OutputTally] = {}
    fired_live: dict[str, int] = {}
    fired_draft: dict[str, int] = {}
    # The changed cases in which a rule set what differs, or fired on one side alone.
    changed_by: dict[str, int] = {}

    @property
    def compared(self) -> int:
        return self.same + self.changed

    @property
    def cases(self) -> int:
        return self.compared + sum(self.skipped.values())

    def of(self, output: Output) -> OutputTally:
        if (key := key_of(output)) not in self.outputs:
            self.outputs[key] = OutputTally(*output)
        return self.outputs[key]

    def note_totals(self, live: Amounts, draft: Amounts, both: Amounts) -> None:
        for output in live | draft | both:
            own, shared = self.of(output), reduce(_EXACT.add, both[output], Decimal(0))
            own.live_total = reduce(_EXACT.add, (own.live_total, *live[output]), shared)
            own.draft_total = reduce(_EXACT.add, (own.draft_total, *draft[output]), shared)

    def note_change(self, differences: list[Difference], rules: Iterable[str]) -> None:
        self.changed += 1
        for difference in differences:
            self.of(difference.output).note(*difference.values)
        for output in {difference.output for difference in differences}:
            self.of(output).changed += 1
        count_each(self.changed_by, rules)

    def add(self, other: Tally) -> None:
        for name in ("same", "changed", "newly_failing", "always_failing"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self.first_failure = self.first_failure or other.first_failure
        for name in ("skipped", "fired_live", "fired_draft", "changed_by"):
            _add_counts(getattr(self, name), getattr(other, name))
        for each in other.outputs.values():
            self.of(Output(each.kind, each.name, each.member)).add(each)


def key_of(output: Output | OutputTally) -> str:
    return f"{output.kind}:{output.name}"


def count_each(counts: dict[str, int], names: Iterable[str]) -> None:
    for name in names:
        counts[name] = counts.get(name, 0) + 1


def _add_counts[K](counts: dict[K, int], more: dict[K, int]) -> None:
    for key, count in more.items():
        counts[key] = counts.get(key, 0) + count
