"""A float means the decimal that it is written as, also where the engine compares without converting it."""

import operator
from decimal import Context, Decimal
from itertools import product
from math import inf, nextafter
from random import Random

import pytest

from engine.ruleset import Ruleset

DIGITS = Context(prec=28)
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SHAPES = {
    "A.x / B.y {} 0.3": lambda x, y: y and (DIGITS.divide(x, y), Decimal("0.3")),
    "A.x {} B.y * 30%": lambda x, y: (x, DIGITS.multiply(y, Decimal("0.3"))),
    "A.x * 10 {} 3 * B.y": lambda x, y: (DIGITS.multiply(x, 10), DIGITS.multiply(3, y)),
    "3 / B.y {} 0.9 / A.x": lambda x, y: x and y and (DIGITS.divide(3, y), DIGITS.divide(Decimal("0.9"), x)),
}


def pairs():
    random = Random(1)
    for _ in range(80):
        y = Decimal(random.randrange(1, 10**7)).scaleb(random.choice([-2, -2, -2, 0, -55, 45]))
        tie, y = float(y * Decimal("0.3")), float(y)
        x = random.choice([tie, tie, nextafter(tie, inf), nextafter(tie, 0), tie * random.uniform(0, 2)])
        yield x, y
        yield random.choice([(-x, -y), (x, -y), (Decimal(repr(x)), y), (x, 0.0), (3, y)])


@pytest.mark.parametrize(("shape", "sign"), list(product(SHAPES, ORDERINGS)))
def test_a_ratio_of_floats_is_compared_exactly(shape, sign):
    test = shape.format(sign)
    ruleset = Ruleset.parse(
        f"FACT A\n  x: decimal\nFACT B\n  y: decimal\nVALUE Out: boolean\n"
        f'RULE "yes" IF {test} THEN Out = true\nRULE "no" IF NOT ({test}) THEN Out = false'
    )
    for x, y in pairs():
        sides = SHAPES[shape](Decimal(str(x)), Decimal(str(y)))
        expected = ORDERINGS[sign](*sides) if sides else None
        assert ruleset.run({"A": {"x": x}, "B": {"y": y}}).values.get("Out") == expected, (x, y)
