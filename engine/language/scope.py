"""The facts that a part of a rule can name, and the ties that keep nested ones with their parents."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from engine.language import model as m
from engine.language import program as p
from engine.language.problems import Place, Refusal, refuse
from engine.language.types import FactType, ancestry

# A fact in scope and a number of levels above it.
type Anchor = tuple[p.Variable, int]


def fact_at(anchor: Anchor) -> p.Variable | p.Ancestor:
    variable, levels = anchor
    return p.Ancestor(variable, levels, ancestry(variable.type)[levels - 1]) if levels else variable


class Scope:
    def __init__(self) -> None:
        self.names: dict[str, p.Variable] = {}
        self._count = 0
        # Those whose place is settled, hidden ones too: a nested fact is tied only to these.
        self._placed: list[p.Variable] = []
        self._ties: dict[p.Variable, tuple[int, Anchor]] = {}
        self._lifted: set[p.Variable] = set()

    def add(self, name: str, fact_type: FactType) -> p.Variable:
        self._count += 1
        variable = self.names[name] = p.Variable(self._count, fact_type, name)
        return variable

    def tie_bindings(self, bindings: Sequence[m.Binding]) -> list[p.Expression]:
        """Outer types go first, so the order in which they are listed does not matter."""

        def turn(binding: m.Binding) -> tuple[int, bool]:
            return len(ancestry(self.names[binding.name].type)), binding.parent is None

        ties = []
        for binding in sorted(bindings, key=turn):
            ties += self._place(self.names[binding.name], binding, self.names, follows_lifted=False)
        return ties

    @contextmanager
    def ranging(self, binding: m.Binding, over: FactType) -> Iterator[tuple[p.Variable, list[p.Expression]]]:
        """The range's name hides an outer one while it lasts."""
        outer, placed = self.names, len(self._placed)
        self.names = dict(outer)
        try:
            variable = self.add(binding.name, over)
            yield variable, self._place(variable, binding, outer, follows_lifted=True)
        finally:
            self.names = outer
            del self._placed[placed:]

    def parent_for(
        self, nested: FactType, place: Place, named: m.Name | None
    ) -> p.Variable | p.Ancestor | None:
        """Where a new fact of a nested type goes."""
        if named:
            variable, levels = self._named_parent(nested, named, self.names)
            if levels > 1:
                raise refuse(
                    named, f"A new {nested} goes directly inside {nested.parent}, not {variable.type}."
                )
            return variable
        assert nested.parent
        anchor = self._anchor(nested, nested.parent, place, follows_lifted=True)
        return anchor and fact_at(anchor)

    def _place(
        self, variable: p.Variable, binding: m.Binding, names: dict[str, p.Variable], *, follows_lifted: bool
    ) -> list[p.Expression]:
        tie: tuple[int, Anchor] | None = None
        if binding.parent and binding.parent.name == m.ANY_PARENT:
            self._lifted.add(variable)
        elif binding.parent:
            parent, levels = self._named_parent(variable.type, binding.parent, names)
            tie = levels, (parent, 0)
        else:
            for levels, holder in enumerate(ancestry(variable.type), 1):
                if anchor := self._anchor(variable.type, holder, binding, follows_lifted=follows_lifted):
                    tie = levels, anchor
                    break
        self._placed.append(variable)
        if tie is None:
            return []
        self._ties[variable] = tie
        return [p.Compare(p.Operator.EQUAL, fact_at((variable, tie[0])), fact_at(tie[1]))]

    def _named_parent(
        self, nested: FactType, name: m.Name, names: dict[str, p.Variable]
    ) -> tuple[p.Variable, int]:
        parent, holders = names.get(name.name), ancestry(nested)
        if not holders:
            raise refuse(name, f"{nested} is not nested in another type, so it takes no IN.")
        if parent is None:
            raise refuse(name, f"No fact is called {name.name} here.")
        for levels, holder in enumerate(holders, 1):
            if holder in parent.type.lineage or parent.type in holder.lineage:
                return parent, levels
        raise refuse(name, f"{nested} lies in {holders[0]}, and {name.name} is of type {parent.type}.")

    def _anchor(
        self, nested: FactType, holder: FactType, place: Place, *, follows_lifted: bool
    ) -> Anchor | None:
        """The one fact of type `holder` that is in scope, or failing that holds a fact that is."""
        anchors = [
            (each, 0)
            for each in self.names.values()
            if holder in each.type.lineage and each.type is not nested
        ]
        if not anchors:
            shared = dict.fromkeys(
                self._root((each, levels))
                for each in self._placed
                for levels, above in enumerate(ancestry(each.type), 1)
                if holder in above.lineage
            )
            anchors = [(each, levels) for each, levels in shared if not (levels and each in self._lifted)]
            if not anchors and follows_lifted:
                anchors = list(shared)
        if len(anchors) > 1:
            raise _ambiguous(nested, holder, place, anchors)
        return anchors[0] if anchors else None

    def _root(self, anchor: Anchor) -> Anchor:
        """Anchors that the ties make one fact have the same root."""
        variable, levels = anchor
        for _ in self._placed:
            if variable not in self._ties or self._ties[variable][0] > levels:
                break
            climbed, (variable, above) = self._ties[variable]
            levels += above - climbed
        return variable, levels


def _ambiguous(nested: FactType, holder: FactType, place: Place, anchors: list[Anchor]) -> Refusal:
    names = [variable.name for variable, levels in anchors if not levels]
    advice = (
        " or ".join(f"IN {name}" for name in names[:2]) or f"IN and a {holder} that the rule lists under FOR"
    )
    message = f"More than one {holder} is in scope. Say which one holds this {nested}: write {advice}."
    return refuse(place, message, code="ambiguous-parent")
