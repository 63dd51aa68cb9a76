"""What is still known of the facts once a rule has fired."""

from typing import TYPE_CHECKING

from engine.language import program as p
from engine.language.footprints import Channel, channel_of, channels_in
from engine.language.types import Scalar
from engine.lints.study.rules import Studied
from engine.regions import values as v
from engine.regions.space import Dimension, Region

if TYPE_CHECKING:
    from engine.lints.study.survey import Survey


def values_of(constant: object, of: object) -> v.Values:
    if constant is None:
        return v.NULL
    return v.only(constant, of) if isinstance(of, Scalar) else v.PRESENT


class Aftermath:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._channels: dict[Dimension, list[Channel]] = {}
        self._regions: dict[tuple[Studied, bool], Region] = {}

    def channels(self, dimension: Dimension) -> list[Channel]:
        """What its value depends on."""
        if dimension not in self._channels:
            self._channels[dimension] = list(channels_in(filter(None, (dimension.node, dimension.other))))
        return self._channels[dimension]

    def region(self, rule: Studied, *, as_published: bool = True) -> Region:
        """As conditions see it, or else as it would be had the rule published all that it assigns."""
        if (rule, as_published) not in self._regions:
            self._regions[rule, as_published] = self._after(rule, as_published)
        return self._regions[rule, as_published]

    def _after(self, rule: Studied, as_published: bool) -> Region:
        survey = self._survey
        hides = as_published and survey.program.explicit_chaining
        writes = [
            each
            for each in rule.writes
            if not hides or not each.target.variable.number or rule.publishes(each.target)
        ]
        changed = [
            *(channel_of(each.target) for each in writes),
            *(each for each in rule.changes if not each[1]),
        ]
        boxes = []
        for before in rule.region:
            box = {d: values for d, values in before.items() if not survey.touches(self.channels(d), changed)}
            survey.space.enter(rule.rule.bindings)
            current = dict(before)
            for write in writes:
                dimension = survey.space.dimension(write.target)
                box[dimension] = current[dimension] = _written(write, current.get(dimension, v.EVERYTHING))
            boxes.append(box)
        return boxes


def _written(write: p.Assign | p.Append, before: v.Values) -> v.Values:
    match write:
        case p.Assign(target, p.Constant(value)):
            return values_of(value, target.type)
        case p.Assign(target, p.Arithmetic("+" | "-" as sign, moved, p.Constant(step))) if (
            moved == target and step
        ):
            # A number that moves away from its only bound stays on that side of it.
            rises = (sign == "+") is (step > 0)  # type: ignore[operator]
            return before & v.PRESENT if len(before.cuts) == 1 and before.below is not rises else v.PRESENT
        case p.Append() | p.Assign(_, p.Arithmetic() | p.Builtin()):
            return v.PRESENT
    return v.EVERYTHING
