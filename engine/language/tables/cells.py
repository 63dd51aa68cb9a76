"""What is written in one cell of a decision table, before the column's type gives it a meaning."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from engine.language import model as m
from engine.language import words
from engine.language.action_parser import ActionParser
from engine.language.lexer import END, TEXT
from engine.language.problems import Refusal

ANY = frozenset({"", "-", "any"})
NO_CHANGE = ("", "-")
NOTE = "NOTE"

_SIGNS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_SIGN = re.compile(r"(?:[<>!=]=|<>|[<>=≠≤≥])")
_WORDED = "|".join(words.WORDED_COMPARISONS)
# In capitals or before a quote or a list, so that "In progress" stays a text.
_WORDED_TEST = re.compile(
    rf"""(?:NOT )?(?:{_WORDED})\s|(?i:(?:NOT )?(?:{_WORDED})\s*["\[]|IS (?:NOT )?NULL$|BETWEEN\s+-?[0-9])"""
)
_RANGE = re.compile(r"([\[(]?)\s*+((?:[^.]|\.(?!\.))++)\.\.((?:[^.]|\.(?!\.))+?)([\])]?)")
_STRUCTURE = re.compile(rf"{TEXT}|[\[(]|[\])]|,|(?i:\sAND\s++)(?=[<>!≠≤≥])")
_QUOTED = re.compile(TEXT)
# A number or a date, however it is spelt.
_LOOKS_FIXED = re.compile(r"[-+\u2212$€£]?\.?[0-9][\w.,:/'%€£\u00a0\u202f+-]*+(?: [\w:%€£]++)*+")
_LETTER = re.compile(r"[^\W\d]")
_ROLE = re.compile(r"(IF|THEN)\s++", re.IGNORECASE)
_APPEND = re.compile(r"Append\s*+\((.*)\)", re.IGNORECASE)


class Formula(Struct, frozen=True):
    """The node's offsets count from `offset` in its cell."""

    node: m.Expression
    offset: int
    text: str


# A str is a value as a person types it, with or without quotes.
type Operand = str | Formula


class Test(Struct, frozen=True):
    """With no operator, the operand is a value that the input must have."""

    operator: str
    operand: Operand


# Alternatives, each of which holds if all its tests do.
type Condition = list[list[Test]]


class Heading(Struct, frozen=True):
    """`role` is IF, THEN or NOTE. A NOTE has no formula."""

    role: str
    formula: Formula | None = None
    appends: bool = False


def is_quoted(text: str) -> bool:
    return text[:1] == '"' and bool(_QUOTED.fullmatch(text))


def _formula(
    text: str, offset: int, read: Callable[[ActionParser], m.Expression] = ActionParser.whole_expression
) -> Formula:
    parser = ActionParser(text)
    node = read(parser)
    if parser.key is not END or parser.comments:
        raise parser.unexpected("an operator or the end of the cell")
    return Formula(node, offset, text.strip())


def read_heading(cell: str) -> Heading:
    if cell.upper() in (NOTE, "NOTES"):
        return Heading(NOTE)
    if not (role := _ROLE.match(cell)):
        raise Refusal("A column's heading is IF and what it tests, THEN and what it sets, or NOTE.", 0, 0)
    if role[1].upper() == "IF":
        return Heading("IF", _formula(cell[role.end() :], role.end()))
    appending = _APPEND.fullmatch(cell, role.end())
    start, end = appending.span(1) if appending else (role.end(), len(cell))
    target = _formula(cell[start:end], start, lambda parser: parser.reference("a member or a VALUE to set"))
    return Heading("THEN", target, bool(appending))


def read_result(cell: str) -> Operand | None:
    """Of a THEN column. As in a spreadsheet, a formula starts with an equals sign."""
    if cell in NO_CHANGE:
        return None
    return _formula(cell[1:], 1) if cell[0] == "=" else cell


def read_condition(cell: str) -> Condition:
    """Of an IF column. No alternative at all means any input."""
    if cell.lower() in ANY:
        return []
    if _WORDED_TEST.match(cell):
        # The underscore stands in for the column's subject.
        formula = _formula(f"_ {cell}", -2)
        match formula.node:
            case m.Comparison(operator, m.Name("_"), right):
                return [[Test(operator, Formula(right, -2, cell) if right else "null")]]
        raise Refusal("A cell holds one test of this kind. Add a column for the next.", 0, 0)
    found: Condition = []
    excluding = False
    for joined, start, text in parts_of(cell):
        tests = _tests(text, start)
        if excluding and not tests[0].operator:
            found[-1].append(Test("!=", tests[0].operand))
            continue
        excluding = tests[0].operator == "!="
        if joined or (excluding and found and found[-1][-1].operator == "!="):
            found[-1] += tests
        else:
            found.append(tests)
    return found


def parts_of(cell: str) -> Iterator[tuple[bool, int, str]]:
    """Whether AND rather than a comma leads to it, its offset, and its text."""
    depth = start = 0
    joined = False
    for mark in (*_STRUCTURE.finditer(cell), None):
        symbol = mark[0] if mark else ""
        if symbol[:1] in ('"', "[", "(", "]", ")"):
            depth = max(0, depth + (symbol in "[(") - (symbol in "])"))
        elif not mark or not (depth or _is_inside_number(cell, mark.start())):
            text = cell[start : mark.start() if mark else None]
            if not text.strip():
                raise Refusal("Expected a value on each side of the comma.", 0, 0)
            yield joined, start + len(text) - len(text.lstrip()), text.strip()
            start, joined = mark.end() if mark else 0, symbol != ","


def _is_inside_number(cell: str, at: int) -> bool:
    return cell[at] == "," and cell[at - 1 : at].isdigit() and cell[at + 1 : at + 2].isdigit()


def _tests(text: str, start: int) -> list[Test]:
    if sign := _SIGN.match(text):
        operator = _SIGNS.get(sign[0], sign[0])
        return [Test(operator, _operand(text[sign.end() :], start + sign.end(), strict=operator == "="))]
    span = ".." in text and not is_quoted(text) and _RANGE.fullmatch(text)
    if not span:
        return [Test("", text)]
    # Without an opening bracket, a closing one belongs to the formula before it.
    high = span[3] if span[1] else span[3] + span[4]
    if span[1] and not span[4]:
        raise Refusal("End the range with ] to include its last value, or ) to leave it out.", 0, 0)
    return [
        Test(">" if span[1] == "(" else ">=", _operand(span[2], start + span.start(2))),
        Test("<" if span[1] and span[4] == ")" else "<=", _operand(high, start + span.start(3))),
    ]


def _operand(written: str, offset: int, *, strict: bool = False) -> Operand:
    text = written.strip()
    if not text:
        raise Refusal("Expected a value after the sign.", 0, 0)
    if _LOOKS_FIXED.fullmatch(text) or is_quoted(text) or text.lower() == "null":
        return text
    try:
        return _formula(written, offset)
    except Refusal:
        if strict or any(symbol in text for symbol in '"(['):
            raise
        return text


def headings_of(node: m.Grid) -> list[Heading | None]:
    """None for one that cannot be read."""
    return [_leniently(read_heading, cell) for cell in node.header.cells]


def _leniently[T](read: Callable[[str], T], cell: str) -> T | None:
    try:
        return read(cell)
    except Refusal:
        return None


def table_formulas(node: m.Table) -> Iterator[tuple[int, str, Formula]]:
    """Each formula that can be read, once, with its column and its cell's text. The header's come first."""
    roles = {}
    for index, heading in enumerate(headings_of(node)):
        if heading and heading.formula:
            roles[index] = heading.role
            yield index, node.header.cells[index], heading.formula
    for index, role in roles.items():
        for cell in filter(_LETTER.search, dict.fromkeys([row.cells[index] for row in node.rows])):
            if role == "THEN":
                operands = [_leniently(read_result, cell)]
            else:
                operands = [
                    test.operand for tests in _leniently(read_condition, cell) or () for test in tests
                ]
            yield from ((index, cell, each) for each in operands if isinstance(each, Formula))


def looks_like_formula(text: str) -> bool:
    return bool(_LETTER.match(text))
