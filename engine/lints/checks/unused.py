"""A declaration that nothing uses. Members do not count: a fact type also describes its input."""

import re
from collections.abc import Iterator
from functools import partial

from engine.language import model as m
from engine.language.lexer import TEXT, WORD
from engine.language.paths import prefixes_in
from engine.language.tables.cells import table_formulas
from engine.language.tables.grid import heading_of
from engine.lints.findings import Finding
from engine.lints.fixes import deletion
from engine.lints.study.survey import Survey

# Its group holds a name, unless that is a member's or an alias's.
_NAME = re.compile(rf"{TEXT}|#.*|\.{WORD}|({WORD})(?!\s*:)|{WORD}")
_KINDS = {m.Const: "constant", m.Value: "value", m.Fact: "fact type", m.Namespace: "namespace prefix"}


def find(survey: Survey) -> Iterator[Finding | None]:
    # With no rule yet, everything would be reported.
    if not any(isinstance(node, m.Rule | m.Table) for node in survey.declarations):
        return
    used = {name for node in survey.declarations for name in _names_in(node)}
    # A rule on a type also sees its subtypes' facts.
    used.update(name for name, kind in survey.program.types.items() if kind.bases)
    data = {node.name: node for node in survey.declarations if isinstance(node, m.Data)}
    for node in survey.sound:
        if isinstance(node, m.Const | m.Value | m.Fact | m.Function | m.Namespace) and node.name not in used:
            word = _KINDS.get(type(node)) or ("function" if getattr(node, "result", None) else "action")
            doomed = filter(None, (node, data.get(node.name)))
            fix = partial(deletion, f"Delete {node.name}", *doomed)
            yield survey.finding("unused", node, f"Nothing uses the {word} {node.name}.", fix=fix)


def _names_in(node: m.Declaration) -> set[str]:
    if isinstance(node, m.Data | m.Namespace):
        return set()
    text = heading_of(node.source)
    if isinstance(node, m.Table):
        text = " ".join([text, *(formula.text for _, _, formula in table_formulas(node))])
    names = set(_NAME.findall(text)) | prefixes_in(node)
    return names if isinstance(node, m.Rule | m.Table | m.Broken) else names - {getattr(node, "name", "")}
