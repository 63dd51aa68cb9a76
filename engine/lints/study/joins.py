"""How a rule's condition connects its facts."""

from collections.abc import Iterator

from engine.language import program as p
from engine.language.types import FactType
from engine.lints.study.rules import Studied

KEY_NAMES = ("id", "key", "code", "number", "no")


def equalities(rule: Studied) -> Iterator[tuple[p.Read, p.Expression]]:
    """Each member that must equal something, with that something."""
    for test in rule.rule.tests:
        if isinstance(test, p.Compare) and test.operator is p.Operator.EQUAL and not test.negated:
            for own, other in ((test.left, test.right), (test.right, test.left)):
                if isinstance(own, p.Read):
                    yield own, other


def refers_to(member: str, other: FactType) -> bool:
    """By its name, as CustomerId does to Customer."""
    name, prefix = member.replace("_", "").casefold(), other.name.replace("_", "").casefold()
    return bool(prefix) and name.startswith(prefix) and name.removeprefix(prefix) in KEY_NAMES
