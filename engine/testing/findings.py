"""What a run gave, looked up by place or written down as expectations."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from engine.analysis.decision import Decision, FinalFact
from engine.analysis.needs import Needs
from engine.facts.convert import plain
from engine.language.program import Program
from engine.testing.calls import call_text
from engine.testing.model import Expectations
from engine.testing.places import Place

# More than this could not be read or kept up by hand.
MOST_WRITTEN_DOWN = 300


class Findings:
    def __init__(self, program: Program, decision: Decision) -> None:
        self.program, self.decision = program, decision
        # The facts left in working memory, oldest first, under their own type and those that it extends.
        self.facts: dict[str, list[FinalFact]] = defaultdict(list)
        for fact in decision.facts:
            if not fact.gone:
                for base in program.types.get(fact.type_name, program.values).lineage:
                    self.facts[base.name].append(fact)

    def written_down(self, needs: Needs, table_of: dict[str, str]) -> Expectations:
        """A row goes by its table's name, since its number changes when a row is put above it."""
        decision = self.decision
        if decision.error:
            return Expectations(error=str(decision.error))
        fired = dict.fromkeys(table_of.get(name, name) for name in decision.fired)
        calls = decision.calls
        return Expectations(
            values={
                str(place): plain(value) for place, value in islice(self._outputs(needs), MOST_WRITTEN_DOWN)
            },
            fired=list(fired)[:MOST_WRITTEN_DOWN],
            calls=list(map(call_text, calls)) if len(calls) <= MOST_WRITTEN_DOWN else None,
        )

    def _outputs(self, needs: Needs) -> Iterator[tuple[Place, object]]:
        thinned = {fact.type_name for fact in self.decision.facts if fact.gone}
        for owner in (needs.values, *needs.types.values()):
            facts = self.facts[owner.name]
            if owner.name and (needs.is_created(owner) or needs.may_retract(owner)):
                yield Place(owner.name, ""), len(facts)
            assigned = [name for name, member in owner.members.items() if needs.is_output(owner, member)]
            for position, fact in enumerate(facts, 1):
                # Where some were retracted, only their members tell which are left.
                names = owner.members if fact.made or owner.name in thinned else assigned
                for name in names if fact.type_name == owner.name else ():
                    yield Place(owner.name, name, position if len(facts) > 1 else None), fact.members[name]
