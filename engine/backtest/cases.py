"""A backtest's cases, from recorded runs, spreadsheet rows or JSON Lines."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from functools import partial
from io import BytesIO
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from engine.analysis.needs import Needs
from engine.batch.batch import format_of
from engine.batch.columns import type_for
from engine.batch.lines import Line, inputs_in, lines_in
from engine.batch.rows import RowReader, SheetSource, columns_for
from engine.errors import InputError
from engine.facts.files import Input, dump_json, read_facts
from engine.facts.sheets.reading import Row
from engine.facts.xml import document_text
from engine.language.program import Program
from engine.tracing.answers import Answers
from engine.tracing.packing import unpack_recording

SIDES = ("The live version", "The draft")

# What a version is given, or why nothing could be made for it.
type Given = list[Input] | InputError


class Case(Struct, gc=False):
    """The versions may read a row differently, so each has inputs of its own."""

    given: tuple[Given, Given]
    clock: datetime
    answers: Answers
    # The live version's result as JSON, where a run has recorded it.
    live_result: bytes = b""


class _Kept(Struct, array_like=True):
    given: list[list[str] | str]
    clock: datetime
    answers: Answers


_encode = msgspec.json.Encoder(decimal_format="number").encode
_decode = msgspec.json.Decoder(_Kept, float_hook=Decimal).decode


def pack_case(case: Case) -> bytes:
    given = [
        str(side) if isinstance(side, InputError) else list(map(input_text, side)) for side in case.given
    ]
    return _encode(_Kept(given, case.clock, case.answers))


def unpack_case(packed: bytes) -> Case:
    kept = _decode(packed)
    live, draft = (InputError(side) if isinstance(side, str) else _read(side) for side in kept.given)
    return Case((live, draft), kept.clock, kept.answers)


def input_text(given: Input, indent: int | None = None) -> str:
    return dump_json(given, indent) if isinstance(given, dict) else document_text(given)


class Incomparable(Exception):
    """Its message ends the sentence "3 cases were left out, because…"."""


class Recorded(NamedTuple):
    number: int
    recording: bytes
    by_live_version: bool


def recorded_case(run: Recorded) -> Case:
    recording = unpack_recording(run.recording)
    if recording.live:
        raise Incomparable("the run worked on live Python objects")
    if recording.at_limit:
        raise Incomparable("the run was stopped at a limit")
    given = _read(recording.inputs)
    result = bytes(recording.result) if run.by_live_version and not recording.error else b""
    return Case((given, given), recording.clock, recording.answers, result)


class Rows(NamedTuple):
    number: int
    of_each: Sequence[Row]


class CaseFile:
    """Making one reads the header, and raises InputError if a version could run no row."""

    def __init__(self, programs: Sequence[Program], name: str, content: bytes) -> None:
        self._streams = [BytesIO(content) for _ in programs]
        self._size, self._name = len(content), name
        self._sheets: list[SheetSource] = []
        if format_of(name) != "jsonl":
            for side, program, stream in zip(SIDES, programs, self._streams, strict=True):
                try:
                    self._sheets.append(SheetSource(Needs(program), stream, name, None, alone=True))
                except InputError as error:
                    raise InputError(f"{side} cannot read {error}") from None
        self.headers = [list(sheet.columns.header) for sheet in self._sheets]

    @property
    def share_read(self) -> float:
        return self._streams[0].tell() / max(self._size, 1)

    def __iter__(self) -> Iterator[Line | Rows]:
        if not self._sheets:
            yield from lines_in(self._streams[0], self._name)
        for live, draft in zip(*self._sheets, strict=False):
            if live.number != draft.number:
                raise InputError(f"{self._name}: the two versions take different rows for the header")
            yield Rows(live.number, (live, draft))


def file_reader(
    programs: Sequence[Program], name: str, headers: list[list[str]], clock: datetime
) -> Callable[[Any], Case]:
    """Makes a case of each item of a CaseFile."""
    readers: list[Callable[[Any], list[Input]]] = []
    for side, needs in enumerate(map(Needs, programs)):
        if headers:
            readers.append(partial(_of_row, RowReader(columns_for(needs, headers[side], name, None)), side))
        else:
            readers.append(partial(inputs_in, fact_type=type_for(needs, name, None)))
    return lambda item: Case((_tried(readers[0], item), _tried(readers[1], item)), clock, {})


def _of_row(reader: RowReader, side: int, rows: Rows) -> list[Input]:
    return reader.inputs(reader.values(rows.of_each[side]))


def _read(texts: list[str]) -> Given:
    return _tried(lambda texts: [read_facts(text, "The recorded input") for text in texts], texts)


def _tried[T](read: Callable[[T], list[Input]], item: T) -> Given:
    try:
        return read(item)
    except InputError as error:
        return error
