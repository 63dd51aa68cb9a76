"""The tracking interceptor: what a run tells whoever watches it."""

from collections.abc import Mapping, Sequence
from typing import Literal, Protocol

from engine.language.program import Expression, Rule

type Activity = Literal["assert", "update", "retract"]


class FactView(Protocol):
    """A live fact. Copy what you want to keep, since rules go on changing it."""

    @property
    def number(self) -> int:
        """From 1, in the order of first assertion."""

    @property
    def type_name(self) -> str: ...

    @property
    def parent(self) -> FactView | None: ...

    @property
    def position(self) -> int | None:
        """Of a nested fact among its like, from 1."""

    def members(self) -> dict[str, object]:
        """The declared members as they are now. On a Python object, calls no property."""


class Interceptor:
    """Subclass it and override what you need.

    Values arrive as the engine holds them: int, Decimal, str, bool, date, datetime, tuple, None or a fact.
    """

    # False spares the run its eager matching, and leaves out the two events that need it:
    # `condition_evaluated` and `agenda_changed`.
    watches_matching = True

    def values_given(self, values: Mapping[str, object]) -> None:
        """The VALUEs with their defaults, once, before the first firing."""

    def fact_activity(self, activity: Activity, fact: FactView, members: Sequence[str]) -> None:
        """`members` names what `Update(f.M, …)` published, and is otherwise empty."""

    def condition_evaluated(
        self,
        rule: Rule,
        test: Expression,
        facts: Sequence[FactView],
        left: object,
        right: object,
        result: bool | None,
    ) -> None:
        """`facts` are those that the test mentions; a `result` of None is unknown.

        A test that is no comparison, such as EXISTS or a boolean member, has its value as `left`.
        """

    def agenda_changed(self, added: bool, rule: Rule, facts: Sequence[FactView]) -> None:
        """A match joined the agenda, or left it unfired."""

    def rule_fired(self, rule: Rule, facts: Sequence[FactView]) -> None:
        """Comes before the events of the rule's actions."""

    def assigned(self, fact: FactView | None, member: str, old: object, new: object) -> None:
        """`fact` is None for a VALUE."""

    def appended(self, fact: FactView | None, member: str, items: Sequence[object]) -> None:
        """A list grew by its last item. `items` is live; override this to spare the copies."""
        self.assigned(fact, member, tuple(items[:-1]), tuple(items))

    def action_called(self, name: str, arguments: Sequence[object]) -> None:
        """An ACTION, before the host performs it."""

    def function_returned(self, name: str, arguments: Sequence[object], result: object) -> None:
        """A FUNCTION, with the arguments that the host was given."""
