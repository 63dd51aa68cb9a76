"""How two texts differ: declaration by declaration, and within one, word by word."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Literal

from composer.services.pieces import cut

# The matcher is quadratic, so a longer stretch than this is shown as replaced whole.
MOST_WORDS_MATCHED = 1500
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
    def sides(self) -> tuple[list[Stretch], list[Stretch]]:
        """Both texts in stretches, each with whether it differs."""
        old, new = _WORD.findall(self.before), _WORD.findall(self.after)
        before: list[Stretch] = []
        after: list[Stretch] = []
        for differs, old_words, new_words in _stretches(old, new):
            before += [("".join(old_words), differs)] if old_words else []
            after += [("".join(new_words), differs)] if new_words else []
        return before, after


def compare(before: str, after: str) -> list[Change]:
    """In the order of `after`, then what was removed. Order counts for rules alone, since it breaks ties."""
    old, new = _by_label(before), _by_label(after)
    moved = _moved([key for key in old if key in new], [key for key in new if key in old])
    changes = [Change(key[0], old.get(key, ""), text, key in moved) for key, text in new.items()]
    changes += [Change(key[0], text, "") for key, text in old.items() if key not in new]
    return [change for change in changes if change.moved or change.before != change.after]


def _by_label(text: str) -> dict[tuple[str, int], str]:
    seen: Counter[str] = Counter()
    texts = {}
    for piece in cut(text):
        label = piece.label
        seen[label] += 1
        texts[label, seen[label]] = piece.text
    return texts


def _moved(old: list[tuple[str, int]], new: list[tuple[str, int]]) -> set[tuple[str, int]]:
    old, new = ([key for key in keys if key[0].startswith("rule ")] for keys in (old, new))
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return set(new).difference(*(new[start : start + size] for _, start, size in blocks))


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
