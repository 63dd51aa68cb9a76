"""What the text editor colours and completes."""

from engine.language import words
from engine.language.names import Names
from engine.language.types import Signature
from engine.values.builtins import BUILTINS

type Entry = dict[str, str]


def _entry(label: str, kind: str, detail: object = "", info: str = "") -> Entry:
    return {"label": label, "type": kind, "detail": str(detail), "info": info}


def _callable(signature: Signature) -> Entry:
    result = f": {signature.result}" if signature.result else ""
    return _entry(signature.name, "function", f"({', '.join(map(str, signature.parameters))}){result}")


def language() -> dict[str, object]:
    spelt = {word.upper(): word for word in (*words.VERBS, "true", "false", "null", "new")}
    return {
        "keywords": sorted(words.KEYWORDS),
        "declarations": words.DECLARATIONS,
        "types": [*words.TYPE_WORDS, "list", "of"],
        "entries": [
            *(_entry(spelt.get(word, word), "keyword") for word in sorted(words.KEYWORDS)),
            *(_entry(word, "keyword") for word in words.TYPE_WORDS),
            *(_entry(b.name, "function", b.usage.removeprefix(b.name), b.help) for b in BUILTINS.values()),
        ],
    }


def declared(names: Names) -> dict[str, object]:
    return {
        "members": {
            name: [
                *(_entry(member.name, "property", member.type) for member in kind.members.values()),
                *map(_callable, kind.methods.values()),
            ]
            for name, kind in names.types.items()
        },
        "entries": [
            *(_entry(name, "class", "fact type") for name in names.types),
            *(_entry(name, "variable", value.type) for name, value in names.values.members.items()),
            *(_entry(name, "constant", value.type) for name, value in names.constants.items()),
            *map(_callable, (*names.functions.values(), *names.actions.values())),
        ],
    }
