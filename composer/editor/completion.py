"""What the text editor colours and completes."""

from collections import defaultdict

from engine.language import words
from engine.language.names import Names
from engine.language.types import Signature
from engine.values.builtins import BUILTINS

type Entry = dict[str, str]


def _entry(label: str, kind: str, detail: object = "", info: str = "") -> Entry:
    return {"label": label, "type": kind, "detail": str(detail), "info": info}


def _callable(name: str, signature: Signature, phrase: str) -> Entry:
    result = f": {signature.result}" if signature.result else ""
    return _entry(name, "function", f"({', '.join(map(str, signature.parameters))}){result}", phrase)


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
    said = defaultdict(str, names.phrases)
    return {
        "members": {
            name: [
                *(
                    _entry(n, "property", each.type, names.phrase(kind, n))
                    for n, each in kind.members.items()
                ),
                *(_callable(n, each, names.phrase(kind, n)) for n, each in kind.methods.items()),
            ]
            for name, kind in names.types.items()
        },
        "entries": [
            *(_entry(name, "class", "fact type", said[name]) for name in names.types),
            *(
                _entry(name, "variable", value.type, said[name])
                for name, value in names.values.members.items()
            ),
            *(_entry(name, "constant", value.type, said[name]) for name, value in names.constants.items()),
            *(_callable(name, each, said[name]) for name, each in (names.functions | names.actions).items()),
        ],
    }
