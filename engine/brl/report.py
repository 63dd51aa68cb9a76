"""What an import did, for the person who has to trust it."""

from collections.abc import Iterator

from msgspec import Struct

from engine.errors import Problem


class Report(Struct):
    """Each entry is a sentence. `blocking` is what stops the rules from running, by line of the BRL file."""

    mapped: list[str] = []
    host: list[str] = []
    attention: list[str] = []
    not_understood: list[str] = []
    blocking: list[Problem] = []

    def sections(self) -> Iterator[tuple[str, list[str]]]:
        titled = {
            "Not understood": self.not_understood,
            "Check this": self.attention,
            "The host must supply": self.host,
            "Mapped": self.mapped,
        }
        return ((title, entries) for title, entries in titled.items() if entries)

    def __str__(self) -> str:
        return "\n".join(
            [line for title, entries in self.sections() for line in (f"{title}:", *map(_item, entries))]
        )


def _item(entry: str) -> str:
    return f"  - {entry}"
