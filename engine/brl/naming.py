"""Names that the language accepts, made from the labels in a BRL file."""

import re
from collections.abc import Container
from itertools import count

from engine.language import words
from engine.wording import capitalised

_TAKEN = words.RESERVED | {"ANY", "NEW", "IS", "MOD", "BETWEEN", "CONTAINS", "STARTS", "ENDS", "MATCHES"}


def identifier(label: str) -> str:
    """`ship-to address` gives `shipToAddress`. Empty if the label has no letter or digit."""
    letters = "".join([each if f"a{each}".isidentifier() else " " for each in label.replace("'", "")])
    first, *others = letters.split() or [""]
    name = re.sub("^__+", "_", first + "".join(map(capitalised, others)))
    return name if not name or name.isidentifier() else f"_{name}"


def free_name(taken: Container[str], *wishes: str) -> str:
    """The first wish that is free, or else the first with a number."""
    names = [name for name in map(identifier, wishes) if name] or ["Value"]
    numbered = (f"{names[0]}{number}" for number in count(2))
    return next(name for offer in (names, numbered) for name in offer if name not in taken)


def declarable(label: str) -> str:
    """Only a member can be named like one of the language's own words."""
    return f"{label}_" if identifier(label).upper() in _TAKEN else label
