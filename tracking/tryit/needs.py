"""What a draft's rules want as input, so that the form asks for that first."""

from contextlib import suppress

from composer.models import Ruleset
from composer.services import compiled
from engine.errors import RulesError
from engine.language import program as p
from engine.language.checker import check
from engine.language.types import FactType, Member
from engine.language.vocabulary import Vocabulary
from engine.translator.effects import Effects, among

# Reading more rules than this for every change of the form would make it sluggish.
MOST_RULES_READ = 300


class Needs:
    """Where the rules are many or have mistakes, it knows only what is declared."""

    def __init__(self, ruleset: Ruleset) -> None:
        self._effects: Effects | None = None
        if 0 < ruleset.rules.count() <= MOST_RULES_READ:
            with suppress(RulesError):
                self._effects = Effects(check(compiled.draft_model(ruleset)))
        declared = (
            self._effects.program if self._effects else Vocabulary(compiled.vocabulary(ruleset).declarations)
        )
        self.types, self.values = declared.types, declared.values
        self.functions, self.namespaces = declared.functions, declared.namespaces
        self._bases = {base for each in self.types.values() for base in each.bases}

    def inside(self, parent: FactType | None) -> list[FactType]:
        holders = parent.lineage if parent else {None}
        return [each for each in self.types.values() if each.parent in holders and each.rows is None]

    def is_expected(self, fact_type: FactType) -> bool:
        """Whether a usual input has one: not if rules assert it, or if it is there to be extended."""
        return fact_type not in self._bases and not (self._effects and fact_type in self._effects.created)

    def is_required(self, owner: FactType, member: Member) -> bool:
        effects = self._effects
        return bool(effects and effects.is_required(owner.lineage, effects.slot(owner, member), member))

    def is_output(self, owner: FactType, member: Member) -> bool:
        effects = self._effects
        return bool(effects and among(effects.assigned, effects.slot(owner, member), owner.lineage))

    @property
    def reads_clock(self) -> bool:
        effects = self._effects
        return not effects or any(
            effects.slot(self.values, clock) in effects.read for clock in (p.NOW, p.TODAY)
        )
