import pytest

from engine.errors import RulesError
from engine.language import model as m
from engine.language import words
from engine.language.parser import parse
from engine.language.splitting import join, split

TEXT = """\
# The file's heading

RULESET "Shop"
# About orders
FACT Order
  Value: integer
  # Members may be named like keywords
  Limit: integer

  Rule (text)
  # A last word on orders
VALUE Limit: integer
# Under the value


RULE "Broken" IF "no end
THEN (((

rule "Fine"
IF
Limit IN [1] AND
Limit
  > 1
THEN
Limit = 2
"""


def test_each_declaration_takes_its_own_comments():
    assert [(piece.line, piece.text.count("\n") + 1) for piece in split(TEXT)] == [
        (1, 1),
        (3, 1),
        (4, 8),
        (12, 2),
        (16, 2),
        (19, 7),
    ]


def test_the_pieces_join_to_the_same_text():
    assert join(split(TEXT)) == TEXT


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_byte_order_mark_and_other_line_ends_change_nothing(line_end):
    assert split("\ufeff" + TEXT.replace("\n", line_end)) == split(TEXT)


def test_a_broken_rule_keeps_its_name_and_spoils_no_other():
    *_, broken, fine = parse(TEXT).declarations
    assert (type(broken), broken.keyword, broken.name, broken.problem.line) == (
        m.Broken,
        "RULE",
        "Broken",
        16,
    )
    assert (type(fine), fine.name) == (m.Rule, "Fine")


def test_a_function_may_be_named_like_an_operator():
    assert [node.name for node in parse("FACT A\nFUNCTION Contains(text): boolean").declarations] == [
        "A",
        "Contains",
    ]


def test_an_empty_text_has_no_declarations():
    assert split(" \n\n") == []


def test_a_ruleset_past_the_size_limit_is_refused():
    with pytest.raises(RulesError, match="20,000,000 characters"):
        split(" " * (words.MAX_RULESET_LENGTH + 1))
