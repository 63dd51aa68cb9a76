"""What the planner needs to know about one expression."""

from collections.abc import Iterator
from functools import cached_property

from engine.language import program as p
from engine.language.types import Scalar
from engine.translator.effects import Effects
from engine.translator.signs import signed_ranges

TRUE = p.Constant(True, Scalar.BOOLEAN)
FALSE = p.Constant(False, Scalar.BOOLEAN)


class Term:
    def __init__(self, node: p.Expression, effects: Effects) -> None:
        self.node = node
        self.effects = effects
        self.reads: list[p.Read] = []
        self.ranges: list[p.Range] = []
        self.calls = False
        for part in p.walk(node):
            if isinstance(part, p.Read):
                self.reads.append(part)
            elif isinstance(part, p.Range):
                self.ranges.append(part)
            elif isinstance(part, p.HostCall):
                self.calls = True
        self.variables = {variable.number: variable for variable in p.free_variables(node)}
        self.live = any(effects.is_live(read.variable.type, read.member) for read in self.reads)
        # Its value can change with no publication, so the moment at which it is tested matters.
        self.volatile = self.calls or self.live

    def slots_of(self, number: int) -> set[int]:
        slot = self.effects.slot
        return {slot(r.variable.type, r.member) for r in self.reads if r.variable.number == number}

    def reads_of(self, number: int, attribute: str) -> bool:
        mine = [read for read in self.reads if read.variable.number == number]
        return any(attribute_of(read, self.effects, published=True) == attribute for read in mine)

    def attributes(self, *, published: bool) -> set[str]:
        return {attribute_of(read, self.effects, published=published) for read in self.reads}

    def is_key_of(self, number: int) -> bool:
        """Whether facts can be filed under it: it depends on that one fact and nothing else."""
        return len(self.variables) == 1 and number in self.variables and not self.calls and not self.ranges

    def signature(self, *, published: bool = True) -> str:
        return signature(self.node, self.effects, published=published)

    @cached_property
    def sides(self) -> tuple[tuple[Term, Term], ...]:
        """An equality's two sides, both ways round; nothing for any other test."""
        match self.node:
            case p.Compare(p.Operator.EQUAL, left, right, False):
                pass
            case p.Read() as left:
                right = TRUE
            case p.Not(p.Read() as left):
                right = FALSE
            case _:
                return ()
        first, second = Term(left, self.effects), Term(right, self.effects)
        return (first, second), (second, first)

    @cached_property
    def _later_outcomes(self) -> set[bool]:
        """What a change of a member can make this test."""
        effects = self.effects
        owners = [(read.variable.type, read.member) for read in self.reads]
        if not any(effects.may_change(owner, effects.slot(owner, member)) for owner, member in owners):
            return set()
        match self.node:
            case p.Compare(p.Operator.EQUAL, p.Read() as read, p.Constant(value), negated) if (
                value is not None
            ):
                passing = {value}
            case p.Compare(p.Operator.IN, p.Read() as read, p.Constant(tuple() as listed), negated):
                passing = set(listed) - {None}
            case p.Compare(p.Operator.IS_NULL, p.Read() as read, _, negated):
                passing = {None}
            case p.Read() as read:
                passing, negated = {True}, False
            case p.Not(p.Read() as read):
                passing, negated = {False}, False
            case _:
                return {True, False}
        values = effects.later_values(read)
        if values is None:
            return {True, False}
        some_pass, some_fail = not values.isdisjoint(passing), not values <= passing
        return {
            outcome != negated for outcome, possible in ((True, some_pass), (False, some_fail)) if possible
        }

    @cached_property
    def can_fall(self) -> bool:
        """Whether this test, true for some facts, can later be untrue for them."""
        return False in self._later_outcomes or self._ranges_move(-1)

    @cached_property
    def can_rise(self) -> bool:
        return True in self._later_outcomes or self._ranges_move(1)

    def _ranges_move(self, direction: int) -> bool:
        return bool(self.ranges) and any(
            (sign != -direction and self.effects.may_insert(inner.variable.type))
            or (sign != direction and self.effects.may_retract(inner.variable.type))
            for inner, sign in signed_ranges(self.node)
        )


def leaves(node: p.Expression) -> Iterator[p.Expression]:
    """The tests under a condition's ANDs, ORs and NOTs."""
    if isinstance(node, p.Logic | p.Not):
        for operand in p.operands(node):
            yield from leaves(operand)
    else:
        yield node


def attribute_of(read: p.Read, effects: Effects, *, published: bool) -> str:
    return effects.attribute(effects.slot(read.variable.type, read.member), published=published)


def signature(root: p.Expression, effects: Effects, *, published: bool = True) -> str:
    """Equal for expressions that compute the same thing, whatever their facts are called."""
    order: dict[int, int] = {}
    parts: list[str] = []
    for node in p.walk(root):
        detail: object = None
        match node:
            case p.Variable():
                parts.append(f"v{order.setdefault(node.number, len(order))}")
                continue
            case p.Read():
                parts.append(attribute_of(node, effects, published=published))
                continue
            case p.Constant():
                detail = node.value
            case p.Ancestor():
                detail = node.levels
            case p.Arithmetic() | p.Logic():
                detail = node.operator
            case p.Compare():
                detail = node.operator, node.negated
            case p.Builtin():
                detail = id(node.function)
            case p.HostCall():
                detail = node.signature.name, node.target is None
            case p.Range():
                detail = node.function, node.variable.type, order.setdefault(node.variable.number, len(order))
        parts.append(repr((type(node).__name__, len(p.operands(node)), str(node.type), detail)))
    return " ".join(parts)
