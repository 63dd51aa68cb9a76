"""Checks text that is being typed, and finds where each problem lies and what would cure it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from composer.editor.cures import Cure, cures_for
from composer.explorer.literals import typed_form
from composer.models import Ruleset
from composer.services import compiled
from engine.errors import Problem
from engine.language import model as m
from engine.language.checker import diagnose
from engine.language.lexer import TEXT, unquote
from engine.language.parser import parse, parse_declaration
from engine.language.vocabulary import Vocabulary

MOST_FINDINGS = 200
MOST_SUGGESTIONS = 200


@dataclass(frozen=True)
class Finding:
    """`start` and `end` are offsets into the checked text."""

    message: str
    code: str = ""
    start: int = 0
    end: int = 0
    cures: Sequence[Cure] = ()


class Surroundings:
    """The saved draft, less the rule that is being edited. It reads only the few rules that matter to one."""

    def __init__(self, ruleset: Ruleset, rule_id: int | None) -> None:
        self.declarations = compiled.vocabulary(ruleset).declarations
        self._rules = ruleset.rules.exclude(pk=rule_id or 0)

    @cached_property
    def names(self) -> Vocabulary:
        return Vocabulary(self.declarations)

    @property
    def groups(self) -> list[str]:
        return list(
            self._rules.exclude(group="")
            .order_by("group")
            .values_list("group", flat=True)
            .distinct()[:MOST_SUGGESTIONS]
        )

    def texts_for(self, subject: str) -> list[str]:
        """The texts that other rules compare a member with, or assign to it."""
        pattern = re.compile(rf"{re.escape(subject)} *[=!]?= *({TEXT})")
        rules = self._rules.filter(text__contains=subject).values_list("text", flat=True)[:MOST_SUGGESTIONS]
        found = {typed_form(m.Text(unquote(literal))) for text in rules for literal in pattern.findall(text)}
        return sorted(found)[:MOST_SUGGESTIONS]

    def check(self, text: str) -> list[Finding]:
        own = parse(text).declarations
        rule = next((node for node in own if isinstance(node, m.Rule)), None)
        namesake = rule and self._first(name=rule.name)
        peer = self._first(group=rule.group) if rule and rule.group else None
        others = [*self.declarations, *filter(None, (peer, namesake))]
        problems = diagnose([*others, *own])[len(others) :]
        return findings(text, own, problems, self.names, peer)

    def _first(self, **columns: str) -> m.Declaration | None:
        text = self._rules.filter(**columns).values_list("text", flat=True).first()
        return parse_declaration(text) if text else None


def findings(
    text: str,
    declarations: Sequence[m.Declaration],
    problems: Sequence[Sequence[Problem]],
    names: Vocabulary,
    peer: m.Declaration | None = None,
) -> list[Finding]:
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    pairs = [(node, problem) for node, found in zip(declarations, problems, strict=True) for problem in found]
    result = []
    for node, problem in pairs[:MOST_FINDINGS]:
        base, start = line_starts[node.line - 1], line_starts[problem.line - 1] + problem.column - 1
        cures = [cure.moved(base) for cure in cures_for(problem, start - base, node, names, peer)]
        result.append(
            Finding(problem.message, problem.code, start, min(start + problem.length, len(text)), cures)
        )
    return result
