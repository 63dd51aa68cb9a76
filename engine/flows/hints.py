"""Guesses which name was meant, for as long as that stays cheap."""

from collections.abc import Collection

from engine.errors import closest

# Pairs of characters compared, over all guesses. A large flow may have thousands of mistakes.
MOST_EFFORT = 2_000_000


class Hints:
    def __init__(self) -> None:
        self.effort = 0

    def closest(self, name: str, known: Collection[str]) -> str | None:
        if self.effort <= MOST_EFFORT:
            self.effort += (len(name) + 1) * (sum(map(len, known)) + len(known))
        return closest(name, known) if self.effort <= MOST_EFFORT else None

    def sentence(self, name: str, known: Collection[str]) -> str:
        """To append to a message, or nothing."""
        return asking(self.closest(name, known))


def asking(meant: str | None) -> str:
    return f" Did you mean {meant}?" if meant else ""
