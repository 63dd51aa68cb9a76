"""Writes an execution's history."""

from msgspec import Raw

from engine.flows.data import KIB, encode
from engine.flows.ledger import Ledger
from engine.flows.position import Event, Kind, Strand

MAX_SHOWN = 256 * KIB


def record(ledger: Ledger, kind: Kind, strand: Strand | None, subject: str = "", **details: object) -> None:
    progress = ledger.progress
    progress.events += 1
    event = Event(progress.events, kind, encode(details), subject=subject)
    if strand:
        event.state, event.visit, event.strand = strand.state, strand.visit, strand.label
    progress.history_size += len(event.details)
    ledger.events.append(event)


def shown(value: bytes) -> Raw:
    """Raw outputs and parameters may be far larger than anyone would read."""
    return Raw(
        value if len(value) <= MAX_SHOWN else encode(f"({len(value):,} bytes, too large for the history)")
    )
