"""What a ruleset wants as input and gives as output, for forms and spreadsheets to follow."""

from engine.facts.xml_paths import split_path
from engine.language import program as p
from engine.language.types import FactType, Kind, Member
from engine.language.vocabulary import Vocabulary
from engine.translator.effects import Effects, among


class Needs:
    """From a Vocabulary, which has no rules, it knows only what is declared."""

    def __init__(self, declared: p.Program | Vocabulary) -> None:
        self._effects = Effects(declared) if isinstance(declared, p.Program) else None
        self.values, self.functions, self.namespaces = (
            declared.values,
            declared.functions,
            declared.namespaces,
        )
        # Reference data comes with the rules.
        self.types = {name: each for name, each in declared.types.items() if each.rows is None}
        self._bases = {base for each in self.types.values() for base in each.bases}

    def inside(self, parent: FactType | None) -> list[FactType]:
        holders = parent.lineage if parent else {None}
        return [each for each in self.types.values() if each.parent in holders]

    def is_created(self, fact_type: FactType) -> bool:
        return bool(self._effects and fact_type in self._effects.created)

    def is_expected(self, fact_type: FactType) -> bool:
        """Whether a usual input has one: not if rules assert it, or if it is there to be extended."""
        return fact_type not in self._bases and not self.is_created(fact_type)

    def may_retract(self, fact_type: FactType) -> bool:
        return bool(self._effects and self._effects.may_retract(fact_type))

    def is_required(self, owner: FactType, member: Member) -> bool:
        """Not of a member whose XPath computes it or finds it elsewhere, since nobody could fill that in."""
        if owner.kind is Kind.XML and member.path not in (None, "."):
            head, _ = split_path(str(member.path).removesuffix("/text()"), self.namespaces)
            if head:
                return False
        effects = self._effects
        return bool(effects and effects.is_required(owner.lineage, effects.slot(owner, member), member))

    def is_output(self, owner: FactType, member: Member) -> bool:
        effects = self._effects
        return bool(effects and among(effects.assigned, effects.slot(owner, member), owner.lineage))

    @property
    def reads_clock(self) -> bool:
        effects = self._effects
        return not effects or any(
            effects.slot(self.values, each) in effects.read for each in (p.NOW, p.TODAY)
        )
