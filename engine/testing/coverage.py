"""Which rules, and which rows of tables, some test makes fire. Disabled ones do not count."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from engine.language.program import Program
from engine.testing.judging import Verdict


class Share(Struct, frozen=True):
    total: int
    missed: list[str]

    @property
    def covered(self) -> int:
        return self.total - len(self.missed)


class Coverage(Struct, frozen=True):
    rules: Share
    rows: Share

    @property
    def percent(self) -> float:
        total = self.rules.total + self.rows.total
        return 100 * (self.rules.covered + self.rows.covered) / total if total else 100

    @property
    def whole_percent(self) -> int:
        """Rounded down, so that 100 means all."""
        return int(self.percent)


def coverage_of(program: Program, verdicts: Iterable[Verdict]) -> Coverage:
    fired = frozenset[str]().union(*(verdict.fired for verdict in verdicts))
    rows = {row for table in program.tables for row in table.rules}
    enabled = [rule for rule in program.rules if rule.enabled]

    def share(names: Sequence[str]) -> Share:
        return Share(len(names), [name for name in names if name not in fired])

    return Coverage(
        share([rule.name for rule in enabled if rule not in rows]),
        share([rule.name for rule in enabled if rule in rows]),
    )
