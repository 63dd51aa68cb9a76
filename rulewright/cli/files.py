"""The files that a command names, with errors that name them."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from warnings import catch_warnings

from engine.errors import RulesError, RulewrightError
from engine.facts.files import MAX_BYTES, XML_BYTES, Input, read_facts
from engine.language import model
from engine.language.parser import parse
from engine.language.sharing import link
from engine.language.shelf import Shelf
from engine.rule_files import bytes_of, imported_from, rule_text, vocabularies_for
from engine.ruleset import Ruleset

ROW_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".jsonl", ".ndjson")


@contextmanager
def opening(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise RulewrightError(
            f"{name}: line {line}: this is not UTF-8 text; save the file as UTF-8"
        ) from None
    except OSError as error:
        raise RulewrightError(f"{name}: {error.strerror}") from None


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Puts the file's name before each mistake that is found in it."""
    with opening(name):
        try:
            yield
        except RulewrightError as error:
            mistakes = error.problems if isinstance(error, RulesError) else [error]
            raise RulewrightError("\n".join(f"{name}: {each}" for each in mistakes)) from None


def load_rules(name: str, title: str | None = None) -> Ruleset:
    """`title` picks among the rulesets of a BRL file."""
    with naming(name), catch_warnings(record=True, action="always", category=UserWarning) as warnings:
        ruleset = Ruleset.load(name, name=title)
    for warning in warnings:
        print(warning.message, file=sys.stderr)
    return ruleset


def every_model(name: str) -> Iterator[tuple[str, model.Ruleset]]:
    """A BRL file may hold several. Each comes with how to name it in a message."""
    path = Path(name)
    with path.open("rb") as file:
        imported = imported_from(bytes_of(path)) if XML_BYTES.match(file.read(1024)) else []
    if blocking := [problem for each in imported for problem in each.report.blocking]:
        raise RulesError(blocking)
    texts = [(f"{name}: {each.label}", each.text) for each in imported] or [(name, rule_text(path))]
    for place, text in texts:
        yield place, link(parse(text), Shelf(vocabularies_for(text, path)))


def typed_name(argument: str) -> tuple[str | None, str]:
    """`Order=path` as the type and the path."""
    type_name, _, name = argument.partition("=")
    return (
        (type_name, name)
        if name and type_name.isidentifier() and not Path(argument).exists()
        else (None, argument)
    )


def load_inputs(arguments: Iterable[str], ruleset: Ruleset) -> list[Input]:
    inputs: list[Input] = []
    for type_name, name in map(typed_name, arguments):
        if Path(name).suffix.lower() in ROW_SUFFIXES:
            inputs += _load_rows(name, type_name, ruleset)
        else:
            facts = _load_facts(name, lists=type_name is not None)
            inputs.append(
                {type_name: facts.get("", facts)} if type_name and isinstance(facts, dict) else facts
            )
    return inputs


def _load_facts(name: str, lists: bool) -> Input:
    if name == "-":
        return read_facts(sys.stdin.buffer.read(MAX_BYTES + 1), "standard input", lists=lists)
    with opening(name), Path(name).open("rb") as file:
        return read_facts(file.read(MAX_BYTES + 1), name, lists=lists)


def _load_rows(name: str, type_name: str | None, ruleset: Ruleset) -> list[Input]:
    from engine.analysis.needs import Needs
    from engine.batch import lines
    from engine.batch.columns import type_for
    from engine.batch.rows import read_sheet

    needs = Needs(ruleset.program)
    with opening(name), Path(name).open("rb") as file:
        if Path(name).suffix.lower() in lines.SUFFIXES:
            return lines.read_lines(file, name, type_for(needs, name, type_name))
        return read_sheet(needs, file, name, type_name)
