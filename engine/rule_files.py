"""A file of rules, as rule text or as BRL, and the vocabularies that lie beside it."""

from pathlib import Path
from typing import TYPE_CHECKING
from warnings import warn

from engine.errors import RulesError
from engine.facts.files import XML_BYTES
from engine.language.sharing import uses_in
from engine.language.shelf import SUFFIX

if TYPE_CHECKING:
    from engine.brl.importing import Imported


def imported_from(data: bytes) -> list[Imported]:
    # Imported here, so that rule text does not wait for it.
    from engine.brl.importing import import_brl, read_brl

    return import_brl(read_brl(data))


def rule_text(path: Path, name: str | None = None) -> str:
    """`name` picks among the rulesets of a BRL file."""
    data = path.read_bytes()
    if not XML_BYTES.match(data):
        return data.decode("utf-8-sig")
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
    return [file.read_text(encoding="utf-8-sig") for file in files]
