"""What a ruleset reads and what it can change. Code is generated only for what can happen."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from engine.language import program as p
from engine.language.types import FactType, Kind, Member, subtypes_among

type ByMember = defaultdict[int, set[FactType]]


class Effects:
    """With `hosted`, a session's host may also change anything.

    A member is known by its slot: a number that a type shares with its subtypes.
    """

    def __init__(self, program: p.Program, hosted: bool = False) -> None:
        self.program = program
        self.hosted = hosted
        self.retractable = [each for each in program.types.values() if each.rows is None]
        self._slots: dict[object, int] = {}
        subtypes = subtypes_among(program.types.values()) | {program.values: [program.values]}
        self._subtypes = {base: set(found) for base, found in subtypes.items()}
        for declared in program.types.values():
            # Numbered now, so that threads which meet a new class of object later only look slots up.
            for member in declared.members.values():
                self.slot(declared, member)
        self.tested: ByMember = defaultdict(set)
        self.read: ByMember = defaultdict(set)
        # Read, copied or appended to.
        self.needed: ByMember = defaultdict(set)
        self.mentions: Counter[int] = Counter()
        self.appended: ByMember = defaultdict(set)
        self.assigned: ByMember = defaultdict(set)
        self.published: ByMember = defaultdict(set)
        self._outputs: ByMember = defaultdict(set)
        self._constants: dict[int, set[object] | None] = {}
        self._copies: list[tuple[FactType, Member, p.Read]] = []
        self.created: set[FactType] = set()
        self.updated: set[FactType] = set()
        self.reasserted: set[FactType] = set()
        self.retracted: set[FactType] = set()
        self.asks_position = False
        for rule in program.rules:
            self._note_rule(rule)
        self._note_copied_reads()
        self.retracted = self.with_nested(self.retracted)
        self.reasserted = self.with_nested(self.reasserted)

    def slot(self, owner: FactType, member: Member) -> int:
        # One object can be an instance of unrelated classes whose members only share a name.
        binding = (member.path, member.type, member.side_effects) if owner.kind is Kind.CLASS else None
        return self._slots.setdefault((member.name, binding), len(self._slots))

    def attribute(self, slot: int, *, published: bool) -> str:
        """Conditions and actions need two attributes only for a member that is both tested and assigned."""
        apart = published and slot in self.tested and (self.hosted or slot in self.assigned)
        return f"p{slot}" if apart else f"m{slot}"

    def overlaps(self, owner: FactType, others: Iterable[FactType]) -> bool:
        """Whether a fact of `owner` can also be one of `others`."""
        return any(
            owner.kind is other.kind is Kind.CLASS
            or not self._subtypes[owner].isdisjoint(self._subtypes[other])
            for other in others
        )

    def has_one_layout(self, owner: FactType) -> bool:
        return owner.kind is Kind.JSON and len(self._subtypes[owner]) == 1

    def is_live(self, owner: FactType, member: Member) -> bool:
        """Whether some fact of the type has this member as SIDE EFFECTS."""
        if member.side_effects or owner.kind is Kind.CLASS:
            return member.side_effects
        return any(sub.members.get(member.name, member).side_effects for sub in self._subtypes[owner])

    def is_required(self, types: Collection[FactType], slot: int, member: Member) -> bool:
        if member.optional or member.default is not None:
            return False
        return among(self.read, slot, types) and not among(self._outputs, slot, types)

    def host_changes(self, owner: FactType) -> bool:
        return self.hosted and owner.rows is None

    def may_publish(self, owner: FactType, slot: int) -> bool:
        return self.may_update(owner) or self.overlaps(owner, self.published.get(slot, ()))

    def may_assign(self, owner: FactType, slot: int) -> bool:
        return self.host_changes(owner) or self.overlaps(owner, self.assigned.get(slot, ()))

    def may_change(self, owner: FactType, slot: int) -> bool:
        """Whether conditions can come to see another value. XML and objects are read again when published."""
        return self.may_publish(owner, slot) and (owner.kind is not Kind.JSON or self.may_assign(owner, slot))

    def may_update(self, owner: FactType) -> bool:
        return self.may_reassert(owner) or self.overlaps(owner, self.updated)

    def may_reassert(self, owner: FactType) -> bool:
        return self.host_changes(owner) or self.overlaps(owner, self.reasserted)

    def may_insert(self, owner: FactType) -> bool:
        if owner is self.program.values:
            return False
        return self.overlaps(owner, self.created) or (self.may_reassert(owner) and self.may_retract(owner))

    def may_retract(self, owner: FactType) -> bool:
        return owner is not self.program.values and (
            self.host_changes(owner) or self.overlaps(owner, self.retracted)
        )

    def stays(self, owner: FactType, reads: Iterable[p.Read]) -> bool:
        """Whether a fact that was filed by these members stays where it is."""
        slots = {self.slot(owner, read.member) for read in reads}
        moves = any(self.may_assign(owner, slot) or self.may_change(owner, slot) for slot in slots)
        return not moves and not self.may_retract(owner)

    def is_fixed(self, owner: FactType, reads: Iterable[p.Read]) -> bool:
        return self.stays(owner, reads) and not self.may_insert(owner)

    def grows_in_place(self, slot: int) -> bool:
        """Whether the member can hold a list instead of a tuple, so that Append need not copy it."""
        return slot in self.appended and slot not in self.tested

    def later_values(self, read: p.Read) -> set[object] | None:
        """All that a member can become, where rules assign it nothing but constants."""
        owner = read.variable.type
        if self.hosted or owner.kind is not Kind.JSON:
            return None
        return self._constants.get(self.slot(owner, read.member), set())

    def publishes_on_assignment(self, owner: FactType) -> bool:
        return owner is self.program.values or not self.program.explicit_chaining

    def _note(self, table: ByMember, read: p.Read) -> None:
        table[self.slot(read.variable.type, read.member)].add(read.variable.type)

    def _note_rule(self, rule: p.Rule) -> None:
        for action in rule.actions:
            # Disabling a rule must not turn its outputs into required inputs.
            if isinstance(action, p.Assign | p.Append):
                self._note(self._outputs, action.target)
        if not rule.enabled:
            return
        self._note_reads(rule.tests, self.tested, self.read, self.needed)
        for action in rule.actions:
            self._note_action(action)

    def _note_action(self, action: p.Action) -> None:
        computed = list(p.computed_by(action))
        self._note_reads(
            [*computed, action.target] if isinstance(action, p.Append) else computed, self.needed
        )
        match action:
            case p.Assign(target) | p.Append(target):
                self._note(self.assigned, target)
                self._note_value(action)
                if isinstance(action, p.Append):
                    self._note(self.appended, target)
                if self.publishes_on_assignment(target.variable.type):
                    self._note(self.published, target)
            case p.Create():
                self.created.add(action.type)
                for member, value in action.members:
                    if member.name in action.copied and isinstance(value, p.Read):
                        self._copies.append((action.type, member, value))
                        computed.remove(value)
            case p.Update(variable, ()):
                self.updated.add(variable.type)
            case p.Update(variable, members):
                for member in members:
                    self._note(self.published, p.Read(variable, member))
            case p.Reassert(variable):
                self.reasserted.add(variable.type)
            case p.Retract(variable):
                self.retracted.add(variable.type)
            case p.RetractAll(target):
                self.retracted.update([target] if target else self.retractable)
        self._note_reads(computed, self.read)

    def _note_value(self, action: p.Assign | p.Append) -> None:
        slot = self.slot(action.target.variable.type, action.target.member)
        known = self._constants.setdefault(slot, set())
        if known is not None and isinstance(action, p.Assign) and isinstance(action.value, p.Constant):
            known.add(action.value.value)
        else:
            self._constants[slot] = None

    def _note_reads(self, roots: Iterable[p.Expression], *tables: ByMember) -> None:
        for node in p.walk(*roots):
            if isinstance(node, p.Read):
                self.mentions[slot := self.slot(node.variable.type, node.member)] += 1
                for table in tables:
                    table[slot].add(node.variable.type)
            elif isinstance(node, p.Position):
                self.asks_position = True

    def _note_copied_reads(self) -> None:
        """A member that `Assert new T(f)` copies counts as read once its copy is."""
        waiting = self._copies
        while used := [c for c in waiting if among(self.read, self.slot(c[0], c[1]), c[0].lineage)]:
            for _, _, source in used:
                self._note(self.read, source)
            waiting = [copy for copy in waiting if copy not in used]

    def with_nested(self, types: set[FactType]) -> set[FactType]:
        declared = self.program.types.values()
        while more := [t for t in declared if t not in types and t.parent and self.overlaps(t.parent, types)]:
            types = types.union(more)
        return types


def among(table: ByMember, slot: int, types: Collection[FactType]) -> bool:
    return slot in table and not table[slot].isdisjoint(types)
