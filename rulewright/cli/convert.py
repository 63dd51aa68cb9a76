"""Converts BRL to rule text, and rule text to BRL."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from engine.brl.exporting import export_brl
from engine.brl.importing import Imported, import_brl, newest, read_brl, use_vocabularies
from engine.errors import RulewrightError
from engine.facts.files import XML_BYTES, decoded
from engine.language import model
from engine.language.parser import parse
from engine.language.sharing import link
from engine.language.shelf import SUFFIX, Shelf
from engine.rule_files import bytes_of, vocabularies_for
from rulewright.cli.files import naming, opening


def perform(options: Namespace) -> int:
    """Ends with 1 when something is not understood or is left out, after writing all the rest."""
    documents = []
    for name in options.files:
        with naming(name):
            data = bytes_of(Path(name))
            if not XML_BYTES.match(data):
                if len(options.files) > 1 or options.out or options.name:
                    raise RulewrightError("this is not XML. Rule text is converted alone, with no options")
                return _export(decoded(data), Path(name))
            documents += read_brl(data)
    imported = import_brl(documents)
    if options.out:
        return _write_all([newest(imported, options.name)] if options.name else imported, Path(options.out))
    one = newest(imported, options.name)
    _print(one.text)
    status = _report(one)
    if others := [each.label for each in imported if each is not one]:
        print(
            f"Not printed: {', '.join(others)}. Pick one with --name, or write all with --out.",
            file=sys.stderr,
        )
    return status


def _print(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()


def _report(imported: Imported, place: str = "") -> int:
    print(f"Imported the {imported.label}{place}.\n{imported.report}", file=sys.stderr)
    return int(bool(imported.report.not_understood))


def _write_all(imported: list[Imported], folder: Path) -> int:
    by_path: dict[Path, Imported] = {}
    status = 0
    for each in imported:
        stem = re.sub(r"[^\w.]+", "-", f"{each.heading.text[:100]} {each.heading.version or ''}").strip("-.")
        path = folder / f"{stem}{SUFFIX if each.heading.vocabulary else '.rules'}"
        if by_path.setdefault(path, each).text != each.text:
            print(f"Not written: a second {each.label}, which differs from the first.", file=sys.stderr)
            status = 1
    return max([status, *(_write(each, by_path.values(), path) for path, each in by_path.items())])


def _write(imported: Imported, written: Iterable[Imported], path: Path) -> int:
    linked = (each for each in written if each.heading.vocabulary and each.uri in imported.links)
    uses = [model.Use(each.heading.text, each.heading.version, parse(each.text)) for each in linked]
    imported = use_vocabularies(imported, uses)
    with opening(str(path)):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.read_bytes() != imported.text.encode():
            raise RulewrightError(
                f"{path} is there already, with another text. Move it, or choose another folder."
            )
        path.write_bytes(imported.text.encode())
    return _report(imported, f" as {path}")


def _export(text: str, path: Path) -> int:
    if not text.strip():
        raise RulewrightError("the file is empty")
    exported = export_brl(link(parse(text), Shelf(vocabularies_for(text, path))), path.stem)
    _print(exported.xml)
    for line in (*(f"Left out: {each}" for each in exported.left_out), *exported.notes):
        print(line, file=sys.stderr)
    return int(bool(exported.left_out))
