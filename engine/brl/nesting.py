"""Microsoft's engine pairs each node of one selector with each node of another, related or not.

An import keeps that meaning. This finds where nesting the types would pair only the related nodes.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, takewhile

from msgspec import Struct

from engine.brl.naming import declarable, free_name
from engine.brl.xpaths import step_names, steps_of
from engine.language import model as m
from engine.language.bindings import all_bindings
from engine.language.printer import print_declaration
from engine.language.sharing import SHARED


class Offer(Struct):
    """`facts` are bare headings: of a new type, or with the new place of one."""

    types: list[str]
    holder: str
    rules: list[str]
    facts: list[m.Fact]

    @property
    def warning(self) -> str:
        *others, last = self.types
        more = f" and {len(self.rules) - 1} more" if len(self.rules) > 1 else ""
        return (
            f"The rule “{self.rules[0]}”{more} combine{'' if more else 's'} every {', '.join(others)} with "
            f"every {last}, related or not, as Microsoft's engine does. "
            f"That matters when a run has more than one {self.holder}."
        )

    @property
    def headings(self) -> list[str]:
        return list(map(print_declaration, self.facts))


def offers_in(declarations: Sequence[m.Declaration]) -> list[Offer]:
    facts = {node.name: node for node in declarations if isinstance(node, m.Fact)}
    places = {name: steps for name in facts if (steps := _place(name, facts))}
    crossed: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for rule in (node for node in declarations if isinstance(node, m.Rule)):
        bound = {each.type.name for each in all_bindings(rule, facts)}
        for pair in combinations(
            sorted(bound & places.keys(), key=lambda name: (len(places[name]), name)), 2
        ):
            crossed[pair].append(rule.name)
    taken = {node.name for node in declarations if isinstance(node, SHARED)}
    by_holder: dict[str, Offer] = {}
    for offer in filter(None, (_offer(pair, rules, facts, places, taken) for pair, rules in crossed.items())):
        kept = by_holder.setdefault(offer.holder, offer)
        kept.types = list(dict.fromkeys(kept.types + offer.types))
        kept.rules = list(dict.fromkeys(kept.rules + offer.rules))
        kept.facts = list({each.name: each for each in kept.facts + offer.facts}.values())
    return list(by_holder.values())


def _offer(
    pair: tuple[str, str],
    rules: list[str],
    facts: dict[str, m.Fact],
    places: dict[str, list[str]],
    taken: set[str],
) -> Offer | None:
    first, second = (places[name] for name in pair)
    common = [
        one for one, _ in takewhile(lambda steps: steps[0] == steps[1], zip(first, second, strict=False))
    ]
    if len(common) < 2 or first == second or not step_names(common[-1]):
        return None
    holder = next((name for name in (*pair, *places) if places[name] == common), None)
    changed = []
    if holder is None:
        holder = free_name(taken, declarable(step_names(common[-1])[0]))
        changed.append(m.Fact(holder, "XML", path=m.Text("/".join(common))))
    # The outermost type under the holder moves, and takes those nested in it along.
    for line in (list(_lineage(name, facts)) for name in pair):
        if all(each.name != holder for each in line):
            top = [each for each in line if len(places[each.name]) > len(common)][-1]
            path = m.Text("/".join(places[top.name][len(common) :]))
            changed.append(m.Fact(top.name, parent=m.Name(holder), path=path))
    return Offer(list(pair), holder, rules, changed) if changed else None


def _lineage(name: str, facts: dict[str, m.Fact]) -> Iterator[m.Fact]:
    """The type, then those that it lies in."""
    seen = set()
    while name in facts and name not in seen:
        seen.add(name)
        yield facts[name]
        name = parent.name if (parent := facts[name].parent) else ""


def _place(name: str, facts: dict[str, m.Fact]) -> list[str]:
    """The steps from the document to the type's elements, where there is one way down."""
    line = list(_lineage(name, facts))
    if line[-1].kind != "XML" or not all(each.path for each in line):
        return []
    path = "/".join([each.path.value for each in reversed(line) if each.path])
    steps = steps_of(path)
    return steps if not steps[0] and all(steps[1:]) and "|" not in path else []
