import re
from random import Random

import msgspec
import pytest

from engine.errors import RulesError
from engine.language.checker import check_text
from engine.language.highlighting import scan
from engine.language.lexer import TOKEN
from engine.language.parser import parse, parse_expression
from engine.language.printer import print_expression, print_ruleset, quote
from tests.matching.random_rulesets import random_case

TIDY = """\
# A heading that stands apart

RULESET "Everything"

LIMIT 500 FIRINGS

CHAINING EXPLICIT

NAMESPACE po = "urn:po"

CONST Eu = [
  # The large ones
  "DE",
  "FR",  # since 1957
]

VALUE A: list of text DEFAULT ["x"] OPTIONAL SENSITIVE
VALUE B: decimal DEFAULT -1.50

# Orders
FACT Order XML EXTENDS Base, Other IN Batch AT "po:Order" INSTANCES 10 SELECTIVITY 12.5%  # ours
  # In euros
  Total: decimal AT "@total" DEFAULT 0 OPTIONAL SIDE EFFECTS SENSITIVE  # net
  Close(text, Order): boolean CACHED
# That is all

FUNCTION Score(Order, list of date): integer
ACTION Notify()

RULE "All of it" PRIORITY -3 NEWEST FIRST GROUP "g" DISABLED FOR o: Order, l: Line IN o, Line IN ANY
# First
IF o.Total NOT BETWEEN 1 AND 2  # why
  AND NOT (
    l.Qty > 1
    # Second
    OR ALL(x.Qty > 0 FOR x: Line IN o WHERE x.Sku STARTS WITH "a")
  )
THEN
  # Third
  Assert new Line(l, Qty = (1 + 2) * -l.Qty) IN o
  Update(o.Total, l)  # fourth
  Append(A, "a \\"quoted\\" \\d")
  o.Close("x", o)
  Halt
"""


def meaning(text):
    def bare(value):
        if isinstance(value, dict):
            return {k: bare(v) for k, v in value.items() if k not in LAYOUT}
        return [bare(item) for item in value] if isinstance(value, list | tuple) else value

    nodes = bare(msgspec.to_builtins(parse(text).declarations))
    assert "Broken" not in [node["node"] for node in nodes]
    return [node for node in nodes if node["node"] != "Remark"]


LAYOUT = {"start", "end", "source", "line", "above", "beside", "below"}


def test_tidy_text_prints_as_it_is():
    assert print_ruleset(parse(TIDY)) == TIDY


def with_comments(text, random):
    """Comments at line ends, on lines of their own, and in the middle of expressions."""
    numbers = iter(range(10**6))

    def comment(found):
        if found[0] == "\n":
            forms = ["\n"] * 6 + [" # c{}\n", "\n# c{}\n", "\n  # c{}\n", "\n\n# c{}\n\n"]
        else:
            forms = [found[0]] * 8 + [found[0] + " # c{}\n", found[0] + "\n# c{}\n"]
        return random.choice(forms).format(next(numbers))

    return re.sub(r"\n|,| AND | OR |\(|THEN", comment, text)


@pytest.mark.parametrize("seed", range(150))
def test_printing_keeps_meaning_and_every_comment(seed):
    plain = random_case(seed).text
    text = with_comments(plain, Random(seed))
    printed = print_ruleset(parse(text))
    assert meaning(printed) == meaning(text) == meaning(plain)
    assert sorted(re.findall(r"# c\d+", printed)) == sorted(re.findall(r"# c\d+", text))
    assert print_ruleset(parse(printed)) == printed


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("a==1 or b<>2 and not c", "a = 1 OR (b != 2 AND NOT c)"),
        ("not a > 1", "NOT (a > 1)"),
        ("((a)) - (b - c) * (d / e)", "a - (b - c) * (d / e)"),
        ("- -1 mod 2", "-(-1) MOD 2"),
        ("(a = 1) = (b is not null)", "(a = 1) = (b IS NOT NULL)"),
        ("a between 1 + 1 and 3 and b", "a BETWEEN 1 + 1 AND 3 AND b"),
        ("max(l.N for l:Line in any)", "MAX(l.N FOR l: Line IN ANY)"),
    ],
)
def test_brackets_stand_where_they_matter(written, printed):
    assert print_expression(parse_expression(written)) == printed


def test_any_text_survives_quoting():
    random = Random(1)
    for _ in range(2000):
        text = "".join(random.choices('\\"nrtd#\n\r\t é', k=random.randint(0, 6)))
        assert parse_expression(quote(text)).value == text


@pytest.mark.parametrize("seed", range(20))
def test_damaged_text_is_accepted_or_refused_but_never_crashes(seed):
    random = Random(seed)
    text = TIDY if seed % 5 == 0 else random_case(seed).text
    tokens = list(TOKEN.finditer(text))
    spares = [token[0] for token in (*tokens, *TOKEN.finditer(TIDY))] + [
        "",
        "\n",
        "null",
        "[]",
        '"2020-01-01"',
    ]
    refused = 0
    for _ in range(40):
        spot = random.choice(tokens)
        damaged = text[: spot.start()] + random.choice(spares) + text[spot.end() :]
        assert "".join(part for _, part in scan(damaged)) == damaged
        try:
            check_text(damaged)
        except RulesError as error:
            refused += 1
            lines = damaged.split("\n")
            assert all(problem.source_line == lines[problem.line - 1] for problem in error.problems)
    assert refused


def test_colouring_tells_a_member_from_the_keyword_of_its_name():
    assert [part for part in scan('if Card.Limit > Round(5%) # "x"') if part[0]] == [
        ("keyword", "if"),
        ("type", "Card"),
        ("function", "Round"),
        ("number", "5%"),
        ("comment", '# "x"'),
    ]
