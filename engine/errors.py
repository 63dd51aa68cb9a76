"""Every mistake of a user is one of these; its text is written to be shown as it is."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from msgspec import Struct


class RulewrightError(Exception):
    """Base of the errors that rules, facts or host code can cause."""


class Problem(Struct, frozen=True):
    """One mistake in rule text. Lines and columns count from 1."""

    message: str
    line: int
    column: int
    length: int = 1
    source_line: str = ""
    code: str = ""
    # What would cure it: for a misspelling, the text to put in the marked place.
    suggestion: str | None = None

    def __str__(self) -> str:
        heading = f"line {self.line}, column {self.column}: {self.message}"
        if not self.source_line:
            return heading
        start = max(0, self.column - 80)
        shown = self.source_line[start : start + 160].replace("\t", " ")
        marker = " " * (self.column - 1 - start) + "^" * max(1, min(self.length, 80))
        return f"{heading}\n    {shown}\n    {marker}"


class RulesError(RulewrightError):
    """The rule text cannot run."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__(problems)
        self.problems = list(problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class InputError(RulewrightError):
    """The facts do not fit the ruleset."""


class RunError(RulewrightError):
    """A run could not go on."""

    def __init__(self, message: str, rule: str | None = None) -> None:
        super().__init__(message if rule is None else f'Rule "{rule}": {message}')
        self.rule = rule


class LoopError(RunError):
    """The loop guard ended a run."""


class LimitError(RunError):
    """A run went past a limit that its host set."""


def closest(name: str, candidates: Iterable[str]) -> str | None:
    by_folded = {candidate.casefold(): candidate for candidate in candidates}
    found = get_close_matches(name.casefold(), by_folded, n=1)
    return by_folded[found[0]] if found else None


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing."""
    found = closest(name, candidates)
    return f" Did you mean {found}?" if found else ""
