"""Which types can be one and the same fact."""

from collections import defaultdict

from engine.language import program as p
from engine.language.types import FactType


class Kinship:
    def __init__(self, program: p.Program) -> None:
        types = [program.values, *program.types.values()]
        # The types that share a subtype with each one, itself included.
        self.overlapping: defaultdict[FactType, set[FactType]] = defaultdict(set)
        for each in types:
            for base in each.lineage:
                self.overlapping[base] |= each.lineage
        # One type stands for all that inheritance connects.
        self.families: dict[FactType, FactType] = {}
        for head in types:
            waiting = [head]
            while waiting:
                if (each := waiting.pop()) not in self.families:
                    self.families[each] = head
                    waiting += self.overlapping[each]
