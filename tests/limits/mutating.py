"""Small seeded accidents to good input. FUZZ_ROUNDS=100 makes a search a hundred times as long."""

import os
import re
from contextlib import contextmanager
from copy import deepcopy
from random import Random

from lxml import etree

from rulewright import RulewrightError

ODD_VALUES = (
    *(
        "",
        " ",
        "0",
        "-1",
        "0.0",
        ".5",
        "15%",
        "9" * 30,
        "9" * 99,
        "9" * 5000,
        "0." + "0" * 90 + "1",
        "1e999999999",
    ),
    *(
        "NaN",
        "Infinity",
        "²",
        "٣",
        "İ",
        "ß",
        "“a”",
        "\u2028",
        "\x85",
        "\u00a0",
        "true",
        "null",
        "{0}",
        "{",
        "%s",
    ),
    *(
        "9999-12-31",
        "0001-01-01",
        "0001-01-01T00:00+23:59",
        "9999-12-31T23:59:59-23:59",
        "2026-02-30",
        "\\",
        "'",
    ),
)
_PIECE = re.compile(r'"[^"\n]*"|\w+|\s+|.')


def chances(count):
    return (Random(seed) for seed in range(count * int(os.environ.get("FUZZ_ROUNDS", "1"))))


@contextmanager
def refusable(given):
    """Passes a refusal, and shows the input with any other error."""
    try:
        yield
    except RulewrightError:
        pass
    except Exception as error:
        error.add_note(str(given)[:3000])
        raise


def _kind(piece):
    return "text" if piece[0] == '"' else "number" if piece[0].isdigit() else piece[0].isalpha()


def mutated_text(text, chance, others=()):
    """Most changes put like for like, so that many results get past the parser."""
    pieces = _PIECE.findall(text)
    pool = [piece for piece in (*pieces, *others) if piece.strip()]
    for _ in range(chance.choice((1, 1, 2, 3))):
        at = chance.choice([at for at, piece in enumerate(pieces) if piece.strip()] or [0])
        kind, odd = _kind(pieces[at] or " "), chance.choice(ODD_VALUES)
        match chance.randrange(8):
            case 0:
                pieces[at] = ""
            case 1:
                pieces.insert(at, chance.choice([*pool, "\n", odd]))
            case 2:
                pieces[at:at] = pieces[at : at + chance.randrange(30)]
            case 3 | 4:
                pieces[at] = f'"{odd}"' if kind == "text" else odd
            case _:
                pieces[at] = chance.choice([each for each in pool if _kind(each) == kind] or pool)
    return "".join(pieces)


def mutated_xml(text, chance):
    root = etree.fromstring(text.encode())
    elements = list(root.iterdescendants("*"))
    values = [value for each in elements for value in (*each.values(), each.text or "")]
    for _ in range(chance.choice((1, 1, 2, 3))):
        element, other = chance.choice(elements), chance.choice(elements)
        value = chance.choice(chance.choice((ODD_VALUES, values)))
        key = chance.choice(element.keys() or ["name"])
        match chance.randrange(8):
            case 0 if (parent := element.getparent()) is not None:
                parent.remove(element)
            case 1:
                element.append(deepcopy(other))
            case 2:
                element.tag = other.tag
            case 3:
                element.attrib.pop(key, None)
            case 4 | 5:
                element.text = value
            case _:
                element.set(key, value)
    return etree.tostring(root, encoding="unicode")
