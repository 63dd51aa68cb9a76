"""How the parser and the checker say what is wrong, and where."""

from collections.abc import Iterable
from typing import Protocol

from engine.errors import Problem, closest
from engine.language.words import GAP, MAX_PROBLEMS_PER_DECLARATION


class Place(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Refusal(Exception):
    """A mistake at offsets into one declaration. Without a message it only follows from another."""

    def __init__(
        self, message: str, start: int, end: int, suggestion: str | None = None, code: str = ""
    ) -> None:
        self.message = message
        self.start = start
        self.end = end
        self.suggestion = suggestion
        self.code = code

    def locate(self, source: str, first_line: int) -> Problem:
        line_start = source.rfind("\n", 0, self.start) + 1
        line_end = source.find("\n", self.start)
        return Problem(
            self.message,
            line=first_line + source.count("\n", 0, line_start),
            column=self.start - line_start + 1,
            length=max(1, self.end - self.start),
            source_line=source[line_start : None if line_end < 0 else line_end],
            code=self.code,
            suggestion=self.suggestion,
        )


def refuse(place: Place, message: str, suggestion: str | None = None, code: str = "") -> Refusal:
    return Refusal(message, place.start, place.end, suggestion, code)


def unfilled(gap: str, start: int) -> Refusal:
    message = (
        "This is not filled in yet." if gap == GAP else "This is not finished. Write it without ? and quotes."
    )
    return Refusal(message, start, start + len(gap), code="gap")


def already_reported() -> Refusal:
    return Refusal("", 0, 0)


class Speller:
    """Finds the name that was meant. Searching is slow, so a text of countless mistakes gets only so much."""

    def __init__(self) -> None:
        self._comparisons_left = 50_000

    def unknown(
        self, message: str, name: str, start: int, candidates: Iterable[str], code: str = ""
    ) -> Refusal:
        if name.startswith(GAP):
            return unfilled(name, start)
        meant = None
        if self._comparisons_left > 0 and len(name) <= 100:
            known = [candidate for candidate in candidates if candidate != name]
            self._comparisons_left -= len(known)
            meant = closest(name, known)
        if meant:
            message += f" Did you mean {meant}?"
        return Refusal(message, start, start + len(name), meant, code)


class Report:
    """The refusals of one declaration. One raised inside `with report:` is noted, and checking goes on."""

    def __init__(self) -> None:
        self.refusals: list[Refusal] = []

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if not isinstance(error, Refusal):
            return False
        self.refusals.append(error.with_traceback(None))
        return True

    def problems(self, source: str, first_line: int) -> list[Problem]:
        by_place = {(each.start, each.message): each for each in self.refusals if each.message}
        first = sorted(by_place)[:MAX_PROBLEMS_PER_DECLARATION]
        return [by_place[place].locate(source, first_line) for place in first]
