"""Reads and writes the rows under a TABLE or DATA heading. Cells stay text until they are checked."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import cast

from engine.language import model as m
from engine.language.problems import Refusal, Report

MAX_COLUMNS = 100
MAX_ROWS: dict[type, int] = {m.Table: 50_000, m.Data: 200_000}
MAX_BAD_CELLS = 200
# A longer cell pushes its own row out of line, not all the others.
_MOST_PADDING = 32

_HEADING = re.compile(r"(?:\s*+#.*+)*+\s*+(?:TABLE|DATA)\b", re.IGNORECASE)
_FIRST_ROW = re.compile(r"\n[ \t]*+\|")
_BAR = re.compile(r"(?<!\\)\|")
_RULED_LINE = re.compile(r"(?:\|\s*+:?-{3,}+:?\s*+)++\|?")


def heading_of(source: str) -> str:
    """A declaration's text without the rows, if it has any."""
    first_row = _HEADING.match(source) and _FIRST_ROW.search(source)
    return source[: first_row.start()] if first_row else source


def read_rows(node: m.Grid, start: int) -> None:
    """Fills in the header and the rows from the node's source, where they begin at `start`."""
    rows: list[m.Row] = []
    comments = list(node.below)
    for line in node.source[start:].split("\n"):
        text = line.strip()
        begin = start + len(line) - len(line.lstrip())
        start += len(line) + 1
        if text.startswith("#"):
            comments.append(text)
        elif text and not _RULED_LINE.fullmatch(text):
            rows.append(m.Row(_cells(text, begin), start=begin, end=begin + len(text), above=tuple(comments)))
            comments.clear()
            if len(rows[-1].cells) != len(rows[0].cells):
                raise _uneven(rows[-1], rows[0])
    if not rows:
        example = (
            "| IF Order.Total | THEN Order.Discount |" if isinstance(node, m.Table) else "| Code | Rate |"
        )
        raise Refusal(
            f"Expected a header row under this, such as {example}.", node.start, node.end, code="syntax"
        )
    node.header, node.rows, node.below = rows[0], tuple(rows[1:]), tuple(comments)
    if len(node.rows) > (most := MAX_ROWS[type(node)]) or len(node.header.cells) > MAX_COLUMNS:
        message = f"This may have {most:,} rows and {MAX_COLUMNS} columns."
        raise Refusal(message, node.start, node.end, code="limit")


def _cells(text: str, start: int) -> tuple[str, ...]:
    if text[0] != "|":
        raise Refusal("Each row starts with |.", start, start + len(text), code="syntax")
    if "\\|" in text:
        cells = [cell.strip().replace("\\|", "|") for cell in _BAR.split(text)]
    else:
        cells = list(map(str.strip, text.split("|")))
    return tuple(cells[1:] if cells[-1] else cells[1:-1])


def _uneven(row: m.Row, header: m.Row) -> Refusal:
    message = f"The header has {len(header.cells)} cells, and this row has {len(row.cells)}."
    if len(row.cells) > len(header.cells):
        message += " Write \\| for a bar inside a cell."
    return Refusal(message, row.start, row.end, code="syntax")


def cell_span(source: str, row: m.Row, column: int) -> tuple[int, int]:
    """Where a cell's text is, or for an empty cell the bar before it."""
    bars = [*(bar.start() for bar in _BAR.finditer(source, row.start, row.end)), row.end]
    written = source[bars[column] + 1 : bars[column + 1]]
    start = bars[column + 1] - len(written.lstrip())
    return (start, start + len(written.strip())) if written.strip() else (bars[column], bars[column] + 1)


def column_at(source: str, row: m.Row, offset: int) -> int:
    return max(0, len(_BAR.findall(source, row.start, offset + 1)) - 1)


class Cells:
    """Reads cells, and notes what is refused at the cell's place."""

    def __init__(self, node: m.Grid, report: Report) -> None:
        self.node = node
        self._report = report

    def read[T](self, row: m.Row, index: int, read: Callable[[str], T]) -> T | None:
        try:
            return read(row.cells[index])
        except Refusal as refusal:
            start, end = cell_span(self.node.source, row, index)
            self._report.refusals.append(Refusal(refusal.message, start, end, code=refusal.code or "cell"))
            return None

    def column[T](self, index: int, read: Callable[[str], T]) -> list[T]:
        """What each row's cell gives. It is whole only if nothing was refused."""
        known: dict[str, T] = {}
        found = []
        for row in self.node.rows:
            cell, noted = row.cells[index], len(self._report.refusals)
            if cell not in known:
                if noted >= MAX_BAD_CELLS:
                    break
                value = self.read(row, index, read)
                if len(self._report.refusals) > noted:
                    continue
                known[cell] = cast(T, value)
            found.append(known[cell])
        return found


def row_lines(node: m.Grid) -> Iterator[str]:
    rows = [node.header, *node.rows]
    for row, line in zip(rows, _padded([row.cells for row in rows]), strict=True):
        yield from (f"  {comment}" for comment in row.above)
        yield f"  {line}"


def lined_up(lines: Iterable[str]) -> list[str]:
    return _padded([_cells(line.strip(), 0) for line in lines])


def _padded(rows: list[tuple[str, ...]]) -> list[str]:
    cells = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    widths = [min(_MOST_PADDING, max(map(len, column))) for column in zip(*cells, strict=True)]
    return [f"| {' | '.join(map(str.ljust, written, widths, strict=True))} |" for written in cells]
