import pytest

from engine.errors import RulesError
from engine.ruleset import Ruleset

TABLE = """
CONST Tiers = ["gold", "silver"]
CONST Scores = BETWEEN 1 AND 5
FACT Order
  Tier: text OPTIONAL IN Tiers
  Score: integer IN Scores
  Next: text IN Tiers
  Past: list of text IN Tiers
TABLE "T"
| IF Order.Tier | IF Order.Score | THEN Order.Next | THEN Order.Past | THEN Append(Order.Past) |
| {} | {} | {} | {} | {} |
"""
SOUND = ["gold, null", "< 9", "silver", "gold, silver", "gold"]


def test_cells_within_their_value_sets_run():
    result = Ruleset.parse(TABLE.format(*SOUND)).run({"Order": {"Tier": "gold", "Score": 2}})
    assert result.facts["Order"][0]["Next"] == "silver"


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        (0, "glod", '"glod" is not in Tiers, the values of Tier. Did you mean "gold"?'),
        (0, "silver, glod", '"glod" is not in Tiers'),
        (0, "!= glod", '"glod" is not in Tiers'),
        (1, "6", "6 is not in Scores"),
        (2, "glod", '"glod" is not in Tiers, the values of Next.'),
        (3, "silver, glod", '"glod" is not in Tiers, the values of Past.'),
        (4, "glod", '"glod" is not in Tiers, the values of Past.'),
    ],
)
def test_a_cell_outside_its_value_set_is_refused_as_in_a_rule(column, cell, message):
    with pytest.raises(RulesError) as refused:
        Ruleset.parse(TABLE.format(*SOUND[:column], cell, *SOUND[column + 1 :]))
    [problem] = refused.value.problems
    assert message in problem.message
    assert problem.source_line[problem.column - 1 :][: problem.length] == cell
