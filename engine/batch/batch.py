"""A file in, the same rows with their outputs out."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import PurePath
from time import monotonic
from typing import IO, Any, Literal

from msgspec.structs import replace

from engine.analysis.needs import Needs
from engine.batch import lines
from engine.batch.rows import SheetSource
from engine.batch.runners import Done, Plan, SheetRunner, chunk_runner, runner_for
from engine.batch.workers import in_processes
from engine.errors import InputError
from engine.facts.convert import shown
from engine.facts.sheets.writing import write_sheet
from engine.wording import first_few

type Format = Literal["csv", "xlsx", "jsonl"]

# Starting processes takes about this long, so a file that needs less does without them.
SECONDS_BEFORE_SPREADING = 0.3
MOST_NAMED = 8


def format_of(name: str) -> Format:
    suffix = PurePath(name).suffix.lower()
    return "jsonl" if suffix in lines.SUFFIXES else "xlsx" if suffix == ".xlsx" else "csv"


class Batch:
    """Making one reads the header, and raises InputError if no row could run."""

    def __init__(self, plan: Plan, stream: IO[bytes], format: Format) -> None:
        self.format = format
        self.notes: list[str] = []
        ruleset, shared = loaded = plan.load()
        self._rows: Iterator[Any]
        if (format == "jsonl") != (format_of(plan.file_name) == "jsonl"):
            raise InputError("JSON Lines gives JSON Lines, and CSV or XLSX gives CSV or XLSX.")
        if format == "jsonl":
            self._rows = lines.lines_in(stream, plan.file_name)
        else:
            needs = Needs(ruleset.program)
            source = SheetSource(needs, stream, plan.file_name, plan.type_name, alone=not shared)
            columns, self._rows = source.columns, iter(source)
            plan = replace(plan, header=list(columns.header), typed=format == "xlsx")
            self._note("Passed through unread", list(map(shown, columns.unused)))
            absent = [
                each.name
                for each in needs.inside(None)
                if needs.is_expected(each) and each not in columns.types
            ]
            self._note(
                "No column is for these types, so rules about them see no fact", [] if shared else absent
            )
        self._plan, self._runner = plan, runner_for(plan, loaded)
        added = self._runner.outputs.header if isinstance(self._runner, SheetRunner) else ["Result"]
        self.header = [*(plan.header or ()), *added]

    def run(self, output: IO[bytes], workers: int, patience: float | None = None) -> Generator[list[Done]]:
        """Writes as it goes. With `patience` every row runs in another process, which can be stopped.

        Where a file cannot be read to its end, it writes what it could read and then raises InputError.
        """
        unreadable: list[InputError] = []

        def readable() -> Iterator[Any]:
            try:
                yield from self._rows
            except InputError as error:
                unreadable.append(error)

        with self._writer(output) as write, closing(self._chunks(readable(), workers, patience)) as chunks:
            for chunk in chunks:
                for done in chunk:
                    write(done.output)
                yield chunk
        if unreadable:
            raise InputError(f"{unreadable[0]}. The rows before it are done, and the rest are not.")

    def _chunks(self, rows: Iterator[Any], workers: int, patience: float | None) -> Generator[list[Done]]:
        if patience is None:
            start = monotonic()
            for row in rows:
                yield [self._runner.run(row)]
                if workers > 1 and monotonic() - start > SECONDS_BEFORE_SPREADING:
                    break
        yield from in_processes(partial(chunk_runner, self._plan), rows, workers, patience)

    @contextmanager
    def _writer(self, output: IO[bytes]) -> Iterator[Callable[[Any], object]]:
        if self.format == "jsonl":
            yield lambda line: output.write(line.encode() + b"\n")
            return
        with write_sheet(output, self.format) as add:
            add(self.header)
            yield add

    def _note(self, text: str, names: list[str]) -> None:
        if names:
            self.notes.append(f"{text}: {first_few(names, MOST_NAMED)}.")
