"""Figures as Markdown tables, printed row by row."""

from collections.abc import Mapping


class Table:
    def __init__(self, widths: Mapping[str, int]) -> None:
        """Prints the headings. A column with a negative width is aligned left."""
        self._widths = list(widths.values())
        self.row(*widths)
        self.row(*("---" if width < 0 else "---:" for width in self._widths))

    def row(self, *cells: str) -> None:
        padded = [cell.ljust(-width).rjust(width) for cell, width in zip(cells, self._widths, strict=True)]
        print(f"| {' | '.join(padded)} |", flush=True)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    return f"{seconds * 1e6:,.1f} µs" if seconds < 1e-3 else f"{seconds * 1e3:,.1f} ms"
