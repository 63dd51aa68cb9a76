"""Spares the exact decimal of a given float, which costs more to make than most tests cost to run.

A *rough* member keeps its float. A table searches its ranges with it, and a ratio or product is compared
in floats unless the two sides come close. Any other use makes the decimal on the spot.
"""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from engine.language import program as p
from engine.language.types import Kind, Scalar
from engine.translator.effects import Effects
from engine.translator.plans import RulePlan
from engine.translator.terms import leaves

# Only floats between these sizes are kept. A few products and quotients of them stay far within the margin.
SMALLEST, LARGEST = 1e-50, 1e50
MARGIN = 1e-12

ORDERINGS = {p.Operator.LESS: "<", p.Operator.AT_MOST: "<", p.Operator.GREATER: ">", p.Operator.AT_LEAST: ">"}


def factors_of(side: p.Expression) -> tuple[p.Expression, ...]:
    is_product = isinstance(side, p.Arithmetic) and side.operator in "*/"
    return tuple(p.operands(side)) if is_product else (side,)


def estimated_reads(node: p.Expression) -> list[p.Read]:
    """The members in a comparison like `a / b < 0.3`; nothing for any other test."""
    if not isinstance(node, p.Compare) or node.negated or node.operator not in ORDERINGS:
        return []
    factors = [*factors_of(node.left), *factors_of(node.right)]
    reads = [each for each in factors if isinstance(each, p.Read) and each.type is Scalar.DECIMAL]
    usable = len(factors) > 2 and all(each in reads or _is_moderate(each) for each in factors)
    return reads if usable else []


def _is_moderate(node: p.Expression) -> bool:
    value = node.value if isinstance(node, p.Constant) else None
    return isinstance(value, int | Decimal) and SMALLEST < float(value) < LARGEST


def rough_slots(plans: Sequence[RulePlan], effects: Effects) -> set[int]:
    """The members of JSON facts that are never assigned, and whose every use can do with a float."""
    reads: list[p.Read] = []
    for plan in plans:
        reads += plan.driver.constraints.float_safe if plan.driver.direct else ()
        tabled = [test for pattern in plan.patterns.values() for test in pattern.constraints.answered]
        others = [leaf for test in plan.tests if test not in tabled for leaf in leaves(test.node)]
        reads += [read for leaf in others for read in estimated_reads(leaf)]
    in_json = [read for read in reads if read.variable.type.kind is Kind.JSON]
    uses = Counter(effects.slot(read.variable.type, read.member) for read in in_json)
    mentions, assigned = effects.mentions, effects.assigned
    return {slot for slot, times in uses.items() if times == mentions[slot] and slot not in assigned}
