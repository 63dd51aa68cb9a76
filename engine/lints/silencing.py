"""A comment such as `# allow: overwritten, early-test` silences findings on the declaration that holds it."""

import re

from engine.language import model as m
from engine.lints.findings import Finding

_ALLOW = re.compile(r"#\s*+allow\b:?(.*)", re.IGNORECASE)


def allowed_codes(node: m.Declaration) -> set[str]:
    if "allow" not in node.source.lower():
        return set()
    comments = [*node.below, *(each for part in m.walk(node) for each in (*part.above, part.beside))]
    found = filter(None, map(_ALLOW.match, comments))
    return {code for each in found for code in re.findall(r"[a-z-]+", each[1].lower())}


def silenced(text: str, finding: Finding) -> str:
    """The ruleset's text with the comment that silences a finding made in it."""
    lines = text.split("\n")
    lines.insert(finding.declared_at - 1, f"# allow: {finding.code}")
    return "\n".join(lines)
