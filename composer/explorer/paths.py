"""Where a name points in the data, so that renaming need not change what is read."""

import re

from engine.brl.xpaths import any_namespace
from engine.language.types import Kind

_ANY_NAMESPACE = re.compile(r"\*\[local-name\(\)='([^']+)'\]")


def path_to(name: str, kind: Kind, *, root: bool = False) -> str:
    """The AT that reads what this name reads without one."""
    if kind is not Kind.XML:
        return name
    return f"{'/' if root else ''}{any_namespace(name)}"


def readable(path: str) -> str:
    return _ANY_NAMESPACE.sub(r"\1", path)
