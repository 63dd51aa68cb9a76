"""How two texts differ: declaration by declaration, and within one, word by word."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Literal

from composer.services.pieces import Piece, counterparts, cut

# The matcher is quadratic, so a longer stretch than this is shown as replaced whole.
MOST_WORDS_MATCHED = 1500
# Of a longer table, only the rows that differ are shown, and only this many of them.
MOST_ROWS_SHOWN = 60
_RULE = re.compile(r"(?:\s*#.*)*+\s*(?:RULE|TABLE)\b", re.IGNORECASE)
_WORD = re.compile(r"\d+(?:\.\d+)?|\w+|\s+|.")

type Stretch = tuple[str, bool]


@dataclass(frozen=True)
class Change:
    label: str
    before: str
    after: str
    moved: bool = False

    @property
    def kind(self) -> Literal["added", "removed", "changed", "moved"]:
        if self.before == self.after:
            return "moved"
        return "changed" if self.before and self.after else "added" if self.after else "removed"

    @property
    def text(self) -> str:
        """Of one that is added, removed or only moved."""
        return _abridged("", self.after or self.before)[1]

    @property
    def sides(self) -> tuple[list[Stretch], list[Stretch]]:
        """Both texts in stretches, each with whether it differs."""
        old, new = map(_WORD.findall, _abridged(self.before, self.after))
        before: list[Stretch] = []
        after: list[Stretch] = []
        for differs, old_words, new_words in _stretches(old, new):
            before += [("".join(old_words), differs)] if old_words else []
            after += [("".join(new_words), differs)] if new_words else []
        return before, after


def compare(before: str, after: str, cut: Callable[[str], list[Piece]] = cut) -> list[Change]:
    """In the order of `after`, then what was removed. Order counts for rules alone, since it breaks ties."""
    old, new = cut(before), cut(after)
    paired = counterparts(old, new)
    moved = _out_of_order([paired[at] for at in sorted(paired) if _RULE.match(new[at].text)])
    changes = []
    for position, piece in enumerate(new):
        index = paired.get(position)
        was = "" if index is None else old[index].text
        if was != piece.text or index in moved:
            changes.append(Change(piece.label, was, piece.text, index in moved))
    removed = sorted(set(range(len(old))) - set(paired.values()))
    return changes + [Change(old[index].label, old[index].text, "") for index in removed]


def _abridged(before: str, after: str) -> tuple[str, ...]:
    texts = [text.split("\n") for text in (before, after)]
    if all(sum(line.lstrip().startswith("|") for line in lines) <= MOST_ROWS_SHOWN for lines in texts):
        return before, after
    old, new = ([" ".join(line.split()) for line in lines] for lines in texts)
    places = {line: index for index, line in enumerate(old)}
    shared = [places[line] for line in dict.fromkeys(new) if line in places]
    same = {old[index] for index in set(shared) - _out_of_order(shared)}
    same -= {line for line, _ in Counter(old).items() ^ Counter(new).items()}
    return _without(old, same), _without(new, same)


def _without(lines: list[str], same: set[str]) -> str:
    """The heading and the header stay."""
    header = next((index for index, line in enumerate(lines) if line.startswith("|")), len(lines))
    rows = [line for line in lines[header + 1 :] if line not in same]
    more = [f"… and {len(rows) - MOST_ROWS_SHOWN:,} more rows"] if len(rows) > MOST_ROWS_SHOWN else []
    return "\n".join([*lines[: header + 1], *rows[:MOST_ROWS_SHOWN], *more])


def _out_of_order(numbers: list[int]) -> set[int]:
    """The fewest whose moving explains the order: all but a longest rising subsequence."""
    ends: list[int] = []
    previous: dict[int, int | None] = {}
    for number in numbers:
        length = bisect_left(ends, number)
        previous[number] = ends[length - 1] if length else None
        ends[length : length + 1] = [number]
    moved = set(numbers)
    in_order = ends[-1] if ends else None
    while in_order is not None:
        moved.remove(in_order)
        in_order = previous[in_order]
    return moved


def _stretches(old: list[str], new: list[str]) -> Iterator[tuple[bool, list[str], list[str]]]:
    head = _shared(old, new)
    yield False, old[:head], new[:head]
    old, new = old[head:], new[head:]
    tail = _shared(old[::-1], new[::-1])
    old, new, end = old[: len(old) - tail], new[: len(new) - tail], old[len(old) - tail :]
    if len(old) + len(new) > MOST_WORDS_MATCHED:
        yield True, old, new
    else:
        matcher = SequenceMatcher(str.isspace, old, new, autojunk=False)
        for verb, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            yield verb != "equal", old[old_start:old_end], new[new_start:new_end]
    yield False, end, end


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))
