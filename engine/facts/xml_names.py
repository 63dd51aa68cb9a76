"""The names that rules look for in documents, so that one in another letter case is never just missing."""

import re
from collections.abc import Iterable
from functools import lru_cache

from engine.errors import InputError
from engine.facts.xml_paths import Element, is_plain
from engine.language.program import Program
from engine.language.types import FactType, Kind, Member

# A name test, as opposed to a prefix, an axis, a function or a text.
_NAME = re.compile(
    r"""local-name\(\) ?= ?'([^']*)'|'[^']*'|"[^"]*"|\s(?:and|or|div|mod)\s|([^\W\d][\w.-]*+)(?!\s*[:(])"""
)


def names_in(parts: Iterable[Member | FactType]) -> frozenset[str]:
    return frozenset(
        quoted or bare for part in parts for quoted, bare in _NAME.findall(part.path or part.name)
    ) - {""}


@lru_cache(maxsize=16)
def member_names(owner: FactType) -> frozenset[str]:
    return names_in(owner.members.values())


def xpath_parts(program: Program) -> list[Member | FactType]:
    """Those whose path is more than plain steps."""
    return [part for part in _parts(program) if part.path and not is_plain(part.path, program.namespaces)]


def _parts(program: Program) -> list[Member | FactType]:
    types = [each for each in program.types.values() if each.kind is Kind.XML]
    return [*types, *(member for each in types for member in each.members.values())]


class SpellingCheck:
    """Plain steps find a name in any letter case. XPath cannot, so such a document is refused."""

    def __init__(self, program: Program) -> None:
        # Read once for each fact, a member's path from the root is left to XPath, which scans faster.
        rooted = [
            part for part in _parts(program) if isinstance(part, Member) and (part.path or "")[:1] == "/"
        ]
        self._wanted = names_in([*xpath_parts(program), *rooted])
        self._declared = names_in(_parts(program))

    def __call__(self, root: Element) -> None:
        if not self._wanted:
            return
        keys = {str(key) for element in root.iter("*") for key in (element.tag, *element.keys())}
        present = {key.rpartition("}")[2] for key in keys}
        absent = {name.casefold(): name for name in self._wanted - present}
        for name in sorted(present - self._declared) if absent else ():
            if wanted := absent.get(name.casefold()):
                raise InputError(
                    f'The document has "{name}" where an XPath of the rules has "{wanted}". '
                    "XPath tells capitals from small letters, so spell both alike."
                )
