"""Names for what a sample holds, made from its keys."""

import re
from collections.abc import Collection
from itertools import chain, count

from composer.explorer.fields import name_fault
from composer.explorer.samples.shapes import Route, singular
from engine.wording import capitalised


def word_from(*parts: str, capital: bool = False) -> str:
    """`ship`, `post-code` as `shipPostCode`."""
    first, *others = re.findall(r"\w+", " ".join(parts)) or ["Value"]
    word = (capitalised(first) if capital else first) + "".join(map(capitalised, others))
    return "".join(letter for letter in word if f"_{letter}".isidentifier())[:150] or "Value"


def member_names(route: Route, capital: bool) -> list[str]:
    """A name joined from several keys follows the style of its neighbours."""
    names = [shape.key.name for shape in route]
    if len(names) > 1 and route[-1].repeats and singular(names[-2]) == names[-1]:
        names.pop()
    capital &= len(names) > 1
    return [word_from(*_unrepeated(names[-2:]), capital=capital), word_from(*names, capital=capital)]


def _unrepeated(names: list[str]) -> list[str]:
    """`Price/PriceAmount` is a PriceAmount, and `PartyName/Name` a PartyName."""
    outer, inner = names[:1], names[1:]
    if inner and inner[0].startswith(outer[0]):
        return inner
    return outer if inner and outer[0].endswith(inner[0][:1].upper() + inner[0][1:]) else names


def first_free(wishes: list[str], taken: Collection[str], *, member: bool = False) -> str:
    last = wishes[-1] if wishes[-1].isidentifier() else f"_{wishes[-1]}"
    names = chain(wishes, [last], (f"{last}{number}" for number in count(2)))
    return next(name for name in names if name not in taken and not name_fault(name, member=member))
