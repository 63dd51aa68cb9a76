"""A file of rules, as rule text or as BRL, and the vocabularies that lie beside it."""

from pathlib import Path
from typing import TYPE_CHECKING
from warnings import warn

from engine.errors import InputError, RulesError
from engine.facts.files import MAX_BYTES, XML_BYTES, check_size, decoded
from engine.language.sharing import uses_in
from engine.language.shelf import SUFFIX

if TYPE_CHECKING:
    from engine.brl.importing import Imported


def bytes_of(path: Path) -> bytes:
    with path.open("rb") as file:
        check_size(data := file.read(MAX_BYTES + 1))
    return data


def imported_from(data: bytes) -> list[Imported]:
    # Imported here, so that rule text does not wait for it.
    from engine.brl.importing import import_brl, read_brl

    return import_brl(read_brl(data))


def rule_text(path: Path, name: str | None = None) -> str:
    """`name` picks among the rulesets of a BRL file."""
    data = bytes_of(path)
    if not XML_BYTES.match(data):
        return decoded(data)
    from engine.brl.importing import newest

    imported = imported_from(data)
    chosen = newest(imported, name)
    others = {each.heading.text for each in imported if not each.heading.vocabulary} - {chosen.heading.text}
    if others and name is None:
        warn(f"{path} also holds {', '.join(sorted(others))}; taking the {chosen.label}.", stacklevel=3)
    if chosen.report.blocking:
        raise RulesError(chosen.report.blocking)
    return chosen.text


def vocabularies_for(text: str, path: Path) -> list[str]:
    files = sorted(path.parent.glob(f"*{SUFFIX}")) if uses_in(text) else []
    return list(map(_vocabulary_text, files))


def _vocabulary_text(path: Path) -> str:
    try:
        return decoded(bytes_of(path))
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
