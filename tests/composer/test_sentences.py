import pytest
from bs4 import BeautifulSoup

from composer.highlighting import highlighted
from composer.sentences import COMPARISONS, sentence
from engine.language import words
from engine.language.parser import parse_declaration


def shown(html):
    return BeautifulSoup(f"<pre>{html}</pre>", "html.parser").get_text()


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (
            "IF A.X / B.Y < 0.2 THEN Assert new C(A)",
            "If A.X / B.Y is less than 0.2, then assert a new C from A.",
        ),
        ("IF true THEN D = 0; Halt", "Always set D to 0 and end the run."),
        (
            'IF X IN ["a", "b"] AND (Y BETWEEN 1 AND 2 OR NOT Z) THEN Append(L, "<b>")',
            'If X is one of "a", "b" and (Y is between 1 and 2 or Z is false), then add "<b>" to L.',
        ),
        (
            "FOR o: Order IF NOT EXISTS(l: Line IN o WHERE l.Q IS NULL) AND X > 1 THEN Retract(o)",
            "For each Order o: If (there is no Line l in o where l.Q is missing) and X is more than 1,"
            " then retract o.",
        ),
        (
            "IF SUM(Line.Q FOR Line) >= COUNT(Line) THEN Tell(1); Update(A.X)",
            "If the sum of Line.Q over every Line is at least the number of Line,"
            " then call Tell(1) and update A.X.",
        ),
        (
            "IF ALL(Line.Q > 0 FOR Line) THEN Clear",
            "If Line.Q is more than 0 for every Line, then retract every fact.",
        ),
        (
            f"IF X IN {list(range(2000))} THEN Halt",
            "If X is one of 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11 and 1,988 more, then end the run.",
        ),
    ],
    ids=["loan", "always", "nested", "exists", "aggregates", "all", "long list"],
)
def test_a_rule_reads_as_a_sentence(rule, expected):
    assert shown(sentence(parse_declaration(f'RULE "r" {rule}'))) == expected


def test_every_comparison_has_words():
    assert set(COMPARISONS) == set(words.COMPARISONS)


def test_colouring_changes_no_character_of_a_text():
    text = 'RULE "<script>" # <i>&amp;\nIF A.B <b> 1 & "unclosed <img src=x>\nTHEN X(\'y\')'
    assert shown(highlighted(text)) == text
