"""Why a value or a fact came to be: the firings and the input values behind it."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import islice
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import astuple, replace

from engine.analysis.checks import Check, calculation, check
from engine.analysis.history import History, Life, Write
from engine.analysis.scene import Bound, Scene
from engine.analysis.unfired import could_have_set
from engine.language.footprints import is_tie, ranged_types
from engine.language.program import Append, Assign, Constant, Create, Expression, Range, Read, operands
from engine.tracing.events import Appended, Asserted, Assigned, Facts
from engine.tracing.phrases import describe
from engine.translator.probe import Probe

FIRINGS_SHOWN = 25
FACTS_FOLLOWED = 20
WRITES_SHOWN = 50
RULES_SHOWN = 12


class Source(Struct, frozen=True):
    """A value, or with no `member` a fact, and the step that made it: 0 for the input."""

    fact: int
    member: str
    label: str
    value: str
    step: int


class Made(Source, frozen=True):
    """For a value that was worked out: the rule's `formula`, and the `working` with its values put in."""

    formula: str = ""
    working: str = ""


class Link(Struct, frozen=True):
    """One firing of the chain: what it made, why it matched, and what it used."""

    step: int
    rule: str
    facts: Facts
    made: list[Made]
    checks: list[Check]
    used: list[Source]


class Why(Struct, frozen=True):
    subject: Source
    # Latest first.
    chain: list[Link]
    inputs: list[Source]
    overwritten: list[Source]
    # How many earlier writes, and whether earlier firings, were left out.
    more_overwritten: int
    cut_short: bool
    # Rules that set this member, and did not fire for this fact.
    unfired: list[str]


def why(history: History, probe: Probe, fact: int, member: str = "", step: int | None = None) -> Why:
    """Explains a member as it was after a step, by default the last; or with no member, the fact itself."""
    life = history.lives[fact]
    end = history.end_of(history.steps if step is None else step)
    writes = [write for write in life.writes.get(member, []) if write.position < end]
    tracer = _Tracer(history, probe)
    subject = tracer.follow(life, member, writes[-1] if writes else None)
    chain = list(islice(tracer.links(), FIRINGS_SHOWN))
    given = dict.fromkeys(source for link in chain for source in link.used if not source.step)
    detailed = {source.fact for source in given if source.member}
    inputs = sorted((one for one in given if one.member or one.fact not in detailed), key=attrgetter("fact"))
    earlier = [write for write in reversed(writes[:-1]) if write.step or write.held is not None]
    overwritten = [tracer.source(life, member, write) for write in earlier[:WRITES_SHOWN]]
    unfired = could_have_set(history, life, member)[:RULES_SHOWN] if history.complete else []
    more = len(earlier) - len(overwritten)
    return Why(subject, chain, inputs, overwritten, more, bool(tracer.steps), unfired)


def why_fired(history: History, probe: Probe, step: int) -> Link:
    tracer = _Tracer(history, probe)
    tracer.needed[step] = []
    return tracer.link(step)


class _Tracer:
    """Walks back from the latest firing, so each is explained once for all that later ones needed of it."""

    def __init__(self, history: History, probe: Probe) -> None:
        self.history, self.probe = history, probe
        self.steps: list[int] = []
        self.needed: dict[int, list[tuple[Life, str, Write | None]]] = {}

    def source(self, life: Life, member: str, write: Write | None) -> Source:
        narrator = self.history.narrator
        if not member:
            return Source(life.number, "", narrator.fact(life.number), "", life.born)
        value = self.history.shown(life, member, write.value if write else None)
        step = write.step if write else life.born
        return Source(life.number, member, narrator.member(life.number, member), value, step)

    def follow(self, life: Life, member: str, write: Write | None) -> Source:
        source = self.source(life, member, write)
        if source.step:
            if source.step not in self.needed:
                heappush(self.steps, -source.step)
            needed = self.needed.setdefault(source.step, [])
            if not any(known is life and (name, made) == (member, write) for known, name, made in needed):
                needed.append((life, member, write))
        return source

    def links(self) -> Iterator[Link]:
        while self.steps:
            yield self.link(-heappop(self.steps))

    def link(self, step: int) -> Link:
        history = self.history
        firing = history.firings[step - 1]
        rule = history.rules[firing.rule]
        scene = Scene(
            history, self.probe, history.start_of(step), ranged_types(rule.tests), published=step - 1
        )
        bound = scene.bind(firing.facts)
        used = [
            self.follow(life, "", None) for life in map(history.lives.__getitem__, firing.facts) if life.born
        ]
        for test in rule.tests:
            used += self._reads(scene, test, bound)
        made: dict[Source, Made] = {}
        # The list grows as an action turns out to read what an earlier action of the block wrote.
        for life, member, write in self.needed[step]:
            position = write.position if write else life.presence[0].position
            values = list(self._computed(step, life, member, position))
            acting = Scene(history, self.probe, position, ranged_types(values))
            for value in values:
                used += self._reads(acting, value, acting.bind(firing.facts))
            source = self.source(life, member, write)
            made[source] = Made(*astuple(source))
            if member and values and not isinstance(values[-1], Constant):
                hidden = history.mask.covers(life.type.name if life.number else "", member)
                working = "" if hidden else calculation(acting, values[-1], acting.bind(firing.facts))
                made[source] = replace(made[source], formula=describe(values[-1]), working=working)
        tests = [test for test in rule.tests if not is_tie(test) and not isinstance(test, Constant)]
        return Link(
            step,
            rule.name,
            firing.facts,
            list(made.values()),
            [check(scene, test, bound) for test in tests],
            [one for one in dict.fromkeys(used) if one not in made],
        )

    def _computed(self, step: int, life: Life, member: str, position: int) -> Iterator[Expression]:
        """The expressions of the action that caused the event at the position."""
        history = self.history
        actions = history.rules[history.firings[step - 1].rule].actions
        block = history.events[history.start_of(step) : position + 1]
        if isinstance(block[-1], Assigned | Appended):
            assignments = [action for action in actions if isinstance(action, Assign | Append)]
            action = assignments[sum(isinstance(event, Assigned | Appended) for event in block) - 1]
            yield from (action.target, action.value) if isinstance(action, Append) else (action.value,)
        elif position == life.presence[0].position:
            creations = [
                action for action in actions if isinstance(action, Create) and action.type is life.type
            ]
            born = [history.lives[event.fact] for event in block if isinstance(event, Asserted)]
            place = len({other.number for other in born if other.type is life.type and other.born == step})
            for creation in creations[place - 1 : place]:
                yield from (value for target, value in creation.members if member in ("", target.name))

    def _reads(self, scene: Scene, node: Expression, bound: Bound) -> Iterator[Source]:
        if isinstance(node, Read):
            life = self.history.lives[bound[node.variable.number].number]
            yield self.follow(life, node.member.name, scene.write(life, node.member.name))
        elif isinstance(node, Range):
            for inner in islice(scene.selected(node, bound), FACTS_FOLLOWED):
                yield self.follow(self.history.lives[inner[node.variable.number].number], "", None)
                for operand in operands(node):
                    yield from self._reads(scene, operand, inner)
        else:
            for operand in operands(node):
                yield from self._reads(scene, operand, bound)
