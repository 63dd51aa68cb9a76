"""What each process of a backtest does. It is imported before Django is set up, so it imports no models."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from engine.backtest.cases import file_reader, recorded_case
from engine.backtest.contest import Changed, Contest
from engine.backtest.tally import Tally
from engine.executor.limits import Limits
from engine.ruleset import Ruleset
from tracking.batches.loading import load_host


def set_up(
    texts: list[tuple[str, list[str]]], limits: Limits, file: tuple[str, list[list[str]], datetime] | None
) -> Callable[[list[Any]], tuple[Tally, list[Changed]]]:
    """Takes each version's text and vocabularies, and a file's name, headers and clock."""
    live, draft = (Ruleset.parse(text, vocabularies=vocabularies) for text, vocabularies in texts)
    read = file_reader([live.program, draft.program], *file) if file else recorded_case
    return partial(Contest(live, draft, load_host(), limits).run, read)
