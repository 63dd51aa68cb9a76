"""Finds the types that a rule binds by naming them."""

from collections import Counter
from collections.abc import Container
from itertools import pairwise

from engine.language import model as m
from engine.language.printer import print_expression
from engine.language.problems import Refusal, refuse


class Mentions:
    """Each place where a rule names a fact type as a fact of its own, in the order of the text."""

    def __init__(self, rule: m.Rule, types: Container[str]) -> None:
        self._types = types
        self._found: list[m.Name] = []
        # Each OR, with the positions in `_found` at which its branches start and the last one ends.
        self._forks: list[tuple[m.Logic, list[int]]] = []
        listed = frozenset([binding.name for binding in rule.bindings])
        for binding in rule.bindings:
            if binding.parent:
                self._visit(binding.parent, listed)
        self._visit(rule.condition, listed)
        for action in rule.actions:
            self._visit(action, listed)

    def bindings(self) -> list[m.Binding]:
        first: dict[str, m.Binding] = {}
        for name in self._found:
            if name.name not in first:
                first[name.name] = m.Binding(name, start=name.start, end=name.end)
        return list(first.values())

    def lopsided(self) -> list[Refusal]:
        """For each type that only some branches of an OR name, and nothing else."""
        if not self._forks:
            return []
        names = [name.name for name in self._found]
        total = Counter(names)
        refusals = []
        for fork, bounds in self._forks:
            branches = [set(names[start:end]) for start, end in pairwise(bounds)]
            for name, count in Counter(names[bounds[0] : bounds[-1]]).items():
                if count == total[name] and not all(name in branch for branch in branches):
                    total[name] = 0
                    branch = next(
                        each for each, named in zip(fork.operands, branches, strict=True) if name in named
                    )
                    refusals.append(_lopsided(name, branch))
        return refusals

    def _note(self, name: str, start: int, hidden: frozenset[str]) -> None:
        if name in self._types and name not in hidden:
            self._found.append(m.Name(name, start=start, end=start + len(name)))

    def _visit(self, node: m.Node, hidden: frozenset[str]) -> None:
        parts: tuple[m.Node | None, ...]
        match node:
            case m.Access():
                return self._note(node.owner, node.start, hidden)
            case m.Number() | m.Text() | m.Control("RetractByType"):
                return None
            case m.Comparison():
                parts = node.left, node.right
            case m.Name():
                return self._note(node.name, node.start, hidden)
            case m.Logic("OR"):
                bounds = [len(self._found)]
                for operand in node.operands:
                    self._visit(operand, hidden)
                    bounds.append(len(self._found))
                return self._forks.append((node, bounds))
            case m.Aggregate():
                inner = hidden | {node.binding.name}
                for each, names in ((node.value, inner), (node.binding.parent, hidden), (node.where, inner)):
                    if each:
                        self._visit(each, names)
                return None
            case m.Create():
                parts = *node.arguments, node.parent
            case m.Call():
                self._note(node.owner or "", node.start, hidden)
                parts = node.arguments
            case _:
                parts = tuple(m.children(node))
        for part in parts:
            if part:
                self._visit(part, hidden)
        return None


def all_bindings(rule: m.Rule, types: Container[str]) -> list[m.Binding]:
    """Those under FOR, then those that it only names."""
    return [*rule.bindings, *Mentions(rule, types).bindings()]


def _lopsided(name: str, branch: m.Expression) -> Refusal:
    message = (
        f"Only some branches of this OR name {name}, so with no {name} the others would not count either. "
        f"Write EXISTS({name} WHERE …), or list {name} under FOR to require one."
    )
    return refuse(branch, message, f"EXISTS({name} WHERE {print_expression(branch)})", "lopsided-or")
