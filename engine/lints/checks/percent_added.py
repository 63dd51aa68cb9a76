"""`Premium + 10%` adds 0.1, where a calculator would add a tenth."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import partial

from engine.language import model as m
from engine.language import words
from engine.language.printer import print_expression, print_operand
from engine.language.tables.cells import table_formulas
from engine.lints.findings import Edit, Finding, Fix
from engine.lints.study.survey import Survey
from engine.wording import words_in

# Adding a percentage to one of these is ordinary.
_SHARE_WORD = re.compile(
    "rates?|ratio|share|percent(age)?|pct|factor|multiplier|margin|discount|interest|apr|vat|tax"
    "|probability|chance|loading|spread|yield|ltv|dti|utili[sz]ation|threshold",
    re.IGNORECASE,
)


def find(survey: Survey) -> Iterator[Finding | None]:
    constants = {
        each.name for each in survey.sound if isinstance(each, m.Const) and _is_percentage(each.value, set())
    }
    mention = re.compile("|".join(["%", *map(re.escape, constants)]))
    parts = [(node, part) for node in survey.sound if mention.search(node.source) for part in _parts(node)]
    shares = constants | {name for _, part in parts for name in _shares_in(part, constants)}
    studied = {id(rule.node): rule for rule in reversed(survey.rules)}
    for node, part in parts:
        if not (isinstance(part, m.Arithmetic) and part.operators[0] in "+-" and id(node) in studied):
            continue
        added = [each for each in part.operands[1:] if _is_percentage(each, constants)]
        if added and not any(_is_share(each, shares) for each in part.operands if each not in added):
            rule, names = studied[id(node)], set(map(_name, m.walk(part)))
            message = (
                f"In {print_expression(part)}, {print_expression(added[0])} is not a share of the amount "
                "before it. A percentage is a plain number, so 200 + 10% is 200.1."
            )
            members = [each for each in rule.tested | rule.used if each[1] in names]
            fix = partial(_scale, node, part, added[0])
            yield survey.finding("percent-added", rule, message, members=members, fix=fix)


def _parts(node: m.Declaration) -> Iterator[m.Node]:
    if isinstance(node, m.Table):
        return (part for _, _, formula in table_formulas(node) for part in m.walk(formula.node))
    return iter(()) if isinstance(node, m.Data) else m.walk(node)


def _name(node: m.Node | None) -> str:
    return node.member if isinstance(node, m.Access) else getattr(node, "name", "")


def _is_percentage(node: m.Node | None, constants: set[str]) -> bool:
    return (
        node.digits.endswith("%")
        if isinstance(node, m.Number)
        else isinstance(node, m.Name) and node.name in constants
    )


def _shares_in(part: m.Node, constants: set[str]) -> Iterator[str]:
    """Members that the ruleset treats as shares, by giving them or comparing them with a percentage."""
    match part:
        case m.Assign(named, value) | m.Comparison(_, named, value) if _is_percentage(value, constants):
            yield _name(named)
        case m.Member() | m.Value() if _is_percentage(part.default, constants):
            yield part.name


def _is_share(node: m.Expression, shares: set[str]) -> bool:
    match node:
        case m.Number():
            return True
        case m.Access() | m.Name():
            return _name(node) in shares or any(map(_SHARE_WORD.fullmatch, words_in(_name(node))[-1:]))
        case m.Arithmetic():
            return "/" in node.operators or all(_is_share(each, shares) for each in node.operands)
    return isinstance(node, m.Text) or any(
        _is_share(each, shares) for each in getattr(node, "arguments", ()) if not isinstance(each, m.Number)
    )


def _scale(node: m.Declaration, part: m.Arithmetic, added: m.Expression) -> Fix | None:
    if not isinstance(node, m.Rule) or part.operands[-1] is not added:
        return None
    sign, rest = part.operators[-1], part.operands[:-1]
    base = rest[0] if len(rest) == 1 else m.Arithmetic(rest, part.operators[:-1])
    factor = f"(1 {sign} {print_expression(added)})"
    if isinstance(added, m.Number) and (share := 100 + Decimal(sign + added.digits[:-1])) >= 0:
        factor = f"{share}%"
    text = f"{print_operand(base, words.PRODUCT)} * {factor}"
    return Fix(
        f"Write {text}",
        (Edit(node.line, node.source, node.source[: part.start] + text + node.source[part.end :]),),
    )
