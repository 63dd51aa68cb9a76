"""Hands each comment of a declaration to the part that it speaks of."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from engine.language import model as m


def tests_of(condition: m.Expression) -> Iterator[m.Expression]:
    """What is left of a condition without its groups."""
    group = condition.operand if isinstance(condition, m.Not) else condition
    if isinstance(group, m.Logic):
        for operand in group.operands:
            yield from tests_of(operand)
    else:
        yield condition


def _holders(declaration: m.Declaration) -> Sequence[m.Node]:
    match declaration:
        case m.Rule():
            return [*tests_of(declaration.condition), *declaration.actions]
        case m.Fact():
            return declaration.members
        case m.Const(value=m.List(items)):
            return items
    return ()


def attach_comments(declaration: m.Declaration, comments: list[re.Match[str]], start: int, end: int) -> None:
    """The declaration's code lies between `start` and `end`."""
    source = declaration.source
    holders = [declaration, *_holders(declaration)]
    starts = [start, *(holder.start for holder in holders[1:])]
    above: defaultdict[int, list[str]] = defaultdict(list)
    below = []
    for comment in comments:
        offset, text = comment.start(), comment[0].rstrip()
        index = max(0, bisect_right(starts, offset) - 1)
        if offset < start:
            above[0].append(text)
        elif source[source.rfind("\n", 0, offset) + 1 : offset].strip():
            if holders[index].beside:
                above[index].append(holders[index].beside)
            holders[index].beside = text
        elif offset >= end:
            below.append(text)
        elif offset < holders[index].end or index + 1 == len(holders):
            above[index].append(text)
        else:
            above[index + 1].append(text)
    for index, lines in above.items():
        holders[index].above = tuple(lines)
    declaration.below = tuple(below)
