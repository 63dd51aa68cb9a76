"""What checked rules and expressions look at."""

from collections.abc import Iterable, Iterator

from engine.language import program as p
from engine.language.types import FactType

# A member of a type or, with "", the coming and going of its facts.
type Channel = tuple[FactType, str]


def channel_of(read: p.Read) -> Channel:
    return read.variable.type, read.member.name


def label(channel: Channel) -> str:
    return ".".join(filter(None, (channel[0].name, channel[1])))


def channels_in(roots: Iterable[p.Expression]) -> Iterator[Channel]:
    for node in p.walk(*roots):
        if isinstance(node, p.Read):
            yield channel_of(node)
        elif isinstance(node, p.Range):
            yield node.variable.type, ""


def members_read(roots: Iterable[p.Expression]) -> set[Channel]:
    return {channel for channel in channels_in(roots) if channel[1]}


def ranged_types(roots: Iterable[p.Expression]) -> set[FactType]:
    return {kind for kind, member in channels_in(roots) if not member}


def computed_in(rule: p.Rule) -> list[p.Expression]:
    """What its actions evaluate."""
    return [value for action in rule.actions for value in p.computed_by(action)]


def expressions_of(rule: p.Rule) -> list[p.Expression]:
    return [*rule.tests, *computed_in(rule)]


def is_tie(test: p.Expression) -> bool:
    """A test that the checker added to keep nested facts with their parent."""
    return isinstance(test, p.Compare) and not test.text
