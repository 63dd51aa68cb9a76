import os
import sys
from argparse import Namespace
from contextlib import ExitStack, closing, redirect_stdout
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO

from tqdm import tqdm

from engine.batch.batch import Batch, format_of
from engine.batch.runners import Plan
from engine.errors import RulewrightError
from engine.facts.files import Input
from engine.ruleset import Ruleset
from engine.wording import counted
from rulewright.cli.files import load_inputs, load_rules, opening, typed_name
from rulewright.cli.host import with_host_file

MOST_ERRORS_SHOWN = 20


def perform(options: Namespace) -> int:
    type_name, name = typed_name(options.rows)
    if "-" in (name, *options.facts):
        raise RulewrightError("A batch reads files, not standard input.")
    load = partial(_load, options.rules, options.facts, options.functions)
    plan = Plan(load=load, file_name=name, type_name=type_name, now=options.now or datetime.now(UTC))
    format = format_of(options.output) if options.output else "jsonl" if format_of(name) == "jsonl" else "csv"
    output: IO[bytes] = sys.stdout.buffer
    # What host code prints must not get into the output.
    with ExitStack() as files, redirect_stdout(sys.stderr):
        with opening(name):
            rows = files.enter_context(Path(name).open("rb"))
        if not rows.seekable():
            raise RulewrightError(f"{name}: a batch reads files, not pipes.")
        batch = Batch(plan, rows, format)
        if options.output:
            files.enter_context(opening(options.output))
            output = files.enter_context(_create(Path(options.output), _inputs(options)))
        for note in batch.notes:
            print(f"{name}: {note}")
        return _run(batch, name, rows, output, options.workers or os.process_cpu_count() or 1)


def _load(rules: str, facts: list[str], functions: str | None) -> tuple[Ruleset, list[Input]]:
    ruleset = load_rules(rules)
    return with_host_file(ruleset, functions) if functions else ruleset, load_inputs(facts, ruleset)


def _inputs(options: Namespace) -> list[str]:
    names = [typed_name(each)[1] for each in (options.rows, *options.facts)]
    return [options.rules, *names, *filter(None, [options.functions])]


def _create(path: Path, inputs: list[str]) -> IO[bytes]:
    if path.exists() and any(map(path.samefile, inputs)):
        raise RulewrightError(f"{path}: this is an input, which writing to it would destroy.")
    return path.open("wb")


def _run(batch: Batch, name: str, rows: IO[bytes], output: IO[bytes], workers: int) -> int:
    noun = "line" if batch.format == "jsonl" else "row"
    count = bad = 0
    size = os.fstat(rows.fileno()).st_size
    layout = "{percentage:3.0f}% {bar} {desc} {remaining} left"
    bar = tqdm(total=size, bar_format=layout, disable=None, leave=False, delay=0.3)
    with bar, closing(batch.run(output, workers)) as chunks:
        for chunk in chunks:
            count += len(chunk)
            for done in chunk:
                if done.error and (bad := bad + 1) <= MOST_ERRORS_SHOWN:
                    bar.write(f"{name}: {noun} {done.number}: {done.error}", sys.stderr)
            if not bar.disable:
                bar.set_description_str(counted(count, noun), refresh=False)
                bar.update(max(0, rows.tell() - bar.n))
    print(f"{counted(count, noun)}, {bad:,} with an error" if bad else f"{counted(count, noun)}, no errors")
    return int(bad > 0)
