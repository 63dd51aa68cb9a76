"""One drawing of the guided builder: its tree, the rule's text, and each problem beside its cause."""

from collections import defaultdict
from typing import Any

import msgspec
from django.core.exceptions import BadRequest

from composer.editor import tree as t
from composer.editor.checking import Finding, Surroundings
from composer.editor.reading import read_rule
from composer.editor.writing import RuleWriter
from engine.errors import RulesError
from engine.language import model as m
from engine.language.parser import parse_declaration
from engine.language.printer import print_declaration

BLANK = t.Rule(condition=t.Group(tests=[t.Test()]), steps=[t.Step()])


def text_of(tree: str, surroundings: Surroundings) -> str:
    return print_declaration(RuleWriter().rule(_decoded(tree), surroundings.names))


def draw(tree: str, text: str, surroundings: Surroundings) -> dict[str, Any]:
    """The template's context. The tree counts if there is one; a text is shown but left as it is."""
    try:
        if tree or not text.strip():
            return _drawn(_decoded(tree or msgspec.json.encode(BLANK).decode()), surroundings)
        node = parse_declaration(text)
        if isinstance(node, m.Rule):
            return _drawn(read_rule(node), surroundings)
        return {"text": text, "findings": surroundings.check(text)}
    except t.TooLarge, RulesError:
        return {"too_large": True, "text": text_of(tree, surroundings) if tree else text}


def _decoded(tree: str) -> t.Rule:
    try:
        rule = msgspec.json.decode(tree, type=t.Rule)
        # A click can take a rule a little past the limits, and its text must still be written.
        if len(list(t.parts_of(rule, -t.MAX_DEPTH))) > 2 * t.MAX_PARTS:
            raise t.TooLarge
    except msgspec.DecodeError, RecursionError, t.TooLarge:
        raise BadRequest("not a rule of the builder") from None
    return rule


def _drawn(rule: t.Rule, surroundings: Surroundings) -> dict[str, Any]:
    t.number_parts(rule)
    writer = RuleWriter()
    written = writer.rule(rule, surroundings.names)
    text = print_declaration(written)
    parts = t.number_parts(rule)
    tree = msgspec.json.encode(rule).decode()
    found: defaultdict[int, list[Finding]] = defaultdict(list)
    for part_id, message in writer.mistakes.items():
        found[part_id].append(Finding(message))
    # The text was printed from the model, so parsing it gives the same nodes in the same order, with offsets.
    places = [
        (placed.start, placed.end, writer.makers[id(node)])
        for node, placed in zip(m.walk(written), m.walk(parse_declaration(text)), strict=False)
        if id(node) in writer.makers
    ]
    findings = surroundings.check(text)
    for finding in findings:
        around = [part for start, end, part in places if start <= finding.start and finding.end <= end]
        if finding.code != "gap":
            found[id(around[-1] if around else rule)].append(finding)
    known = {subject: surroundings.texts_for(subject) for subject in set(writer.subjects.values())}
    for part in parts:
        texts = known.get(writer.subjects.get(id(part), ""))
        part.look = writer.looks[id(part)] | {"is_wrong": id(part) in found, "known": texts}
    _gather(rule, found)
    return {
        "rule": rule,
        "tree": tree,
        "text": text,
        "groups": surroundings.groups,
        "has_gaps": any(finding.code == "gap" for finding in findings),
        "has_mistakes": bool(found),
    }


def _gather(row: t.Part, found: dict[int, list[Finding]]) -> None:
    """A problem shows under the innermost line of the builder that holds its cause."""
    shown: set[int] = set()
    lines = [part for part in t.parts_of(row) if isinstance(part, t.Rule | t.Test | t.Exists | t.Step)]
    for line in reversed(lines):
        inside = [id(part) for part in t.parts_of(line) if id(part) in found and id(part) not in shown]
        line.look["findings"] = [finding for part_id in inside for finding in found[part_id]]
        shown.update(inside)
