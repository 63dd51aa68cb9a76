"""What the facts of one kind look like: their slots, and the part of the network that they reach."""

from collections.abc import Sequence
from typing import Any

from engine.executor.memory import Fact, Field
from engine.facts.json_facts import JsonFact, JsonField, KeyPath, Keys
from engine.facts.objects import ObjectFact, ObjectField
from engine.language.program import NOW, TODAY
from engine.language.types import FactType, Kind, Member
from engine.translator.effects import among
from engine.translator.network import Network
from engine.translator.source import Source


class Layout:
    """For facts of the `named` types at once: only a Python object can have several.

    `storage` is their kind, except for a mapping that stands in for an object. Actions read slot 3 as `m3`.
    Conditions read it as `p3` where the two can differ.
    """

    def __init__(self, network: Network, named: Sequence[FactType], storage: Kind) -> None:
        self.network = network
        self.effects = effects = network.effects
        self.type = named[0]
        self.storage = storage
        program = network.program
        self.is_values = self.type is program.values
        self.is_reference = self.type.rows is not None
        self.hosted = effects.host_changes(self.type)
        lineage = {base for each in named for base in each.lineage}
        self.types = [*named, *[each for each in program.types.values() if each in lineage - set(named)]]
        self.nested = [each for each in program.types.values() if each.parent in lineage]
        self.members: dict[int, Member] = {}
        for owner in self.types:
            for member in owner.members.values():
                self.members.setdefault(effects.slot(owner, member), member)
        paths = {slot: self.key_of(member) for slot, member in self.members.items()}
        self.keys = Keys([*paths.values(), *map(self.key_of, self.nested)])
        self.flat = not self.nested and not any("." in path for path in paths.values())
        self.growing = {slot for slot in self.members if effects.grows_in_place(slot)}
        self.fields = {slot: self._field(slot, member) for slot, member in self.members.items()}
        clock = {effects.slot(self.type, member): member for member in (NOW, TODAY) if self.is_values}
        self.clock = {slot: member for slot, member in clock.items() if slot in effects.read}
        self.members |= self.clock
        # The members that have a slot. The others are read from the element or object each time.
        self.stored = [slot for slot, member in self.members.items() if self._is_stored(slot, member)]

        self.indexes = [index for index in network.indexes.all if index.type in lineage]
        self.patterns = [pattern for each in self.types for pattern in network.patterns.get(each, ())]
        self.watchers = [watcher for each in self.types for watcher in network.watchers.get(each, ())]
        self.retractable = not self.is_values and self.is_among(effects.retracted)
        self.has_children = any(each.parent and effects.may_retract(each.parent) for each in self.nested)
        self.has_methods = storage is Kind.CLASS and any(each.methods for each in self.types)
        # Whether nothing ever looks at these facts in working memory.
        self.is_unseen = not (self.indexes or self.patterns or self.hosted or network.mode.traced)
        self.fact_class = self._fact_class()
        self.methods: dict[str, Source] = {}

    def is_among(self, types: set[FactType]) -> bool:
        return self.hosted or not types.isdisjoint(self.types)

    def is_assigned(self, slot: int) -> bool:
        return self.hosted or among(self.effects.assigned, slot, self.types)

    def key_of(self, declared: Member | FactType) -> str:
        by_path = self.type.kind is Kind.JSON and not self.is_reference
        return declared.path if declared.path and by_path else declared.name

    def path_to(self, nested: FactType) -> KeyPath:
        return KeyPath(self.key_of(nested), self.keys)

    def attributes_of(self, slot: int) -> list[str]:
        """The slots that a member has: the current value, then the published one if that is apart."""
        if slot not in self.stored:
            return []
        published = self.effects.attribute(slot, published=not self.members[slot].side_effects)
        return list(dict.fromkeys([f"m{slot}", published]))

    def _is_stored(self, slot: int, member: Member) -> bool:
        if self.storage is Kind.JSON:
            return True
        needed = self.storage is Kind.XML or among(self.effects.needed, slot, self.types)
        return needed and not member.side_effects

    def _field(self, slot: int, member: Member) -> Field:
        # A session's VALUEs arrive one by one, so it checks them when it fires.
        due = not (self.is_values and self.hosted) and not self.is_reference
        required = due and self.effects.is_required(self.types, slot, member)
        if self.storage is Kind.JSON:
            return JsonField(member, self.key_of(member), self.keys, required=required)
        if self.storage is Kind.CLASS:
            return ObjectField(member, required=required)
        # Loading lxml would slow the start of every run on JSON.
        from engine.facts.xml_facts import XmlField

        return XmlField(member, self.network.program, self.type, required=required)

    def _fact_class(self) -> Any:
        slots = [name for slot in self.members for name in self.attributes_of(slot)]
        slots += ["exact"] * (self.storage is Kind.JSON) + ["alive"] * self.retractable
        slots += ["parent", "position"] * (self.type.parent is not None)
        slots += ["children", "taken"] * self.has_children
        body = {"__slots__": slots, "layout": self, "type_name": self.type.name}
        base = {Kind.JSON: JsonFact, Kind.CLASS: ObjectFact}.get(self.storage, Fact)
        made = type("Fact", (base,), body)
        for slot in self.stored:
            if f"p{slot}" not in slots:
                setattr(made, f"p{slot}", getattr(made, f"m{slot}"))
        return made
