"""Writes tests as YAML that reads back the same, with every digit of every number."""

from collections.abc import Iterable
from decimal import Decimal

import msgspec
import yaml

from engine.testing.model import SavedTest

NEVER_FOLDED = 2**30


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def text(self, text: str) -> yaml.Node:
        """The reader takes more spellings for numbers than PyYAML does, and none starts with a letter."""
        style: str | None
        # A block that ends in an empty line would take in the one between two tests.
        if text == "\n" or text.endswith("\n\n") or not text.replace("\n", "").isprintable():
            style = '"'
        else:
            style = "|" if "\n" in text else None if text[:1].isalpha() else "'"
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def number(self, number: Decimal) -> yaml.Node:
        digits = f"{number:f}"
        return self.represent_scalar(f"tag:yaml.org,2002:{'float' if '.' in digits else 'int'}", digits)


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(Decimal, _Dumper.number)


def tests_text(tests: Iterable[SavedTest]) -> str:
    """A blank line parts the tests, so that a diff shows whole ones."""
    parts = [
        yaml.dump([data], Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=NEVER_FOLDED)
        for data in msgspec.to_builtins(list(tests), builtin_types=[Decimal])
    ]
    return "tests:\n" + "\n".join(parts)
