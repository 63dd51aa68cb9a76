"""A comment such as `# allow: overwritten, early-test` silences findings on the declaration that holds it."""

import re

from engine.language import model as m

_ALLOW = re.compile(r"#\s*+allow\b:?(.*)", re.IGNORECASE)


def allowed_codes(node: m.Declaration) -> set[str]:
    if "allow" not in node.source.lower():
        return set()
    comments = [*node.below, *(each for part in m.walk(node) for each in (*part.above, part.beside))]
    found = filter(None, map(_ALLOW.match, comments))
    return {code for each in found for code in re.findall(r"[a-z-]+", each[1].lower())}


def silenced(source: str, code: str) -> str:
    return f"# allow: {code}\n{source}"
